import type { ModelFault } from "../../run/report.js";
import { estimateTokens } from "../../support/text.js";
import type { AssistantMessage, ModelFailure, ModelReply, Usage } from "../model.js";
import type { Draft } from "./draft.js";
import { claimId } from "./ids.js";

const FINISH_FAULTS = new Map<string, ModelFault>([
  ["content_filter", "filter"],
  ["sensitive", "filter"],
  ["model_context_window_exceeded", "overflow"],
  ["error", "server"],
  ["network_error", "server"],
  ["insufficient_system_resource", "server"],
]);

const THINK_BLOCKS = /^(?:\s*<think>[\s\S]*?(?:<\/think>|$))+\s*/;
// A chat template can open the block itself, so that the reply holds only its end.
const THINK_END_ALONE = /^<\/think>[ \t]*$\s*/m;

/** What a complete draft amounts to. `body` is the request, for an estimate where no usage came. */
export function replyOf(draft: Draft, author: string, body: object): ModelReply | ModelFailure {
  const finish = draft.finish?.toLowerCase() ?? "";
  const fault = FINISH_FAULTS.get(finish);
  if (fault) return { ok: false, fault, detail: `The reply ended with finish_reason ${finish}` };
  return {
    ok: true,
    message: assistantOf(draft, author),
    cut: finish === "length" || finish === "max_tokens",
    usage: usageOf(draft, body),
  };
}

function assistantOf(draft: Draft, author: string): AssistantMessage {
  const ids = new Set<string>();
  const calls = draft.calls
    .filter((call) => call.name || call.arguments)
    .map(({ index: _index, ...call }, at) => ({ ...call, id: claimId(call.id || `call_${at + 1}`, ids) }));
  const fields = { ...draft.fields, ...(draft.details.length > 0 && { reasoning_details: draft.details }) };
  const think = thinkOf(draft.content);
  const replays = think !== "" || Object.keys(fields).length > 0 || calls.some((call) => call.extra);
  return {
    role: "assistant",
    content: draft.content.slice(think.length),
    ...(calls.length > 0 && { calls }),
    ...(replays && { replay: { model: author, fields, ...(think !== "" && { think }) } }),
  };
}

/** The reasoning that `content` starts with, tags included. Tags later in the text are text. */
function thinkOf(content: string): string {
  const blocks = THINK_BLOCKS.exec(content);
  if (blocks) return blocks[0];
  const end = THINK_END_ALONE.exec(content);
  if (!end) return "";
  const before = content.slice(0, end.index);
  const inCode = before.split("```").length % 2 === 0;
  return inCode || before.includes("<think>") ? "" : before + end[0];
}

function usageOf({ usage, content, calls, fields }: Draft, body: object): Usage {
  // Zero is what some servers send for "not counted".
  const input = usage?.prompt_tokens || estimateTokens(JSON.stringify(body));
  const output = usage?.prompt_tokens
    ? (usage.completion_tokens ?? 0)
    : estimateTokens(JSON.stringify([content, calls, fields]));
  const cached =
    usage?.prompt_tokens_details?.cached_tokens ??
    usage?.prompt_cache_hit_tokens ??
    usage?.cached_tokens ??
    0;
  return { input, output, cached, total: usage?.total_tokens || input + output };
}
