import type { RunEvent } from "../core/log.js";
import { isForeignTask, type Run, type Task } from "../core/state.js";
import type { Ms } from "../support/clock.js";
import type { Span } from "./api-types.js";
import { downtimesOf, type Period, splitByDowntime } from "./downtime.js";

/** The kind of span that each type of event starts. */
const SPAN_AFTER: Partial<Record<RunEvent["type"], Span["kind"]>> = {
  started: "working",
  unblocked: "queued",
  released: "queued",
  asked: "person",
  waiting: "tasks",
  answered: "queued",
};

/** A retry keeps the tasks that were done, with their times from the run before. */
export function isCarriedOver(task: Task, run: Run): boolean {
  return run.retries !== undefined && task.createdAt < run.createdAt;
}

/** Where a task's time went, from when it was made until it ended. `recorded` are its bot's downtimes. */
export function spansOf(task: Task, run: Run, now: Ms, recorded: Period[] = []): Span[] {
  if (isCarriedOver(task, run)) return [];
  const children = Object.values(run.tasks).filter(
    ({ parent, via }) => parent === task.id && via !== "notice",
  );
  // In a retry a task may be created together with the tasks that it waits for.
  const waits =
    task.inherited !== undefined && children.some(({ createdAt }) => createdAt === task.createdAt);
  const starts: Omit<Span, "to">[] = [
    { kind: task.needs.length > 0 ? "blocked" : waits ? "tasks" : "queued", from: task.createdAt },
  ];
  for (const event of run.log) {
    const kind = event.task === task.id ? startedBy(event, task) : undefined;
    if (kind === undefined) continue;
    const last = starts.at(-1);
    if (last?.kind === "tasks") {
      // From its last child's end until now, it has waited for a free slot.
      const ends = children.flatMap(({ endedAt = Infinity }) => (endedAt <= event.at ? endedAt : []));
      starts.push({ kind: "queued", from: Math.max(last.from, ...ends) });
    }
    starts.push({ kind, from: event.at });
  }
  const end = task.endedAt ?? now;
  // The hosts' clocks may differ.
  const spans = starts.map((span, at) => ({ ...span, to: Math.max(starts[at + 1]?.from ?? end, span.from) }));
  const downtimes = downtimesOf(task, run, recorded);
  // A foreign bot works, and a wait goes on, whether or not the task's own bot is up.
  const needsBot = ({ kind }: Span): boolean =>
    kind === "queued" || (kind === "working" && !isForeignTask(task));
  return spans.flatMap((span) => (needsBot(span) ? splitByDowntime(span, downtimes) : span));
}

function startedBy(event: RunEvent, task: Task): Span["kind"] | undefined {
  // A foreign bot has no "started" event, so its work starts when the task is posted.
  const isGiven = event.type === "posted" && event.content.kind === "task";
  if (isGiven && isForeignTask(task)) return "working";
  if (isGiven && task.executor.kind === "person") return "person";
  return SPAN_AFTER[event.type];
}
