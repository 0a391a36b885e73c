import { z } from "zod";
import { textOfSteps } from "../../../model/context.js";
import { transcriptOf } from "../../../model/transcript.js";
import { type Entry, ToolError } from "../../../model/turn.js";
import { cutText, READ_MORE } from "../../../protocol/cut.js";
import { findRun } from "../../../store/runs.js";
import { defineTool, type Tool, type TurnContext } from "../../feature.js";
import { BEFORE, talkBefore } from "../conversation-messages.js";
import { conversationOptionsOf } from "../conversation.js";
import { markAsRead } from "../cuts.js";
import { wholeEvidence } from "../evidence/whole.js";
import { passageOf } from "../exchange.js";
import { optional, word } from "./parameters.js";

const PAGE_LENGTH = 20_000;
const STORE_KEY = /^[0-9a-f]{32}$/;

const readMoreParameters = z.object({ id: word, offset: optional(z.int().min(0)) });

/** Reads on where a text was cut. It is offered once a cut line names it. `entries` gives the turn's own. */
export function readMoreTool(entries: () => Entry[]): Tool {
  return defineTool({
    name: READ_MORE,
    description: "Reads the rest of a text that was cut. Copy the arguments from its [Cut: …] line.",
    parameters: readMoreParameters,
    grant: "always",
    needs: [],
    visibility: "hidden",
    sideEffects: false,
    approval: "never",
    returnsOutsideText: true,
    async run({ id, offset = 0 }, turn) {
      const text = textOfSteps(transcriptOf(entries()), id) ?? (await storedText(id, turn));
      if (!text)
        throw new ToolError(
          "This chat has no text with that id. Copy it from the [Cut: …] line. An old text may no longer be kept (retentionDays).",
        );
      if (offset >= text.length) throw new ToolError(`offset is past the end, ${text.length}.`);
      if (text.length - offset <= PAGE_LENGTH) markAsRead(id, turn);
      return cutText(text.slice(offset), { head: PAGE_LENGTH }, id, offset);
    },
  });
}

/** An id is a run of this chat, a slash, and what to read of it. */
async function storedText(id: string, turn: TurnContext): Promise<string | undefined> {
  const { store } = turn;
  const [, runId, name] = /^([\w-]+)\/(\w+)$/.exec(id) ?? [];
  if (runId === undefined || name === undefined) return undefined;
  if (name === BEFORE) return talkBefore(runId, turn.run, conversationOptionsOf(turn));
  const run = await findRun(store, await store.read(turn.run.place.chat), runId);
  if (run === undefined) return undefined;
  if (!STORE_KEY.test(name)) return (await wholeEvidence(run, name, store)) ?? passageOf(run, name, turn);
  return z.string().safeParse(await store.get(run.id, name).catch(() => undefined)).data;
}
