// Providers read a request's `tools` first, so adding one has the whole conversation billed anew. A tool that is not
// listed is therefore called through `call_tool`. Only the model sees that form: a turn stores and runs the real call.
import { z } from "zod";
import { isRecord, parseJson } from "../support/json.js";
import { parseLiteral } from "./clean/literal.js";
import type { AssistantMessage, ToolCall } from "./model.js";
import { type Tool, ToolError } from "./turn.js";

export const CALL_TOOL = "call_tool";

/** The keys that models use for the two parameters, the right one first. */
const NAME_KEYS = ["tool", "tool_name", "name"];
const ARGUMENT_KEYS = ["arguments", "args", "parameters", "params", "input"];
/** Gemini refuses an object without properties, and a server that decodes by the schema can write only those it lists. */
const AS_TEXT = "_json";
const NAME_IN_BROKEN_JSON = /^\s*\{\s*"(?:tool|tool_name|name)"\s*:\s*"([\w.-]+)"/;

/** It runs only for a call that names no tool, since `withRealCalls` replaces any other. */
export const callTool: Tool<never> = {
  name: CALL_TOOL,
  description: "Calls a tool that you have loaded or been told of.",
  parameters: z.unknown(),
  jsonSchema: {
    type: "object",
    properties: {
      tool: { type: "string" },
      arguments: {
        type: "object",
        properties: {
          [AS_TEXT]: { type: "string", description: "The arguments, if you can add no other keys" },
        },
      },
    },
    required: ["tool", "arguments"],
  },
  run: () => Promise.reject(new ToolError('Name the tool to call: {"tool": "…", "arguments": {…}}.')),
};

/** The reply, with each call through `call_tool` replaced by the call that it stands for. */
export function withRealCalls(message: AssistantMessage): AssistantMessage {
  return message.calls ? { ...message, calls: message.calls.map(realCall) } : message;
}

/** The arguments of `call_tool` for a call. `args` is JSON. */
export function callToolArguments(name: string, args: string): string {
  return `{"tool":${JSON.stringify(name)},"arguments":${args}}`;
}

/** The call that a call of `call_tool` stands for. Any other is given back. */
export function realCall(call: ToolCall): ToolCall {
  if (call.name !== CALL_TOOL) return call;
  const decoded = parseJson(call.arguments);
  const fields = typeof decoded === "string" ? parseJson(decoded) : decoded; // Some models encode them twice.
  if (!isRecord(fields)) {
    // The call will fail, and the failure must count for the tool that was meant.
    return { ...call, name: NAME_IN_BROKEN_JSON.exec(call.arguments)?.[1] ?? call.name };
  }
  const nameKey = NAME_KEYS.find((key) => typeof fields[key] === "string" && fields[key].trim() !== "");
  if (nameKey === undefined) return call;
  const { [nameKey]: name, ...rest } = fields;
  const real = String(name)
    .trim()
    .replace(/^(?:functions|default_api)\./, "");
  return realCall({ ...call, name: real, arguments: argumentsIn(rest) });
}

/** Models also put some or all of the arguments beside the tool's name, or quote them as a string. */
function argumentsIn(fields: Record<string, unknown>): string {
  // A key such as `input` may be the tool's own parameter, so it counts only if it stands alone and holds an object.
  const [only, ...others] = Object.keys(fields);
  const isWrapper =
    only &&
    others.length === 0 &&
    ARGUMENT_KEYS.includes(only) &&
    fields[only] &&
    isRecord(unquoted(fields[only]));
  const { [isWrapper ? only : "arguments"]: given, ...beside } = fields;
  const inner = unquoted(given);
  if (!isRecord(inner)) return typeof given === "string" ? given : JSON.stringify(given);
  const { [AS_TEXT]: text, ...all } = { ...beside, ...inner };
  const written = unquoted(text);
  return isRecord(written)
    ? JSON.stringify({ ...all, ...written })
    : typeof text === "string"
      ? text
      : JSON.stringify(text);
}

function unquoted(value: unknown): unknown {
  return typeof value === "string" ? parseLiteral(value.trim() || "{}") : (value ?? {});
}
