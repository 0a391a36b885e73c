import type { ModelFault } from "../../core/report.js";
import { estimateTokens } from "../../support/text.js";
import { realCall } from "../call-tool.js";
import type { Cleaned } from "../clean/cleaner.js";
import { tokensIn } from "../images.js";
import type { AssistantMessage, ModelFailure, ModelReply, ToolCall, Usage } from "../model.js";
import type { Draft } from "./draft.js";
import type { ReplyStream } from "./reply-stream.js";

const FINISH_FAULTS = new Map<string, ModelFault>([
  ["content_filter", "filter"],
  ["sensitive", "filter"],
  ["model_context_window_exceeded", "overflow"],
  ["error", "server"],
  ["network_error", "server"],
  ["insufficient_system_resource", "server"],
]);

/** Turns a complete draft into a reply. `body` is the request, for estimating usage that the provider left out. */
export function replyOf(
  draft: Draft,
  stream: ReplyStream,
  modelKey: string,
  body: object,
): ModelReply | ModelFailure {
  const finish = draft.finish?.toLowerCase() ?? "";
  const fault = FINISH_FAULTS.get(finish);
  if (fault)
    return {
      ok: false,
      fault,
      detail: { zh: `回复的结束原因是「${finish}」`, en: `The reply ended with finish_reason ${finish}` },
    };
  const cut = finish === "length" || finish === "max_tokens";
  const cleaned = stream.end(cut);
  const usage = usageOf(draft, body, cleaned.fault !== "looping" || finish !== "");
  // The text is dropped, since a model that sees its own loop continues it.
  if (cleaned.fault === "looping")
    return { ok: true, message: { role: "assistant", content: "" }, cut, rejected: "looping", usage };
  const message = assistantOf(draft, cleaned, modelKey);
  // Broken markup beside real calls is what the server's parser left of them.
  return {
    ok: true,
    message,
    cut,
    ...(cleaned.fault && !message.calls && { rejected: cleaned.fault }),
    usage,
  };
}

function assistantOf(draft: Draft, cleaned: Cleaned, modelKey: string): AssistantMessage {
  const native = draft.calls
    .filter((call) => call.name || call.arguments)
    .map(({ index: _index, ...call }) => call);
  // Some servers parse a call and also leave its markup in the content.
  const parsed = new Set(native.map((call) => realCall(call).name));
  const written = cleaned.calls
    .map((call) => ({ ...call, id: "" }))
    .filter((call) => !parsed.has(realCall(call).name));
  const ids = new Set<string>();
  const calls: ToolCall[] = [...native, ...written].map((call, at) => ({
    ...call,
    id: claimId(call.id || `call_${at + 1}`, ids),
  }));
  const fields = { ...draft.fields, ...(draft.details.length > 0 && { reasoning_details: draft.details }) };
  // Chat templates refuse channel tokens in a message's content.
  const think = cleaned.reasoning.filter((block) => !/<\|(?:channel|close)|<channel\|>/.test(block)).join("");
  const replays = think !== "" || Object.keys(fields).length > 0 || calls.some((call) => call.extra);
  return {
    role: "assistant",
    content: cleaned.text,
    ...(calls.length > 0 && { calls }),
    ...(replays && { replay: { model: modelKey, fields, ...(think !== "" && { think }) } }),
  };
}

/** Takes `wanted` as an id, or a numbered form of it if that is taken. */
function claimId(wanted: string, taken: Set<string>): string {
  let id = wanted;
  for (let copy = 2; taken.has(id); copy++) id = `${wanted}_${copy}`;
  taken.add(id);
  return id;
}

/**
 * The provider's counts, with an estimate for each that is missing. Unless the reply is complete, a count of its
 * output dates from some earlier chunk.
 */
export function usageOf(draft: Draft, body: object, isComplete: boolean): Usage {
  const { content, calls, fields, details, usage = {} } = draft;
  const estimate = (): number =>
    estimateTokens(JSON.stringify([content, calls, Object.keys(fields).length > 0 ? fields : details]));
  // Zero is what some servers send for "not counted".
  const { prompt_tokens: prompt = 0, completion_tokens: completion = 0, total_tokens: total = 0 } = usage;
  const input = prompt || (completion > 0 && total > completion ? total - completion : tokensIn(body));
  const counted = completion || (prompt > 0 ? Math.max(total - prompt, 0) : 0);
  const output = isComplete ? counted || estimate() : Math.max(counted, estimate());
  const cached =
    usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0;
  const hasTotal = isComplete && total > Math.max(prompt, completion);
  return { input, output, cached, total: hasTotal ? total : input + output };
}
