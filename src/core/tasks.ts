import { current, isDraft } from "immer";
import { covers } from "../protocol/consent.js";
import { isForeign } from "../protocol/foreign.js";
import { itemEnded, takeItems } from "./backlog.js";
import { type Draft, pendingPosts, postKey, queuePost, logEvent, logNote, withdrawPosts } from "./draft.js";
import type { TaskSpec } from "./events.js";
import { hasWarnings } from "./evidence.js";
import { foreignTaskEnded, recordForeignTask } from "./foreign.js";
import type { Limits } from "./limits.js";
import { personOf, personTaskEnded } from "./people.js";
import { isAsking } from "./questions.js";
import { basisOf, type Report } from "./report.js";
import { recordUnfinished } from "./retry.js";
import {
  DEFAULT_PRIORITY,
  type Executor,
  isForeignTask,
  purposeOf,
  type Run,
  type Task,
  type TaskId,
  taskOf,
} from "./state.js";

const STATUS_ZH = { done: "已完成", failed: "失败", "timed-out": "已超时", cancelled: "已取消" };

export function newTask(
  fields: Pick<Task, "id" | "via" | "assignee" | "host" | "title" | "input" | "createdAt"> & Partial<Task>,
): Task {
  return {
    executor: { kind: "bot" },
    needs: [],
    state: "blocked",
    attempt: 0,
    crashes: 0,
    steps: [],
    waits: {},
    tokens: 0,
    ...fields,
  };
}

/** The one place that decides whether a bot is @-ed with work, whatever a runner asks for. */
export function mayMention(run: Run, parent: Task, bot: string): boolean {
  return parent.via === "request" && !run.place.direct && bot !== run.owner && covers(run.consent, bot);
}

/** Asking a person takes no consent, which is about bots. Whom the requester has @-ed is checked with the plan. */
function mayAskPerson({ origin, place, requester }: Run, parent: Task, openId: string | undefined): boolean {
  if (parent.via !== "request" || origin.kind === "foreign-bot" || openId === undefined) return false;
  return !place.direct || openId === requester.openId;
}

/** How a task gets to its assignee. A crew bot that cannot be @-ed works as a subagent. */
export function routeOf(
  run: Run,
  parent: Task,
  { assignee, profile, openId, person }: Pick<TaskSpec, "assignee" | "profile" | "openId" | "person">,
  notice: boolean,
): Pick<Task, "via" | "host" | "openId" | "executor"> {
  if (person) {
    const executor: Executor = { kind: "person", ...person, serial: 0, messages: {}, sources: [] };
    return {
      via: mayAskPerson(run, parent, openId) ? "mention" : "inside",
      host: run.owner,
      openId,
      executor,
    };
  }
  const foreign = isForeign(assignee) && profile === undefined;
  const executor: Executor =
    profile === undefined ? { kind: foreign ? "foreign-bot" : "bot" } : { kind: "subagent", profile };
  return openId !== undefined && mayMention(run, parent, assignee)
    ? { via: notice ? "notice" : "mention", host: foreign ? run.owner : assignee, openId, executor }
    : { via: "inside", host: parent.host, executor };
}

/** How many more tasks and notices the run may make. */
export function tasksLeft(run: Run, limits: Limits): number {
  return limits.tasksPerRun - (Object.keys(run.tasks).length - 1);
}

export function priorityOf(task: Task): number {
  return task.item?.priority ?? DEFAULT_PRIORITY;
}

