import { createHash } from "node:crypto";
import { marked } from "../../protocol/markup.js";
import { isRecord, parseJson } from "../../support/json.js";
import { CALL_TOOL, callToolArguments } from "../call-tool.js";
import type { AssistantMessage, Image, ModelMessage, ToolCall } from "../model.js";
import type { Adjustments } from "./adjustments.js";

const TOOL_NAME_LENGTH_MAX = 64;
const PORTABLE_ID = /^[\w-]{1,40}$/;
const SHORT_ID = /^[a-z\d]{9}$/i;
const SHORT_ID_LENGTH = 9;

// Chat templates demand that user and assistant take turns. These fill the turns that a history lacks.
const NO_OPENING = "[The conversation before this point is left out.]";
const NO_REPLY_TO_RESULTS = "I have read the results.";
const CALLED = "I made a tool call.";
const NO_CLOSING = "[Go on.]";

type Fields = Record<string, unknown>;

interface Target extends Adjustments {
  /** The model that is asked, as `replay.model` names it. */
  modelKey: string;
  /** The names of the tools that the request offers. */
  tools: Set<string>;
}

interface UserTurn {
  role: "user";
  content: string;
  images: Image[];
}

interface AssistantTurn {
  role: "assistant";
  content: string;
  replay?: AssistantMessage["replay"];
  calls: (ToolCall & { result: string })[];
}

type Turn = UserTurn | AssistantTurn;

/**
 * The messages in the form that the strictest chat template takes. One invalid message would fail every later
 * request.
 */
export function historyOf(messages: ModelMessage[], target: Target): Fields[] {
  const ids = new Set<string>();
  const turns = turnsOf(messages).flatMap((turn) => withoutRefusedCalls(turn, target));
  return alternating(turns).flatMap((turn) =>
    turn.role === "user"
      ? [{ role: "user", content: withImages(turn) }]
      : assistantMessages(turn, target, ids),
  );
}

/** Gives each call its result. A result without a call is dropped. */
function turnsOf(messages: ModelMessage[]): Turn[] {
  const turns: Turn[] = [];
  let open: AssistantTurn["calls"] = [];
  for (const message of messages) {
    if (message.role === "user")
      turns.push({ role: "user", content: message.content, images: message.images ?? [] });
    else if (message.role === "assistant") {
      const calls = (message.calls ?? []).map((call) => ({
        ...call,
        result: "Error: This call has no result.",
      }));
      turns.push({ ...message, calls });
      open = calls;
    } else {
      const call = open.find(({ id }) => id === message.callId);
      if (call) call.result = message.content.trim() ? message.content : "(no output)";
      open = open.filter((other) => other !== call);
    }
  }
  return turns;
}

/** Turns calls that the endpoint would refuse into a user message. Several refuse any call when no tool is offered. */
function withoutRefusedCalls(turn: Turn, { tools, offeredToolsOnly }: Target): Turn[] {
  if (turn.role === "user" || tools.has(CALL_TOOL) || (tools.size > 0 && !offeredToolsOnly)) return [turn];
  const described = turn.calls
    .filter((call) => !tools.has(call.name))
    .map((call) => marked("tool-result", { tool: nameOf(call), arguments: argumentsOf(call) }, call.result));
  if (described.length === 0) return [turn];
  return [
    {
      ...turn,
      content: turn.content.trim() || CALLED,
      calls: turn.calls.filter((call) => tools.has(call.name)),
    },
    { role: "user", content: described.join("\n"), images: [] },
  ];
}

