import { markedBlocks } from "../../runtime/extensions/playground.js";
import type { ScriptReply, ScriptRequest } from "../emulator/model/server.js";
import type { ScriptTurn } from "./turn.js";
import type { ScriptWords } from "./words.js";

export const RELEASE = /^\s*(?:发布|上线|(?:release|ship)\b)/i;

/** A question with choices, then a command that needs an admin's approval. The command only prints a word. */
export function release(
  { tools }: ScriptRequest,
  { results, isRetried }: ScriptTurn,
  { release: words }: ScriptWords,
): ScriptReply {
  const [answer, result] = ["ask_user", "bash"].map(
    (name) => results.findLast(({ tool }) => tool === name)?.text,
  );
  const place = markedBlocks("message", answer ?? "")[0]?.text;
  if (place === undefined) {
    if (answer !== undefined && !isRetried) return words.noAnswer;
    return { calls: [{ name: "ask_user", arguments: { question: words.where, choices: words.places } }] };
  }
  if (!tools.includes("bash") || markedBlocks("tool-result", result ?? "").length > 0)
    return words.released(place);
  if (result !== undefined && !isRetried) return words.notRun;
  return { calls: [{ name: "bash", arguments: { command: "echo release", network: true } }] };
}
