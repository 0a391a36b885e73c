import { applyMode, mergeConsent } from "../protocol/consent.js";
import { type Draft, logNote } from "./draft.js";
import type { Step } from "./events.js";
import { ROOT, type Task, taskOf } from "./state.js";
import { endTask } from "./tasks.js";

/** Turns the request into a job, which the owner's model has started because the person asked for it. */
export function handOver(draft: Draft, task: Task, { job, consent }: NonNullable<Step["handOver"]>): void {
  const { run } = draft;
  if (task.via === "request") run.consent = applyMode(draft.chat.mode, mergeConsent(run.consent, consent));
  task.executor = job;
  task.state = "ready";
  delete task.partialText;
  logNote(draft, task.id, "task", { zh: `开始阶段 ${job.name}`, en: `starts the stage ${job.name}` });
  refuseIfBusy(draft);
}

/** Fails a job whose lock another holds: two stages on one change would move its branch under each other. */
export function refuseIfBusy(draft: Draft): void {
  const root = taskOf(draft.run, ROOT);
  const lockOf = ({ executor, state }: Task): string | undefined =>
    executor.kind === "job" && state !== "ended" ? executor.lock : undefined;
  const lock = lockOf(root);
  if (lock === undefined) return;
  const others = Object.values(draft.chat.runs).filter(({ id }) => id !== draft.run.id);
  if (!others.some((other) => lockOf(taskOf(other, ROOT)) === lock)) return;
  endTask(draft, root, { status: "failed", reason: { kind: "busy", change: lock } });
}