/** Adds the tasks of one plan, blocked; `advanceTasks` starts them. */
export function addTasks(draft: Draft, parent: Task, plan: readonly TaskSpec[], notices: boolean): TaskId[] {
  const { run, now } = draft;
  const { specs, items } = takeItems(draft, plan);
  const first = Object.keys(run.tasks).length;
  const labels = new Map([
    ...Object.values(run.tasks)
      .filter((task) => task.parent === parent.id)
      .map((task) => [task.label, task.id] as const),
    ...specs.map((spec, index) => [spec.label, `t${first + index}`] as const),
  ]);
  return specs.map(({ needs, after = [], openId, profile, person, item: itemId, ...spec }, index) => {
    const id = `t${first + index}`;
    const route = routeOf(run, parent, { ...spec, profile, openId, person }, notices);
    const needed = [...new Set([...after, ...needs.flatMap((label) => labels.get(label) ?? [])])];
    const task = newTask({ ...spec, ...route, id, parent: parent.id, needs: needed, createdAt: now });
    run.tasks[id] = task;
    logNote(draft, id, "task", {
      zh: `分派给 ${spec.assignee}${route.via === "inside" ? "（子代理）" : ""}：${spec.title}`,
      en: `made for ${spec.assignee}${route.via === "inside" ? " as a subagent" : ""}: ${spec.title}`,
    });

    const item = items.find((taken) => taken.id === itemId);
    if (item) task.item = { id: item.id, type: item.type, priority: item.priority };
    if (item?.lost !== undefined) {
      endTask(draft, task, { status: "cancelled", reason: { kind: "dependency", title: item.lost } });
    }
    return id;
  });
}

export function queueReport(draft: Draft, task: Task): void {
  if (isForeignTask(task)) foreignTaskEnded(draft, task);
  else if (personOf(task)) personTaskEnded(draft, task);
  else if (!isSilent(draft.run, task))
    queuePost(draft, task.host, { kind: "report", task: task.id }, task.id);
}

/**
 * Whether an ended task posts nothing: a notice with no reply, or a request that is done without text. The
 * latter is a NO_REPLY, or a command that another run answers.
 */
export function isSilent(run: Run, task: Task): boolean {
  const { status, text } = task.report ?? {};
  // A command that a feature has started for itself has nobody to answer to, even if it fails.
  if (run.origin.kind === "trigger" && task.executor.kind === "command") return true;
  if (purposeOf(run, task) === "notice") return status !== "done" || text === undefined;
  if (task.via !== "request" || status !== "done" || text !== undefined) return false;
  if (run.notes.some((note) => basisOf(note) === undefined) || hasWarnings(run)) return false;
  return Object.values(run.tasks).every(({ via, report }) => via !== "notice" && report?.status === "done");
}

/** Lets an unblocked task start. A retried one may still be waiting for tasks that it had handed out. */
export function markReady(task: Task): void {
  task.state = Object.keys(task.waits).length > 0 ? "waiting" : "ready";
}

/** The only way that a task ends, so that it ends once and always with its report queued. */
export function endTask(draft: Draft, task: Task, report: Report): void {
  if (task.state === "ended") return;
  const { run, now } = draft;
  task.state = "ended";
  const text = report.text ?? (report.status === "done" ? undefined : task.partialText);
  task.report = text === undefined ? report : { ...report, text };
  delete task.partialText;
  task.endedAt = now;
  if (report.status === "done") task.waits = {}; // Otherwise a retry goes on from them.
  delete task.deadline;
  if (task.executor.kind === "foreign-bot") delete task.executor.remindAt;
  delete task.remainingMs;
  const why = report.reason ? ` ${JSON.stringify(report.reason)}` : "";
  logNote(draft, task.id, "task", { zh: STATUS_ZH[report.status] + why, en: report.status + why });

  for (const child of Object.values(snapshotOfTasks(draft))) {
    if (child.parent !== task.id || child.via === "notice" || child.state === "ended") continue;
    endTask(draft, taskOf(run, child.id), { status: "cancelled", reason: { kind: "parent-ended" } });
  }
  itemEnded(draft, task);
  withdrawPosts(draft, ({ content }) => "task" in content && content.task === task.id);

  if (task.via === "request") {
    recordUnfinished(draft);
    if (!isSilent(run, task)) queuePost(draft, run.owner, { kind: "answer" }, task.id, pendingPosts(draft));
  } else if (task.messageId !== undefined) {
    queueReport(draft, task);
  } else if (isForeignTask(task) && postKey(run, "task", task.id) in draft.chat.outbox) {
    // Its message has been tried, so the bot may have seen it.
    recordForeignTask(draft, task);
  }
}

