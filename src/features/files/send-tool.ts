import { basename } from "node:path";
import { z } from "zod";
import { ToolError } from "../../model/turn.js";
import type { TurnContext } from "../../runtime/feature.js";
import { causeOf, noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { retryFeishuCall } from "../../runtime/turn/feishu-calls.js";
import { postInTurn } from "../../runtime/turn/post-in-turn.js";
import { MEGABYTE, readContent } from "../../workspace/files/content.js";
import { locate } from "../../workspace/files/locate.js";
import { FILE_WORDS } from "./words.js";
import { workspaceTool } from "./workspace-tool.js";

const UPLOAD_BYTES_MAX = 30 * MEGABYTE; // Feishu's own limit.

export const sendFileTool = workspaceTool({
  name: "send_file",
  description: "Posts a file or an image from the workspace in this chat.",
  parameters: z.object({ path: z.string().min(1) }),
  comesWith: "read",
  visibility: "on-demand",
  purpose: "post a file",
  // The post is saved with the result, so after a crash the call is simply run again.
  sideEffects: false,
  action: { name: (language) => FILE_WORDS[language].actions.send, subject: ({ path }) => path },
  approval: "never",
  run: ({ path }, turn) => postInTurn(turn, () => send(path, turn)),
});

async function send(path: string, turn: TurnContext): Promise<string> {
  const { feishu, workspace, run, crew, mask, signal } = turn;
  const words = FILE_WORDS[crew.language];
  const folder = await workspace.folders.open(run.place.chat, signal);
  const { bytes } = await locate(folder.path, path, ({ dir, name }) =>
    readContent(dir, name, UPLOAD_BYTES_MAX, {
      zh: "飞书不接收更大的文件。",
      en: "Feishu takes no larger file.",
    }),
  );
  if (bytes.length === 0) throw new ToolError(`${path} is empty, and Feishu takes no empty file.`);

  const name = mask(basename(path));
  const unsent = (why: string): ToolError => new ToolError(noteInAnswer(words.unsent(name, why), turn));
  const text = bytes.toString();
  if (mask(text) !== text) throw unsent(words.holdsSecret);
  const upload = await retryFeishuCall(() => feishu.upload(name, bytes), turn);
  if (!upload.ok) throw unsent(causeOf(upload, turn));
  turn.post(upload.value);
  return `${name} is being posted in the chat.`;
}
