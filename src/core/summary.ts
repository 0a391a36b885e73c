import { z } from "zod";
import type { Spending } from "./cost.js";
import { statusSchema } from "./report.js";
import { successorOf } from "./retry.js";
import {
  CREW_CHAT,
  foreignKind,
  handedOut,
  isAnsweredAtOnce,
  ROOT,
  type Run,
  runSchema,
  taskOf,
  type UsageByModel,
  usageSchema,
} from "./state.js";
import { wasStoppedWhilePosting } from "./stop.js";

/**
 * `request`: a job from a person or a foreign bot, job commands such as /apply included. `command`: /help, /stop and
 * the like. `trigger`: a schedule or a webhook. `internal`: what the crew does unasked, such as a greeting, a notice
 * or a conversation's summary.
 */
export const RUN_KINDS = ["request", "command", "trigger", "internal"] as const;
export type RunKind = (typeof RUN_KINDS)[number];

/** The status that an operator is shown. `partial`: it was answered, but a task did not get done. */
export const OUTCOMES = ["running", "done", "partial", "failed", "timed-out", "stopped"] as const;
export type Outcome = (typeof OUTCOMES)[number];

const COMMAND_MS_MAX = 5000;

/** A run as one row of a list. */
export const summarySchema = runSchema.pick({ id: true, owner: true, place: true, createdAt: true }).extend({
  requester: z.string(),
  title: z.string(),
  /** How the request's own task ended. To show or count runs, use `outcomeOf`. */
  status: z.union([z.literal("running"), statusSchema]),
  /** Format 1 has neither of these two. Read them with `outcomeOf` and `kindOf`. */
  outcome: z.enum(OUTCOMES).optional(),
  kind: z.enum(RUN_KINDS).optional(),
  tasks: z.number(),
  tasksDone: z.number(),
  data: runSchema.shape.data,
  tokens: z.number(),
  /** The tokens by model. An older summary lacks it. */
  spent: z.array(z.object({ tokens: z.number(), usage: usageSchema.optional() })).optional(),
  endedAt: z.number().optional(),
});
export type Summary = z.infer<typeof summarySchema>;

export function summarize(run: Run): Summary {
  const root = taskOf(run, ROOT);
  const tasks = handedOut(run);
  return {
    id: run.id,
    owner: run.owner,
    place: run.place,
    createdAt: run.createdAt,
    requester: run.requester.name,
    title: root.title,
    status: root.report?.status ?? "running",
    outcome: outcomeOfRun(run),
    kind: kindOfRun(run),
    tasks: tasks.length,
    tasksDone: tasks.filter((task) => task.report?.status === "done").length,
    data: run.data,
    tokens: tokensOf(run),
    spent: spentBy(run),
    endedAt: root.endedAt,
  };
}

function outcomeOfRun(run: Run): Outcome {
  const status = taskOf(run, ROOT).report?.status ?? "running";
  if (status === "cancelled" || wasStoppedWhilePosting(run)) return "stopped";
  const isLeftUndone = handedOut(run).some(
    (task) => task.report?.status !== "done" && !successorOf(run, task),
  );
  return status === "done" && isLeftUndone ? "partial" : status;
}

function kindOfRun(run: Run): RunKind {
  const { executor, messageId } = taskOf(run, ROOT);
  const isTrigger = run.origin.kind === "trigger";
  if (run.place.chat === CREW_CHAT || foreignKind(run) === "too-many") return "internal";
  if (executor.kind === "command") return isTrigger ? "internal" : "command";
  if (isAnsweredAtOnce(run) && (isTrigger || messageId === undefined)) return "internal";
  return isTrigger ? "trigger" : "request";
}

export function outcomeOf({ outcome, status, tasks, tasksDone }: Summary): Outcome {
  if (outcome !== undefined) return outcome;
  if (status === "cancelled") return "stopped";
  return status === "done" && tasksDone < tasks ? "partial" : status;
}

/** A summary of format 1 does not say what started its run, so a schedule's run counts as a request there. */
export function kindOf(summary: Summary): RunKind {
  const { kind, title, status, tokens, tasks, data, createdAt, endedAt = createdAt } = summary;
  if (kind !== undefined) return kind;
  if (tokens > 0 || tasks > 0 || data !== undefined) return "request";
  if (title === "👋") return "internal";
  const slash = /^(?:@[^/]*)?\/([a-z]+)(?:\s|$)/i.exec(title)?.[1]?.toLowerCase();
  if (slash !== undefined && status === "done") return slash === "push" ? "request" : "command";
  // Commands such as 停 have no slash. A coding agent may report no tokens either, but it takes longer.
  return status === "done" && endedAt - createdAt < COMMAND_MS_MAX ? "command" : "request";
}

export function tokensOf(run: Run): number {
  return Object.values(run.tasks).reduce((sum, task) => sum + task.tokens, 0);
}

/** Sums only the tasks that used the same models, since `costOf` prices a task's reasoning by its model. */
function spentBy(run: Run): Spending[] {
  const sums = new Map<string, { tokens: number; usage: UsageByModel }>();
  for (const { tokens, usage = {} } of Object.values(run.tasks)) {
    if (tokens === 0) continue;
    const models = JSON.stringify(Object.keys(usage));
    const sum = sums.get(models) ?? { tokens: 0, usage: {} };
    sum.tokens += tokens;
    for (const [model, used] of Object.entries(usage)) sum.usage = addUsage(sum.usage, model, used);
    sums.set(models, sum);
  }
  return [...sums.values()];
}

export function addUsage(usage: UsageByModel, model: string, more: UsageByModel[string]): UsageByModel {
  const { input = 0, output = 0, cached = 0 } = usage[model] ?? {};
  return {
    ...usage,
    [model]: { input: input + more.input, output: output + more.output, cached: cached + more.cached },
  };
}
