import type { RunEvent } from "../core/log.js";
import type { Run, Task } from "../core/state.js";
import type { Ms } from "../support/clock.js";
import type { Span } from "./api-types.js";

export type Period = Pick<Span, "from" | "to">;

/** The events that only a task's own process logs. */
const OWN_EVENTS: RunEvent["type"][] = ["started", "released", "waiting", "asked", "tags-ignored"];

/**
 * When a task's bot was down, oldest first. `recorded` is what its heartbeats show. A heartbeat is some seconds
 * apart from the next, so a later sign of life in the run shortens a period.
 */
export function downtimesOf(task: Task, run: Run, recorded: Period[]): Period[] {
  const signs = signsOfLife(task.host, run);
  const lastSignBefore = (time: Ms): Ms => Math.max(...signs.filter((at) => at < time));
  const known = recorded
    .filter(({ to }) => to > task.createdAt)
    .map(({ from, to }) => ({ from: Math.max(from, lastSignBefore(to)), to }));
  // Only a bot's latest restarts are recorded. For an older one, the log shows that the task was interrupted.
  const own = run.log.filter((event) => event.task === task.id && OWN_EVENTS.includes(event.type));
  const logged = own.flatMap((event, index): Period[] => {
    const before = own[index - 1];
    if (event.type !== "started" || before === undefined) return [];
    if (event.cause !== "crash" && before.type !== "released") return [];
    const isRecorded = recorded.some(({ to }) => to >= before.at && to <= event.at);
    return isRecorded ? [] : [{ from: Math.max(before.at, lastSignBefore(event.at)), to: event.at }];
  });
  return [...known, ...logged].filter(({ from, to }) => from < to).toSorted((a, b) => a.from - b.from);
}

function signsOfLife(bot: string, { log, tasks }: Run): Ms[] {
  const isBots = (event: RunEvent): boolean => {
    if (event.type === "posted") return event.sender === bot;
    const isOwn = OWN_EVENTS.includes(event.type) || (event.type === "note" && event.kind === "tool");
    return isOwn && tasks[event.task]?.host === bot;
  };
  const ends = Object.values(tasks).flatMap(({ host, attempt, report, endedAt }) =>
    host === bot && attempt > 0 && report?.status === "done" ? (endedAt ?? []) : [],
  );
  return [...log.filter(isBots).map(({ at }) => at), ...ends];
}

/** Splits a span where it overlaps the downtimes, which must be in order. After one, the task is queued again. */
export function splitByDowntime(span: Span, downtimes: Period[]): Span[] {
  const parts: Span[] = [];
  let rest = span;
  for (const downtime of downtimes) {
    const [from, to] = [Math.max(downtime.from, rest.from), Math.min(downtime.to, span.to)];
    if (from >= to) continue;
    if (from > rest.from) parts.push({ ...rest, to: from });
    parts.push({ kind: "down", from, to });
    rest = { kind: "queued", from: to, to: span.to };
  }
  return parts.length > 0 && rest.from === rest.to ? parts : [...parts, rest];
}
