import { z } from "zod";
import { type Entry, entrySchema } from "../agent/turn.js";
import type { Run, Task } from "../run/state.js";
import { doerOf } from "../runners/doer.js";
import { systemPrompt } from "../runners/system-prompt.js";
import { type Parts, Refusal } from "./parts.js";
import { readAll } from "./runs.js";
import type { Language, TurnEntry, TurnView } from "./shapes.js";

const modelStepSchema = z.object({ entries: z.array(entrySchema) });

/** What a task's runner was given and did, from its saved steps. */
export async function turnOf(parts: Parts, run: Run, id: string, language: Language): Promise<TurnView> {
  const { store } = parts;
  const task = Object.values(run.tasks).find((known) => known.id === id);
  if (task === undefined) throw new Refusal(404, `The run has no such task. Its first is t0.`);
  const read = await Promise.allSettled(task.steps.map((key) => store.get(run.id, key)));
  const steps = read.flatMap((step) => (step.status === "fulfilled" ? [step.value] : []));

  const entries: TurnEntry[] = [];
  const calls = new Map<string, { result?: string }>();
  let byModel = false;
  for (const step of steps) {
    const { data } = modelStepSchema.safeParse(step);
    // A flow or an outside agent saves what it likes.
    if (data === undefined) entries.push({ kind: "step", text: JSON.stringify(step, undefined, 2) });
    else entries.push(...data.entries.flatMap((entry) => shown(entry, calls)));
    byModel ||= data !== undefined;
  }
  return {
    input: await readAll(store, run, [task.input], language),
    report: task.report?.text && (await readAll(store, run, [task.report.text], language)),
    system: byModel ? await systemOf(parts, run, task) : undefined,
    entries,
    lost: read.length - steps.length,
  };
}

/** A result joins its call, which is the latest in `calls` with that id. */
function shown(entry: Entry, calls: Map<string, { result?: string }>): TurnEntry[] {
  switch (entry.role) {
    case "user":
      return [{ kind: "prompt", text: entry.content }];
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
async function systemOf({ crew, store }: Parts, run: Run, task: Task): Promise<string | undefined> {
  const doer = await doerOf(run, task, crew, store).catch(() => undefined);
  return doer && systemPrompt(crew, doer, run, task);
}
