import type { Draft } from "./draft.js";
import { isFlow, ROOT, type Run, talkKey, type Task, taskOf } from "./state.js";

const UNFINISHED_MAX = 50; // Per chat. An older run can still be retried by quoting it.
/** Nobody wants these again, or another try would change nothing. */
const FOR_GOOD = ["withdrawn", "recalled", "unreadable"];

export function isUndone({ via, report }: Task): boolean {
  return via !== "notice" && report?.status !== "done" && !FOR_GOOD.includes(report?.reason?.kind ?? "");
}

/** Whether a person's request has ended with something not done. */
export function canRetry(run: Run): boolean {
  const root = taskOf(run, ROOT);
  if (root.state !== "ended" || run.foreign !== undefined) return false;
  if (root.command) return isFlow(root.command) && isUndone(root);
  return Object.values(run.tasks).some((task) => (task.parent ?? ROOT) === ROOT && isUndone(task));
}

/** Remembers a run that has just ended, for its requester's /retry. */
export function noteUnfinished({ chat, run, now }: Draft): void {
  if (!canRetry(run)) return;
  const all = Object.entries({ ...chat.unfinished, [talkKey(run)]: { run: run.id, at: now } });
  chat.unfinished = Object.fromEntries(all.toSorted(([, a], [, b]) => b.at - a.at).slice(0, UNFINISHED_MAX));
}

/** The keys of all that a retry reads from the store. */
export function keysToInherit(run: Run): string[] {
  const tasks = Object.values(run.tasks);
  const texts = tasks.flatMap(({ input, goal, report, waits }) => [
    input,
    goal,
    report?.text,
    ...Object.values(waits).map((wait) =>
      wait.on === "person" && wait.answer?.kind === "text" ? wait.answer.text : undefined,
    ),
  ]);
  return [
    ...new Set([
      ...[...texts, run.enclosure, ...(run.amendments ?? [])].flatMap((text) =>
        typeof text === "object" ? text.key : [],
      ),
      ...tasks.flatMap((task) =>
        [...(task.id === ROOT || isUndone(task) ? task.steps : []), task.profile ?? []].flat(),
      ),
    ]),
  ];
}