/** Marks a done task as not done, on the word of the task that handed it out. Its report keeps its text. */
export function rejectReport(draft: Draft, parent: Task, id: TaskId): void {
  const task = draft.run.tasks[id];
  if (task?.parent !== parent.id || task.via === "notice" || task.report?.status !== "done") return;
  task.report = { ...task.report, status: "failed", reason: { kind: "rejected" } };
  logNote(draft, id, "task", { zh: "被分派者标为未完成", en: "marked as not done by its owner" });
  itemEnded(draft, task);
}

/** Starts, cancels and wakes whatever the last change has made due. */
export function advanceTasks(draft: Draft): void {
  for (let moved = true; moved;) {
    moved = false;
    const tasks = snapshotOfTasks(draft);
    for (const { id, state } of Object.values(tasks)) {
      if (state !== "blocked" && state !== "waiting") continue;
      const task = taskOf(draft.run, id);
      if (task.state === "blocked") unblock(draft, task);
      else if (task.state === "waiting" && waitsAreOver(task, tasks)) task.state = "ready";
      moved ||= task.state !== state;
    }
    if (!moved) updateDeadlines(draft, Object.values(tasks));
  }
}

/** A read-only copy of the tasks. Reading them through the draft would cost a proxy each, on every event. */
function snapshotOfTasks({ run: { tasks } }: Draft): Readonly<Run["tasks"]> {
  return isDraft(tasks) ? current(tasks) : tasks;
}

function unblock(draft: Draft, task: Task): void {
  const { run, now, limits } = draft;
  const needs = task.needs.map((id) => taskOf(run, id));
  const lost = needs.find(
    ({ report }) => report !== undefined && report.status !== "done" && report.reason?.kind !== "skipped",
  );
  if (lost)
    return endTask(draft, task, { status: "cancelled", reason: { kind: "dependency", title: lost.title } });
  if (needs.some((need) => need.state !== "ended")) return;
  if (needs.length > 0) logEvent(draft, task.id, { type: "unblocked" });
  const isPerson = personOf(task) !== undefined;
  if (!isPerson) task.deadline = now + limits.taskTimeoutSeconds * 1000;
  // The chat's mode can have taken the consent back since the task was planned.
  if (task.via === "mention" && !isPerson && !covers(run.consent, task.assignee))
    Object.assign(task, { via: "inside", host: run.owner });
  if ((isPerson || isForeignTask(task)) && task.via === "inside")
    return endTask(draft, task, { status: "failed", reason: { kind: "out-of-reach" } });
  if (task.via === "request" || task.via === "inside") return markReady(task);
  task.state = "posting";
  const urgent = Object.values(run.tasks).filter((other) => priorityOf(other) > priorityOf(task));
  const after = [
    ...pendingPosts(draft, "remark"),
    ...task.needs.map((id) => postKey(run, "report", id)),
    ...urgent.map((other) => postKey(run, "task", other.id)),
  ];
  queuePost(draft, run.owner, { kind: "task", task: task.id }, task.id, after);
}

function waitsAreOver({ id }: Task, tasks: Run["tasks"]): boolean {
  return Object.values(tasks[id]?.waits ?? {}).every((wait) =>
    wait.on === "person"
      ? wait.answer !== undefined
      : wait.tasks.every((each) => tasks[each]?.state === "ended"),
  );
}

/**
 * Pauses a task's timeout while it, or its subagent, waits for a person. The root task's is paused in any wait:
 * it must outlive the tasks that it waits for, to sum them up.
 */
function updateDeadlines({ run, now }: Draft, tasks: readonly Task[]): void {
  const asking = new Set(tasks.filter(isAsking).flatMap((task) => [task.id, task.parent]));
  for (const { id, state, via, deadline, remainingMs } of tasks) {
    const isPaused = state === "waiting" && (via === "request" || asking.has(id));
    if (isPaused && deadline !== undefined) {
      taskOf(run, id).remainingMs = deadline - now;
      delete taskOf(run, id).deadline;
    } else if (!isPaused && remainingMs !== undefined) {
      taskOf(run, id).deadline = now + remainingMs;
      delete taskOf(run, id).remainingMs;
    }
  }
}
