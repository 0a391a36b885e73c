import { covers } from "../a2a/consent.js";
import type { BotId } from "../a2a/message.js";
import type { Ms } from "../support/clock.js";
import type { TaskSpec } from "./events.js";
import type { Limits } from "./limits.js";
import type { Report } from "./report.js";
import { type Chat, type Content, type LogLine, type Run, type Task, type TaskId, taskOf } from "./state.js";

/** One run within a draft of its chat's next state. The functions here change the draft. */
export interface Draft {
  chat: Chat;
  run: Run;
  now: Ms;
  limits: Limits;
}

const LOG_LINES_MAX = 2000; // The log is in the chat's document, which must stay small.

export function record({ run, now }: Draft, task: TaskId, kind: LogLine["kind"], text: string): void {
  if (run.log.length < LOG_LINES_MAX) run.log.push({ at: now, task, kind, text });
  else if (run.log.length === LOG_LINES_MAX)
    run.log.push({ at: now, task, kind: "rule", text: "the log is full" });
}

export function postKey(run: Run, kind: Content["kind"], which: string): string {
  return `${run.id}/${kind}/${which}`;
}

export function queuePost(
  draft: Draft,
  sender: BotId,
  content: Content,
  which: string,
  after: string[] = [],
): void {
  const { chat, run, now } = draft;
  const key = postKey(run, content.kind, which);
  chat.outbox[key] = {
    key,
    run: run.id,
    sender,
    content,
    after: after.filter((earlier) => earlier in chat.outbox),
    createdAt: now,
    sent: [],
    failures: 0,
  };
}

function pendingPosts({ chat, run }: Draft, kind?: Content["kind"]): string[] {
  return Object.values(chat.outbox)
    .filter((post) => post.run === run.id && (kind === undefined || post.content.kind === kind))
    .map((post) => post.key);
}

export function newTask(
  fields: Pick<Task, "id" | "via" | "assignee" | "host" | "title" | "input" | "createdAt"> & Partial<Task>,
): Task {
  return { needs: [], state: "blocked", attempt: 0, crashes: 0, steps: [], waits: {}, tokens: 0, ...fields };
}

/** The one place that decides whether a bot is @-ed with work, whatever a runner asks for. */
export function mayMention(run: Run, parent: Task, bot: string): boolean {
  return parent.via === "request" && !run.place.direct && bot !== run.owner && covers(run.consent, bot);
}

/** How many more tasks and notices the run may make. */
export function room(run: Run, limits: Limits): number {
  return limits.tasksPerRun - (Object.keys(run.tasks).length - 1);
}

/** Adds the tasks of one plan, blocked; `settle` starts them. */
export function addTasks(draft: Draft, parent: Task, specs: readonly TaskSpec[], notices: boolean): TaskId[] {
  const { run, now } = draft;
  const first = Object.keys(run.tasks).length;
  const labels = new Map([
    ...Object.values(run.tasks)
      .filter((task) => task.parent === parent.id)
      .map((task) => [task.label, task.id] as const),
    ...specs.map((spec, index) => [spec.label, `t${first + index}`] as const),
  ]);
  return specs.map(({ needs, openId, ...spec }, index) => {
    const id = `t${first + index}`;
    const mentioned = openId !== undefined && mayMention(run, parent, spec.assignee);
    const route: Pick<Task, "via" | "host" | "openId"> = mentioned
      ? { via: notices ? "notice" : "mention", host: spec.assignee, openId }
      : { via: "inside", host: parent.host };
    const needed = needs.flatMap((label) => labels.get(label) ?? []);
    run.tasks[id] = newTask({ ...spec, ...route, id, parent: parent.id, needs: needed, createdAt: now });
    record(draft, id, "task", `made for ${spec.assignee}${mentioned ? "" : " as a subagent"}: ${spec.title}`);
    return id;
  });
}

export function queueReport(draft: Draft, task: Task): void {
  // After a notice, only something to say is worth a message.
  if (task.via === "notice" && (task.report?.status !== "done" || task.report.text === undefined)) return;
  queuePost(draft, task.host, { kind: "report", task: task.id }, task.id);
}

/** The only way that a task ends, so that it ends once and always with its report queued. */
export function endTask(draft: Draft, task: Task, report: Report): void {
  if (task.state === "ended") return;
  const { chat, run, now } = draft;
  task.state = "ended";
  task.report = report;
  task.endedAt = now;
  task.waits = {};
  delete task.deadline;
  delete task.remainingMs;
  record(
    draft,
    task.id,
    "task",
    report.reason ? `${report.status} ${JSON.stringify(report.reason)}` : report.status,
  );

  for (const child of Object.values(run.tasks)) {
    if (child.parent !== task.id || child.via === "notice") continue;
    endTask(draft, child, { status: "cancelled", reason: { kind: "parent-ended" } });
  }
  // A message that has been tried may be in the chat already; it stays, and is reported on.
  const message = chat.outbox[postKey(run, "task", task.id)];
  if (message && message.triedAt === undefined && message.sent.length === 0) delete chat.outbox[message.key];

  if (task.via === "request") queuePost(draft, run.owner, { kind: "answer" }, task.id, pendingPosts(draft));
  else if (task.messageId !== undefined) queueReport(draft, task);
}

export function startWaiting({ now }: Draft, task: Task, waits: Task["waits"]): void {
  task.state = "waiting";
  task.waits = waits;
  // The request must outlive the tasks that it waits for, or nobody could sum them up.
  if (task.via === "request" && task.deadline !== undefined) {
    task.remainingMs = task.deadline - now;
    delete task.deadline;
  }
}

/** Starts, cancels and wakes whatever the last change has made due. */
export function settle(draft: Draft): void {
  const tasks = Object.values(draft.run.tasks);
  for (let moved = true; moved;) {
    moved = false;
    for (const task of tasks) {
      const before = task.state;
      if (before === "blocked") unblock(draft, task);
      if (before === "waiting") wake(draft, task);
      moved ||= task.state !== before;
    }
  }
}

function unblock(draft: Draft, task: Task): void {
  const { run, now, limits } = draft;
  const needs = task.needs.map((id) => taskOf(run, id));
  const lost = needs.find((need) => need.report !== undefined && need.report.status !== "done");
  if (lost)
    return endTask(draft, task, { status: "cancelled", reason: { kind: "dependency", title: lost.title } });
  if (needs.some((need) => need.state !== "ended")) return;
  task.deadline = now + limits.taskTimeoutSeconds * 1000;
  if (task.via === "request" || task.via === "inside") {
    task.state = "ready";
    return;
  }
  task.state = "posting";
  const after = [...pendingPosts(draft, "remark"), ...task.needs.map((id) => postKey(run, "report", id))];
  queuePost(draft, run.owner, { kind: "task", task: task.id }, task.id, after);
}

function wake({ run, now }: Draft, task: Task): void {
  const awaited = Object.values(task.waits).flatMap((wait) => wait.tasks);
  if (awaited.some((id) => taskOf(run, id).state !== "ended")) return;
  task.state = "ready";
  if (task.remainingMs === undefined) return;
  task.deadline = now + task.remainingMs;
  delete task.remainingMs;
}
