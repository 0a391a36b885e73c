import type { Failure } from "../../feishu/port.js";
import type { TurnContext } from "../feature.js";

/** Why a call failed, for the chat. `adviseResending` adds how a file gets through in a group without the scope. */
export function causeOf(
  failure: Failure,
  { wording: { words }, run }: TurnContext,
  { adviseResending = false } = {},
): string {
  if (!("scopes" in failure) || failure.scopes.length === 0) return failure.detail[words.language];
  const cause = words.lacksScope(failure.scopes.map((scope) => `\`${scope}\``).join(" / "));
  if (failure.next === "not-permitted") return words.orExternalGroup(cause);
  return adviseResending && !run.place.direct ? words.sendWithMention(cause) : cause;
}

/** Adds a line to the run's final answer. Returns it masked, for the model. */
export function noteInAnswer(words: string, turn: TurnContext): string {
  const detail = turn.mask(words);
  turn.note({ kind: "other", detail });
  return detail;
}

/** Says what the answer rests on, if there is an answer. A later line with the same key replaces this one. */
export function noteBasis(key: string, words: string, turn: TurnContext): void {
  turn.note({ kind: "other", detail: turn.mask(words), basis: key });
}
