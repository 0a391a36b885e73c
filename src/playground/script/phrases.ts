import type { ScriptCall } from "../../runtime/extensions/playground.js";
import type { ScriptReply } from "../emulator/model/server.js";
import { resultOf, type ScriptTurn } from "./turn.js";
import type { ScriptWords } from "./words.js";

/** The phrases that the console's empty pages suggest, each with the tool call that it triggers. */
const PHRASES: [RegExp, (found: Record<string, string>) => ScriptCall][] = [
  [
    /^(?:记住|remember(?: that)?\b)[\s:：,，]*(?<content>.+)/is,
    ({ content }) => ({ name: "memory_store", arguments: { content } }),
  ],
  [
    /^(?:创建一个负责|make a teammate for )(?<role>[\p{L}\p{N} ]{1,40}?)(?:的队友)?[.。]?$/iu,
    ({ role }) => ({ name: "teammate_quick", arguments: { name: role, role } }),
  ],
  [/^每个工作日\s*(?<hour>\d\d?)\s*点\s*(?<text>.+)/, weekdays],
  [/^(?<text>.+) at (?<hour>\d\d?) every weekday\.?$/i, weekdays],
];

function weekdays({ text, hour }: Record<string, string>): ScriptCall {
  return { name: "schedule_add", arguments: { text, cron: `0 ${hour} * * 1-5` } };
}

/** For one of the phrases: makes its call, then says how it went. Undefined for any other request. */
export function replyToPhrase(turn: ScriptTurn, words: ScriptWords): ScriptReply | undefined {
  for (const [pattern, callOf] of PHRASES) {
    const found = pattern.exec(turn.job.trim())?.groups;
    if (found === undefined) continue;
    const [call, result] = [callOf(found), resultOf(turn)];
    if (result === undefined) return { calls: [call] };
    return (result.ok ? words.called : words.failed)(call.name);
  }
  return undefined;
}