/** Drops empty turns and joins neighbours of one role. The result starts with the user, and ends with the user or a result. */
function alternating(turns: Turn[]): Turn[] {
  const result: Turn[] = [];
  for (const turn of turns) {
    const last = result.at(-1);
    if (!turn.content.trim() && (turn.role === "user" ? turn.images : turn.calls).length === 0) continue;
    const content = [last?.content, turn.content].filter((text) => text?.trim()).join("\n\n");
    if (turn.role === "user" && last?.role === "user") {
      result.splice(-1, 1, { role: "user", content, images: [...last.images, ...turn.images] });
    } else if (turn.role === "assistant" && isPlainReply(last)) {
      result.splice(-1, 1, { ...turn, content });
    } else if (turn.role === "assistant" && last === undefined) {
      result.push({ role: "user", content: NO_OPENING, images: [] }, turn);
    } else if (turn.role === "user" && last !== undefined && !isPlainReply(last)) {
      result.push({ role: "assistant", content: NO_REPLY_TO_RESULTS, calls: [] }, turn);
    } else result.push(turn);
  }
  const isClosed = result.length > 0 && !isPlainReply(result.at(-1));
  return isClosed ? result : [...result, { role: "user", content: NO_CLOSING, images: [] }];
}

function isPlainReply(turn: Turn | undefined): boolean {
  return turn?.role === "assistant" && turn.calls.length === 0;
}

function assistantMessages(turn: AssistantTurn, target: Target, ids: Set<string>): Fields[] {
  const own = turn.replay?.model === target.modelKey ? turn.replay : undefined;
  // A model's own ids stay as they are, since its signatures may refer to them.
  const idPattern = target.shortIds ? SHORT_ID : own ? /./ : PORTABLE_ID;
  const calls = turn.calls.map((call) => ({ ...call, id: uniqueId(call.id, idPattern, ids) }));
  const toolCalls = calls.map((call) => ({
    ...target.callFields,
    ...(own && call.extra),
    id: call.id,
    type: "function",
    function: functionOf(call, target),
  }));
  // A provider that asks for a placeholder may count an empty field as missing.
  const replayed = Object.entries(own?.fields ?? {}).filter(
    ([name, value]) => value || !target.messageFields?.[name],
  );
  return [
    {
      ...target.messageFields,
      ...Object.fromEntries(replayed),
      role: "assistant",
      content: (own?.think ?? "") + (turn.content.trim() ? turn.content : ""),
      ...(calls.length > 0 && { tool_calls: toolCalls }),
    },
    ...calls.map(({ id, result }) => ({ role: "tool", tool_call_id: id, content: result })),
  ];
}

/** A call of a tool that is not listed is shown as the model has to make it. */
function functionOf(call: ToolCall, { tools }: Target): Fields {
  const [name, args] = [nameOf(call), argumentsOf(call)];
  return tools.has(CALL_TOOL) && !tools.has(call.name)
    ? { name: CALL_TOOL, arguments: callToolArguments(name, args) }
    : { name, arguments: args };
}

/** `wanted` if it fits the pattern and is free, or else a short id that depends only on the calls before it. */
function uniqueId(wanted: string, pattern: RegExp, taken: Set<string>): string {
  let id = wanted;
  while (!pattern.test(id) || taken.has(id))
    id = createHash("sha256").update(`${taken.size} ${id}`).digest("hex").slice(0, SHORT_ID_LENGTH);
  taken.add(id);
  return id;
}

/** As data URLs, since some providers fetch no other. A text alone stays a string, which all of them take. */
function withImages({ content, images }: UserTurn): string | Fields[] {
  if (images.length === 0) return content;
  const parts = images.map(({ mediaType, data }) => ({
    type: "image_url",
    image_url: { url: `data:${mediaType};base64,${data}` },
  }));
  return [{ type: "text", text: content.trim() ? content : "(no text)" }, ...parts];
}

function nameOf({ name }: ToolCall): string {
  const plain = name.replace(/[^\w-]/g, "_");
  return (/^[a-z_]/i.test(plain) ? plain : `_${plain}`).slice(0, TOOL_NAME_LENGTH_MAX);
}

function argumentsOf(call: ToolCall): string {
  const parsed = parseJson(call.arguments);
  const text = typeof parsed === "string" ? parsed : call.arguments; // Some models encode them twice.
  if (!isRecord(parseJson(text))) return "{}";
  // Servers parse the arguments too, so an escaped NUL or lone surrogate is as bad as a plain one.
  return text.replace(/\\ud[89ab]..\\ud[c-f]..|\\u(0000|d[89a-f]..)|\\./gi, (escape, bad?: string) =>
    bad ? "\\ufffd" : escape,
  );
}
