import type { Endpoint } from "../../config/crew.js";
import { isRecord } from "../../support/json.js";
import type { ModelRequest } from "../model.js";
import type { Adjustments } from "./adjustments.js";
import { historyOf } from "./history.js";
import { portableSchema } from "./schema.js";

// Without a cap, Ark ends a reply at 4096 tokens. A model with a lower ceiling names it in its refusal.
const ARK_OUTPUT_TOKENS = 32_768;
const OUTPUT_CAPS = ["max_tokens", "max_completion_tokens"];

type Fields = Record<string, unknown>;

/** Identifies the model that reasoning is sent back to. Two hosts of one model may name the fields differently. */
export function modelKeyOf(endpoint: Endpoint): string {
  return `${endpoint.model}@${new URL(endpoint.baseUrl).host}`;
}

/** The body of every request to a model. The same arguments give the same bytes, since providers cache prefixes. */
export function bodyOf(endpoint: Endpoint, request: ModelRequest, adjustments: Adjustments = {}): Fields {
  const system = request.system.trim() ? [{ role: "system", content: request.system }] : [];
  const offered = new Map(request.tools.map((tool) => [tool.name, tool]));
  const tools = [...offered.values()].map(({ name, description, parameters, jsonSchema }) => ({
    type: "function",
    function: {
      name,
      description: description.trim() ? description : name,
      parameters: portableSchema(jsonSchema ?? parameters),
    },
  }));
  const history = historyOf(request.messages, {
    ...adjustments,
    modelKey: modelKeyOf(endpoint),
    tools: new Set(offered.keys()),
  });
  const streamed = endpoint.extra.stream === undefined || endpoint.extra.stream === true;
  const body: Fields = {
    model: endpoint.model,
    messages: wellFormed([...system, ...history]),
    tools: tools.length > 0 ? wellFormed(tools) : null,
    stream: true,
    stream_options: streamed ? { include_usage: true } : null,
    reasoning_effort: adjustments.noReasoning && tools.length > 0 ? "none" : null,
    ...endpoint.extra,
    ...outputCaps(endpoint, adjustments.outputTokensMax),
  };
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
}

/** Only Ark gets a cap unasked: OpenAI's reasoning models refuse `max_tokens`. */
function outputCaps({ baseUrl, model, extra }: Endpoint, ceiling: number | null | undefined): Fields {
  const isArk = /\.(volces|bytepluses)\.com$/.test(new URL(baseUrl).hostname) || /^(doubao|ep)-/i.test(model);
  const given = OUTPUT_CAPS.filter((name) => name in extra);
  if (given.length === 0)
    return isArk && ceiling !== null ? { max_tokens: Math.min(ARK_OUTPUT_TOKENS, ceiling ?? Infinity) } : {};
  return Object.fromEntries(
    given.filter((name) => ceiling && Number(extra[name]) > ceiling).map((name) => [name, ceiling]),
  );
}

/** Strict JSON parsers refuse half of a surrogate pair, which shortening can leave, and some servers a NUL. */
function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return wellFormedText(value);
  if (Array.isArray(value)) return value.map(wellFormed);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [wellFormedText(key), wellFormed(inner)]),
  );
}

function wellFormedText(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}
