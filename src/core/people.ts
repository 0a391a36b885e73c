// Tasks that people do. person-acts.ts has what ends or changes one.
import type { Ms } from "../support/clock.js";
import { memoized } from "../support/memo.js";
import { type Draft, queuePost } from "./draft.js";
import type { TaskSpec } from "./events.js";
import { isAsking } from "./questions.js";
import type { FollowUp, PersonExecutor } from "./schemas/person.js";
import type { Post, Run, Task } from "./state.js";

/** A task that a person has been given, and has not reported on. */
export interface AwaitedPerson {
  run: Run;
  task: Task;
  person: PersonExecutor;
}

export function personOf({ executor }: Task): PersonExecutor | undefined {
  return executor.kind === "person" ? executor : undefined;
}

export function awaitedPerson(run: Run, task: Task | undefined): AwaitedPerson | undefined {
  const person = task?.state === "awaited" ? personOf(task) : undefined;
  return task && person && { run, task, person };
}

export const awaitedPeople = memoized((run: Run): readonly AwaitedPerson[] =>
  Object.values(run.tasks).flatMap((task) => awaitedPerson(run, task) ?? []),
);

export const involvesPeople = memoized((run: Run): boolean =>
  Object.values(run.tasks).some((task) => task.executor.kind === "person"),
);

/** Whether nothing happens in the run until a person reports, which may take days. */
export function waitsOnlyForPeople(run: Run): boolean {
  if (awaitedPeople(run).length === 0) return false;
  const isIdle = (task: Task): boolean =>
    task.state === "ended" ||
    task.state === "blocked" ||
    awaitedPerson(run, task) !== undefined ||
    (task.via === "request" && task.state === "waiting" && !isAsking(task));
  return Object.values(run.tasks).every(isIdle);
}

/** What makes a person's task again, for a retry or a change of plan. Undefined for any other task. */
export function personSpecOf(task: Task): TaskSpec["person"] {
  const person = personOf(task);
  return person && { dueAt: person.dueAt };
}

/** When the task's due time passes or, after that, when the requester's choice is no longer waited for. */
export function personDeadlineOf({ decision, dueAt }: PersonExecutor): Ms | undefined {
  return decision?.giveUpAt ?? dueAt;
}

export function isForAssignee(about: FollowUp): boolean {
  return about === "kept" || about === "answer";
}

/** Called when a post about a person's task has appeared. */
export function personPostAppeared({ run }: Draft, task: Task, { key, content, sent }: Post): void {
  const person = personOf(task);
  if (person === undefined || task.state === "ended") return;
  const about = content.kind === "follow-up" ? content.about : undefined;
  const kind =
    about === undefined || isForAssignee(about) ? "task" : about === "question" ? about : "decision";
  for (const id of sent) person.messages[id] = kind;

  const decision = content.kind === "follow-up" ? content.decision : undefined;
  if (run.cards === undefined || (content.kind !== "task" && decision === undefined)) return;
  run.cards[key] = { person: { task: task.id, messageId: sent[0] ?? "", decision }, draws: 0, failures: 0 };
}

/** Called when a task that was posted to a person ends. They are told if it is off. */
export function personTaskEnded(draft: Draft, task: Task): void {
  const { run } = draft;
  const { status, reason } = task.report ?? {};
  // A schedule's answer names those who were too late.
  const isNamed = reason?.kind === "unanswered" && run.origin.kind === "trigger";
  if (status === "done" || reason?.kind === "declined" || isNamed) return;
  queuePost(draft, run.owner, { kind: "call-off", task: task.id }, task.id);
}
