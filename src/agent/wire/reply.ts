import type { ModelFault } from "../../run/report.js";
import { estimateTokens } from "../../support/text.js";
import { tokensIn } from "../images.js";
import type { AssistantMessage, ModelFailure, ModelReply, Usage } from "../model.js";
import type { Draft } from "./draft.js";
import { claimId } from "./ids.js";
import { thinkOf } from "./think.js";

const FINISH_FAULTS = new Map<string, ModelFault>([
  ["content_filter", "filter"],
  ["sensitive", "filter"],
  ["model_context_window_exceeded", "overflow"],
  ["error", "server"],
  ["network_error", "server"],
  ["insufficient_system_resource", "server"],
]);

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

function usageOf({ usage, content, calls, fields }: Draft, body: object): Usage {
  // Zero is what some servers send for "not counted".
  const input = usage?.prompt_tokens || tokensIn(body);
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
