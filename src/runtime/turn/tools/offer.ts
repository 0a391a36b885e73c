import { BAD_ARGUMENTS } from "../../../model/arguments.js";
import { CALL_TOOL } from "../../../model/call-tool.js";
import type { ModelMessage, ToolCall } from "../../../model/model.js";
import type { Offer } from "../../../model/turn.js";
import { portableSchema } from "../../../model/wire/schema.js";
import { toolsToReadOn } from "../../../protocol/cut.js";
import { marked } from "../../../protocol/markup.js";
import { scoped } from "../../../support/scoped.js";
import type { BoundTool } from "./pipeline.js";

const HEADING = `[To use these tools, call ${CALL_TOOL} with the tool's name and its arguments.]`;

export interface Catalog {
  /** The request's `tools`. */
  listed: BoundTool[];
  /** Those that this turn's request is likely to need. */
  relevant: BoundTool[];
  /** Undefined for a tool that the turn may not call. */
  find(name: string): BoundTool | undefined;
  /** The turn's calls so far, with those of steps that no longer fit the context. */
  calls: ToolCall[];
  /** What a call of `load_tools` has loaded. Empty for any other call. */
  loadedBy(call: ToolCall): BoundTool[];
}

const toolsNamedIn = scoped(({ content }: ModelMessage) => toolsToReadOn(content));

/**
 * Keeps `tools` the same in every request, so that providers can cache the conversation after it. Any other tool is
 * defined at the end of the first message that calls for it: the request, a result of `load_tools`, or a text with a cut line.
 */
export function offerOf(messages: ModelMessage[], catalog: Catalog): Offer {
  const tools = new Set(catalog.listed);
  const defined = new Set(catalog.listed);
  const requestAt = messages.findIndex((message) => !("earlier" in message));
  // An overflow drops the oldest steps. What those loaded is defined with the request, since later steps still use it.
  const kept = messages
    .slice(requestAt)
    .flatMap((message) => (message.role === "assistant" && message.calls) || []);
  const dropped = catalog.calls.slice(0, Math.max(catalog.calls.length - kept.length, 0));
  const withRequest = [...catalog.relevant, ...dropped.flatMap((call) => catalog.loadedBy(call))];
  let calls: ToolCall[] = [];
  const shown = messages.map((message, at) => {
    if (message.role === "assistant") {
      calls = message.calls ?? [];
      return message;
    }
    const call = message.role === "tool" ? calls.find(({ id }) => id === message.callId) : undefined;
    // Some models and providers fill in arguments only for a listed tool. Getting the call right is worth a cache miss.
    const misused = call && hasBadArguments(call, message.content) && catalog.find(call.name);
    if (misused) tools.add(misused);

    const wanted = new Set([
      ...(at === requestAt ? withRequest : []),
      ...(call ? catalog.loadedBy(call) : []),
      ...toolsNamedIn(message).flatMap((name) => catalog.find(name) ?? []),
    ]);
    const fresh = [...wanted].filter((tool) => !defined.has(tool));
    if (fresh.length === 0) return message;
    for (const tool of fresh) defined.add(tool);
    return { ...message, content: [message.content, "", HEADING, ...fresh.map(definitionOf)].join("\n") };
  });
  return { tools: [...tools], messages: shown };
}

/** An MCP server checks arguments itself, so a failed call that had none counts too. */
function hasBadArguments(call: ToolCall, result: string): boolean {
  return (
    result.startsWith(`Error: ${BAD_ARGUMENTS}`) || (call.arguments === "{}" && result.startsWith("Error: "))
  );
}

const definitionOf = scoped(({ name, description, parameters, jsonSchema }: BoundTool) => {
  const json = JSON.stringify({ name, description, parameters: portableSchema(jsonSchema ?? parameters) });
  // A tool with its own JSON Schema was described by another program, whose text must stay data.
  return jsonSchema ? marked("tool-result", { tool: name }, json) : json;
});
