import { z } from "zod";
import type { Run, Task } from "../core/state.js";
import { transcriptOf } from "../model/transcript.js";
import { type Entry, entrySchema } from "../model/turn.js";
import { HttpError } from "../runtime/extensions/console.js";
import { profileOf } from "../runtime/turn/profile.js";
import { systemPrompt } from "../runtime/turn/system-prompt.js";
import { inLanguage } from "../support/language.js";
import type { Language, TurnEntry, TurnView } from "./api-types.js";
import type { ConsoleContext } from "./context.js";
import { readTexts } from "./texts.js";

const modelStepSchema = z.object({ entries: z.array(entrySchema) });
const flowStepSchema = z.object({ move: z.string(), result: z.unknown().optional() });
/** Most of a stage's moves have one of these results. They are hidden, so that the others stand out. */
const EMPTY_RESULTS = ["null", "true", "{}", "[]"];

/** What a task's runner was given and did, from its saved steps. */
export async function turnOf(
  context: ConsoleContext,
  run: Run,
  id: string,
  language: Language,
): Promise<TurnView> {
  const { store } = context;
  const task = Object.values(run.tasks).find((known) => known.id === id);
  if (task === undefined)
    throw new HttpError(404, {
      zh: "这次运行没有该任务。它的第一个任务是 t0。",
      en: "The run has no such task. Its first is t0.",
    });
  const read = await Promise.allSettled(task.steps.map((key) => store.get(run.id, key)));
  const steps = read.flatMap((step) => (step.status === "fulfilled" ? [step.value] : []));

  const saved = steps.flatMap((step) => modelStepSchema.safeParse(step).data?.entries ?? []);
  const moves = steps.flatMap((step) => flowStepSchema.safeParse(step).data ?? []);
  const entries = [
    ...modelEntries(saved),
    ...moves.flatMap(({ move, result }): TurnEntry[] => {
      const text = JSON.stringify(result ?? null, undefined, 2);
      return EMPTY_RESULTS.includes(text) ? [] : [{ kind: "step", name: move, text }];
    }),
  ];
  // The fallback is the log's line for each call: a coding agent saves no calls, and a model's may be pruned.
  const logged = run.log.flatMap((event): TurnEntry[] =>
    event.task === id && event.type === "note" && event.kind === "tool"
      ? [{ kind: "step", text: inLanguage(event.text, language) }]
      : [],
  );
  return {
    input: await readTexts(store, run, [task.input], language),
    report: task.report?.text && (await readTexts(store, run, [task.report.text], language)),
    system: saved.length > 0 ? await systemOf(context, run, task) : undefined,
    entries: entries.length > 0 ? entries : logged,
    lost: read.length - steps.length,
  };
}

/** The conversation before the request becomes one entry, to set it apart from this turn. */
function modelEntries(saved: Entry[]): TurnEntry[] {
  const earlier = saved.some(({ role }) => role === "begun") ? transcriptOf(saved).earlier : [];
  const text = earlier
    .flatMap((entry) => ("content" in entry ? `[${entry.role}]\n${entry.content}` : []))
    .join("\n\n");
  const calls = new Map<string, { result?: string }>();
  const own = saved.slice(earlier.length).flatMap((entry) => toTurnEntries(entry, calls));
  return text === "" ? own : [{ kind: "earlier", text }, ...own];
}

/** Converts one entry. A tool result is attached to the latest call in `calls` with its id. */
function toTurnEntries(entry: Entry, calls: Map<string, { result?: string }>): TurnEntry[] {
  switch (entry.role) {
    case "user":
      return [{ kind: "prompt", text: entry.content }];
    case "update":
      return [{ kind: "prompt", text: entry.text }];
    case "assistant": {
      const made = (entry.calls ?? []).map(({ id, name, arguments: args }): TurnEntry => {
        const call = { kind: "call", name, arguments: args, result: undefined } as const;
        calls.set(id, call);
        return call;
      });
      return entry.content.trim() === "" ? made : [{ kind: "reply", text: entry.content }, ...made];
    }
    case "tool": {
      const call = calls.get(entry.callId);
      if (call) call.result = entry.content;
      return call ? [] : [{ kind: "prompt", text: entry.content }];
    }
    default:
      return [];
  }
}

/** Undefined once the bot has left the crew, or the subagent's definition has been pruned. */
async function systemOf(context: ConsoleContext, run: Run, task: Task): Promise<string | undefined> {
  const profile = await profileOf(run, task, context).catch(() => undefined);
  return profile && systemPrompt(profile, run, task);
}
