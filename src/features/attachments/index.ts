import { handedOut } from "../../core/state.js";
import { ignoreReason } from "../../protocol/ignored.js";
import type { BotContext, Feature } from "../../runtime/feature.js";
import { unreadNotes } from "../../runtime/turn/cuts.js";
import { scoped } from "../../support/scoped.js";
import { FileRecorder } from "./file-recorder.js";
import { historyTool } from "./history-tool.js";
import { isTaken } from "./recent-files.js";
import { readRequestAttachments } from "./request.js";

const recorderOf = scoped((runtime: BotContext) => new FileRecorder(runtime));

/** Reads what comes with a request: quotes, forwarded messages, images and files, and the chat's history. */
export const attachments: Feature = {
  name: "attachments",
  tools: [historyTool],
  attachments: readRequestAttachments,
  // A task may have read what the owner has not.
  answerNotes: async (_, turn) => (handedOut(turn.run).length > 0 ? [] : unreadNotes(turn)),
  onMessage: (message, runtime) => recorderOf(runtime).record(message),
  // Such a message has no run, so a repeated event or a catch-up would otherwise make it a request.
  interpret: async ({ message }, meaning, { store }) =>
    (await isTaken(store, message))
      ? { ignored: { ...ignoreReason("part-of-request"), usual: true } }
      : meaning,
  async onChatEvent(event, runtime) {
    if (event.kind === "recalled") await recorderOf(runtime).forget(event.chat, event.messageId);
  },
};
