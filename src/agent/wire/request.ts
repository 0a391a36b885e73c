import type { Endpoint } from "../../config/crew.js";
import { isRecord, parseJson } from "../../support/json.js";
import type { AssistantMessage, Image, ModelMessage, ModelRequest, ToolCall } from "../model.js";
import { claimId } from "./ids.js";
import { portableSchema } from "./schema.js";

const TOOL_NAME_LENGTH_MAX = 64;

type Fields = Record<string, unknown>;

/** Placeholders for reasoning that a provider demands on messages which another model wrote. */
export interface StandIns {
  message?: Fields;
  call?: Fields;
}

/** Whose reasoning it is. Two hosts of one model may name the fields differently. */
export function authorOf(endpoint: Endpoint): string {
  return `${endpoint.model}@${new URL(endpoint.baseUrl).host}`;
}

/** What the provider misses, if that is why it refused the request. */
export function standInsFor(refusal: string): StandIns | undefined {
  if (/thought_signature/.test(refusal)) {
    return { call: { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } } };
  }
  const missed = /reasoning_content/.test(refusal) && /missing|must be passed|required/i.test(refusal);
  return missed ? { message: { reasoning_content: "." } } : undefined;
}

export function bodyOf(endpoint: Endpoint, request: ModelRequest, standIns: StandIns = {}): Fields {
  const system = request.system.trim() ? [{ role: "system", content: wellFormed(request.system) }] : [];
  const tools = request.tools.map(({ name, description, parameters, jsonSchema }) => ({
    type: "function",
    function: { name, description, parameters: jsonSchema ?? portableSchema(parameters) },
  }));
  const streamed = endpoint.extra.stream === undefined || endpoint.extra.stream === true;
  const body: Fields = {
    model: endpoint.model,
    messages: [...system, ...historyOf(request.messages, authorOf(endpoint), standIns)],
    tools: tools.length > 0 ? tools : null,
    stream: true,
    stream_options: streamed ? { include_usage: true } : null,
    ...endpoint.extra,
  };
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
}

/** One flaw in a history fails every later request, so none is let through. */
function historyOf(messages: ModelMessage[], author: string, standIns: StandIns): Fields[] {
  const ids = new Set<string>();
  return messages.flatMap((message, at): Fields[] => {
    // A result is sent with its call, below, or not at all.
    if (message.role === "tool") return [];
    const content = wellFormed(message.content);
    if (message.role === "user")
      return content.trim() ? [{ role: "user", content: withImages(content, message.images) }] : [];

    const calls = (message.calls ?? []).map((call) => ({ call, id: claimId(call.id, ids) }));
    if (calls.length === 0 && !content.trim()) return [];
    const own = message.replay?.model === author ? message.replay : undefined;
    const toolCalls = calls.map(({ call, id }) => ({
      ...standIns.call,
      ...(own && call.extra),
      id,
      type: "function",
      function: functionOf(call),
    }));
    const results = resultsAfter(messages, at);
    return [
      {
        ...fieldsOf(own, standIns),
        role: "assistant",
        content: (own?.think ?? "") + content,
        ...(calls.length > 0 && { tool_calls: toolCalls }),
      },
      ...calls.map(({ call, id }) => ({
        role: "tool",
        tool_call_id: id,
        content: results.get(call.id) ?? "Error: This call has no result.",
      })),
    ];
  });
}

/** As data URLs, since some providers fetch no other. A text alone stays a string, which all of them take. */
function withImages(text: string, images: Image[] = []): string | Fields[] {
  if (images.length === 0) return text;
  const parts = images.map(({ mediaType, data }) => ({
    type: "image_url",
    image_url: { url: `data:${mediaType};base64,${data}` },
  }));
  return [{ type: "text", text }, ...parts];
}

function fieldsOf(own: AssistantMessage["replay"], standIns: StandIns): Fields {
  // A provider that asks for a stand-in may count an empty field as missing.
  const kept = Object.entries(own?.fields ?? {}).filter(
    ([name, value]) => value || !standIns.message?.[name],
  );
  return { ...standIns.message, ...Object.fromEntries(kept) };
}

function resultsAfter(messages: ModelMessage[], at: number): Map<string, string> {
  const results = new Map<string, string>();
  for (const message of messages.slice(at + 1)) {
    if (message.role === "assistant") break;
    if (message.role !== "tool" || results.has(message.callId)) continue;
    results.set(message.callId, message.content.trim() ? wellFormed(message.content) : "(no output)");
  }
  return results;
}

function functionOf(call: ToolCall): Fields {
  const parsed = parseJson(call.arguments);
  const text = typeof parsed === "string" ? parsed : call.arguments; // Some models encode them twice.
  return {
    name: call.name.replace(/[^\w-]/g, "_").slice(0, TOOL_NAME_LENGTH_MAX) || "unnamed",
    arguments: isRecord(parseJson(text)) ? text : "{}",
  };
}

/** Half of a surrogate pair, which shortening can leave, is not JSON to a strict parser. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}
