import type { BotId } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import type { Bilingual } from "../support/language.js";
import type { Limits } from "./limits.js";
import type { EventDetails, LogLine } from "./log.js";
import { postsOf } from "./outbox.js";
import type { Chat, Content, Post, Run, TaskId } from "./state.js";

/** One run within a draft of its chat's next state. Functions that take it change it in place. */
export interface Draft {
  chat: Chat;
  run: Run;
  now: Ms;
  limits: Limits;
}

const LOG_LINES_MAX = 2000; // The log is in the chat's document, which must stay small.

export function logEvent({ run, now }: Draft, task: TaskId, event: EventDetails): void {
  if (run.log.length < LOG_LINES_MAX) run.log.push({ at: now, task, ...event });
  else if (run.log.length === LOG_LINES_MAX)
    run.log.push({
      at: now,
      task,
      type: "note",
      kind: "rule",
      text: { zh: "运行记录已满，之后的事件不再记录", en: "the log is full" },
    });
}

/** Logs a line that is only displayed. Whatever code has to read needs an event of its own. */
export function logNote(
  draft: Draft,
  task: TaskId,
  kind: Exclude<LogLine["kind"], "rule">,
  text: Bilingual,
): void {
  logEvent(draft, task, { type: "note", kind, text });
}

/** Logs that a rule applied. The console lists these lines by themselves, in the browser's language. */
export function logRule(draft: Draft, task: TaskId, text: Bilingual): void {
  logEvent(draft, task, { type: "note", kind: "rule", text });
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
  const isForBot = content.kind === "task" && run.tasks[content.task]?.executor.kind !== "person";
  if (run.botThread && (isForBot || content.kind === "remark")) run.botThread = "opened";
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

export function pendingPosts({ chat, run }: Draft, kind?: Content["kind"]): string[] {
  return postsOf(chat, run.id)
    .filter((post) => kind === undefined || post.content.kind === kind)
    .map((post) => post.key);
}

/** Removes posts that are no longer needed. One that has been tried may be in the chat already, so it stays. */
export function withdrawPosts({ chat, run }: Draft, unwanted: (post: Post) => boolean): void {
  for (const post of postsOf(chat, run.id)) {
    const untried = post.triedAt === undefined && post.sent.length === 0;
    if (untried && unwanted(post)) delete chat.outbox[post.key];
  }
}
