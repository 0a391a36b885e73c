import { realCall } from "../../model/call-tool.js";
import { RETRIED } from "../../model/context.js";
import { markedBlocks, requestIn, withoutMentions } from "../../runtime/extensions/playground.js";
import type { ScriptRequest } from "../emulator/model/server.js";

export type Block = ReturnType<typeof markedBlocks>[number];

/** What the script needs to know of the current turn. */
export interface ScriptTurn {
  /** The message that began the turn. */
  opening: string;
  /** The person's request, as typed and without its mentions of the crew. */
  request: string;
  job: string;
  /** Set for a worker. */
  task?: Block;
  /** The latest report of each task that was handed out. */
  reports: Block[];
  /** Each call's result. These are written for a model, in English, so the script never posts one. */
  results: { tool: string; text: string }[];
  /** The person has just asked for a retry, so a call that failed or was cut off is to be made again. */
  isRetried: boolean;
}

export function turnOf({ messages, system }: ScriptRequest): ScriptTurn {
  // The conversation so far comes before the opening, and only the opening has a time.
  const start = messages.findLastIndex(({ role, content }) => role === "user" && / time="/.test(content));
  const opening = messages[start]?.content ?? "";
  const later = messages.slice(start + 1);
  const request = requestIn(opening) ?? "";
  const tools = later.flatMap(({ tool_calls = [] }) =>
    tool_calls.map(({ id, function: made }) => realCall({ id, ...made }).name),
  );
  // After a retry, reports may come in a user message and not as the result of a call.
  const reports = later.flatMap(({ content }) => markedBlocks("report", content));
  return {
    opening,
    request,
    job: withoutMentions(request, system),
    task: markedBlocks("task", opening).at(-1),
    reports: [...new Map(reports.map((report) => [report.origin["task"], report])).values()],
    results: later
      .filter(({ role }) => role === "tool")
      .map(({ content }, at) => ({ tool: tools[at] ?? "", text: content })),
    isRetried: later.at(-1)?.content.includes(RETRIED) ?? false,
  };
}

/** For a turn of one call: its result, or undefined while the call is still to be made. */
export function resultOf({ results, isRetried }: ScriptTurn): { ok: boolean; text: string } | undefined {
  const { text } = results.at(-1) ?? {};
  if (text === undefined) return undefined;
  const ok = !text.startsWith("Error: ");
  return ok || !isRetried ? { ok, text } : undefined;
}
