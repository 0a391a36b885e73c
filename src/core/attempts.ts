import { current } from "immer";
import { needsAreOpen } from "./backlog.js";
import { type Draft, pendingPosts, queuePost, logEvent } from "./draft.js";
import type { Step, TaskEvent } from "./events.js";
import { emptyEvidence, recordFacts } from "./evidence.js";
import { queueHeading } from "./heading.js";
import { handOver } from "./jobs.js";
import { limitHit } from "./limits.js";
import { ask } from "./questions.js";
import { basisOf, type Note } from "./report.js";
import { ROOT, type Task, taskOf, type UsageByModel } from "./state.js";
import { addUsage, tokensOf } from "./summary.js";
import { addTasks, endTask, mayMention, rejectReport, tasksLeft, advanceTasks } from "./tasks.js";

export const CRASHES_MAX = 3; // Without progress in between. Then the task fails, or it would crash its bot for ever.

/** Applies what a task's host reports. False if the event is stale. */
export function applyTaskEvent(draft: Draft, event: TaskEvent): boolean {
  const task = draft.run.tasks[event.task];
  if (task?.attempt !== event.attempt) return false;
  switch (event.type) {
    case "claimed":
      if (task.state !== "ready" && task.state !== "running") return false;
      claim(draft, task);
      return true;
    case "queueFull":
      if (task.state !== "ready") return false;
      endTask(draft, task, { status: "failed", reason: limitHit(draft.limits, "queuedTasks") });
      return true;
    case "released":
      if (task.state !== "running") return false;
      task.state = "ready";
      logEvent(draft, task.id, { type: "released" });
      return true;
    case "listed":
      if (task.state !== "running" || event.made !== draft.chat.itemsMade) return false;
      if (!event.items.every((item) => needsAreOpen(draft.chat, item))) return false;
      draft.chat.backlog.push(...event.items);
      draft.chat.itemsMade += event.items.length;
      return true;
    case "transcribed":
      if (task.state !== "running") return false;
      transcribe(draft, task, event);
      return true;
    case "stepped":
      if (task.state !== "running") return false;
      if (event.index === task.steps.length) applyStep(draft, task, event.step);
      return true;
  }
}

export function addSpent(task: Task, usage: UsageByModel): void {
  for (const [model, used] of Object.entries(usage)) {
    task.tokens += used.input + used.output;
    task.usage = addUsage(task.usage ?? {}, model, used);
  }
}

/** Doing it twice is harmless, since a write that seems to fail is repeated. */
function transcribe(draft: Draft, task: Task, event: Extract<TaskEvent, { type: "transcribed" }>): void {
  const { attachments, owner } = draft.run;
  if (attachments === undefined || attachments.transcribed) return;
  attachments.transcribed = true;
  task.title = event.title;
  task.input = event.input;
  queuePost(draft, owner, { kind: "remark", text: event.remark }, "transcript");
}

function claim(draft: Draft, task: Task): void {
  // Only a process that died leaves a task running.
  const crashed = task.state === "running";
  if (crashed && ++task.crashes >= CRASHES_MAX) {
    return endTask(draft, task, { status: "failed", reason: { kind: "crashed", times: task.crashes } });
  }
  logEvent(draft, task.id, {
    type: "started",
    cause: crashed ? "crash" : task.attempt === 0 ? "first" : "resumed",
  });
  task.state = "running";
  task.attempt++;
  task.startedAt ??= draft.now;
  if (task.steps.length === 0) task.evidence ??= emptyEvidence();
}

function applyStep(draft: Draft, task: Task, step: Step): void {
  const { run, limits } = draft;
  if (step.saved !== undefined) task.steps.push(step.saved);
  if (step.progressed) task.crashes = 0;
  task.ownTextOnly = step.ownTextOnly;
  task.tokens += step.tokens;
  for (const [model, used] of Object.entries(step.usage ?? {}))
    task.usage = addUsage(task.usage ?? {}, model, used);
  task.partialText = step.partialText ?? task.partialText;
  run.attachmentText = step.attachmentText ?? run.attachmentText;
  run.next = step.next ?? run.next;
  for (const [feature, data] of Object.entries(step.data ?? {}))
    run.data = { ...run.data, [feature]: { ...run.data?.[feature], ...data } };
  // A job limits its own steps, so each of them gets the full timeout.
  if (task.executor.kind === "job") task.deadline = draft.now + limits.taskTimeoutSeconds * 1000;
  task.waits = {}; // Their results are in the saved step now.
  for (const line of step.log ?? []) logEvent(draft, task.id, { type: "note", ...line });
  if (step.ignoredTags) logEvent(draft, task.id, { type: "tags-ignored", names: step.ignoredTags });
  for (const note of step.notes ?? []) {
    const at = run.notes.findIndex((known) => noteKeyOf(known) === noteKeyOf(note));
    run.notes[at < 0 ? run.notes.length : at] = note;
  }
  recordFacts(run, task, step.facts ?? []);
  // Before the step's tasks are made and its answer is queued, since both depend on what is done.
  for (const id of step.rejected ?? []) rejectReport(draft, task, id);

  for (const [index, product] of (step.products ?? []).entries()) {
    const which = `${task.id}/${task.steps.length}/${index}`;
    const earlier = [...pendingPosts(draft, "file"), ...pendingPosts(draft, "chart")];
    const content = product.kind === "chart" ? product : { kind: "file" as const, upload: product };
    queueHeading(draft, task.host);
    queuePost(draft, task.host, content, which, earlier);
  }

  const waits = Object.entries(step.waits ?? {});
  const notices = (step.notices ?? []).filter(
    (notice) => notice.openId !== undefined && mayMention(run, task, notice.assignee),
  );
  const planned = waits.flatMap(([, wait]) => (wait.on === "tasks" ? wait.tasks : []));
  if (planned.length + notices.length > tasksLeft(run, limits)) {
    return endTask(draft, task, { status: "failed", reason: limitHit(limits, "tasksPerRun") });
  }
  if (step.remark !== undefined && task.via === "request") {
    queuePost(draft, run.owner, { kind: "remark", text: step.remark }, String(task.steps.length));
    delete task.partialText; // The remark holds it, so an early end must not post it again.
  }
  if (notices.length > 0) {
    addTasks(draft, task, notices, true);
    advanceTasks(draft); // Queues them now, so that an answer follows them.
  }

  // The report comes before the budget check, so the step that exceeds the budget keeps its result.
  if (step.report) endTask(draft, task, step.report);
  if (tokensOf(current(run)) > limits.tokensPerRun) {
    const spent = { status: "failed", reason: limitHit(limits, "tokensPerRun") } as const;
    endTask(draft, task, spent);
    endTask(draft, taskOf(run, ROOT), spent);
  }
  if (task.state === "running" && step.handOver) return handOver(draft, task, step.handOver);
  if (task.state !== "running" || waits.length === 0) return;
  for (const [key, spec] of waits) {
    task.waits[key] =
      spec.on === "tasks"
        ? { on: "tasks", tasks: addTasks(draft, task, spec.tasks, false) }
        : ask(draft, task, spec);
  }
  task.state = "waiting";
  task.crashes = 0;
  const awaited = Object.values(task.waits).flatMap((wait) => (wait.on === "tasks" ? wait.tasks : []));
  if (awaited.length > 0) logEvent(draft, task.id, { type: "waiting", tasks: awaited });
}

function noteKeyOf(note: Note): string {
  return basisOf(note) ?? JSON.stringify(note);
}
