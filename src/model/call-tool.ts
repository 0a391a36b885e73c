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
const NAME_IN_BROKEN_JSON = /^\s*\{\s*"(?:tool|tool_name|name)"\s*:\s*"([\w.-]+)"/;

/** It runs only for a call that names no tool, since `withRealCalls` replaces any other. */
export const callTool: Tool<never> = {
  name: CALL_TOOL,
  description: "Calls a tool that you have loaded or been told of.",
  parameters: z.unknown(),
  jsonSchema: {
    type: "object",
    properties: { tool: { type: "string" }, arguments: { type: "object" } },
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

function realCall(call: ToolCall): ToolCall {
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
    .replace(/^functions\./, "");
  return realCall({ ...call, name: real, arguments: argumentsIn(rest) });
}

/** Models also put some or all of the arguments beside the tool's name, or quote them as a string. */
function argumentsIn(fields: Record<string, unknown>): string {
  // A key such as `input` may be the tool's own parameter, so it counts only if it stands alone and holds an object.
  const [only, ...others] = Object.keys(fields);
  const isWrapper = only && others.length === 0 && ARGUMENT_KEYS.includes(only) && isRecord(fields[only]);
  const { [isWrapper ? only : "arguments"]: given, ...beside } = fields;
  const inner = typeof given === "string" ? parseLiteral(given.trim() || "{}") : (given ?? {});
  if (isRecord(inner)) return JSON.stringify({ ...beside, ...inner });
  return typeof given === "string" ? given : JSON.stringify(given);
}
