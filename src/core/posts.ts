import type { Ms } from "../support/clock.js";
import { type Bilingual, inLanguage } from "../support/language.js";
import { CLOSED, STREAM_CARD } from "./cards.js";
import { type Draft, logEvent, logRule } from "./draft.js";
import type { PostEvent } from "./events.js";
import { assignHeading, awaitsHeading, headingPosted } from "./heading.js";
import { personOf, personPostAppeared } from "./people.js";
import { isApproval, questionLost, questionPosted } from "./questions.js";
import { isForeignTask, type Post, ROOT, type Run, type Task, taskOf } from "./state.js";
import { markReady, endTask, queueReport } from "./tasks.js";

/** A post waits this long for its sender and for Feishu. Then it is given up, and the run can end. */
export const POST_LIFE_MS = 7 * 24 * 3_600_000;

export const LAST_DAY_MS = 24 * 3_600_000;
const PAUSE_MS_MAX = 2 * 3_600_000;

const CONTENT_ZH: Record<Post["content"]["kind"], string> = {
  task: "任务",
  report: "汇报",
  answer: "回答",
  remark: "说明",
  file: "文件",
  chart: "图表",
  reminder: "提醒",
  "call-off": "取消通知",
  "follow-up": "跟进消息",
  down: "离线通知",
  question: "问题",
  "asked-admins": "审批通知",
};

/** When `expirePost` has something to do. */
export function postDeadlineOf({ createdAt, giveUpAt }: Post): Ms {
  return giveUpAt ?? createdAt + POST_LIFE_MS - LAST_DAY_MS;
}

/** A post's last day is counted from when it is seen to begin, so that a clock which jumps ahead gives none up. */
export function expirePost(draft: Draft, post: Post): void {
  if (postDeadlineOf(post) > draft.now) return;
  if (post.giveUpAt === undefined) post.giveUpAt = draft.now + LAST_DAY_MS;
  else abandon(draft, post, { zh: "等了一周仍未发出", en: "it waited a week" });
}

/** When the post may be tried again. An impossibly long pause was set by a clock that has since been put back. */
export function pausedUntil({ notBefore = 0 }: Post, now: Ms): Ms {
  return notBefore > now + PAUSE_MS_MAX ? 0 : notBefore;
}

/** When an ended run stops waiting for its owner to draw the last cards. */
export function cardsExpireAt(run: Run): Ms | undefined {
  const { endedAt } = taskOf(run, ROOT);
  return run.cards && endedAt !== undefined ? endedAt + POST_LIFE_MS : undefined;
}

/** Applies what a post's sender reports. False if the event is stale. */
export function applyPostEvent(draft: Draft, post: Post, event: PostEvent): boolean {
  switch (event.type) {
    case "sending":
      if (pausedUntil(post, draft.now) > draft.now || awaitsHeading(draft.chat, post)) return false;
      assignHeading(draft.chat, draft.run, post);
      post.triedAt ??= draft.now;
      if (event.times && post.sent.length === 0)
        Object.assign(taskOf(draft.run, subjectOf(post)).executor, event.times);
      return true;
    case "posted":
      if (event.index !== post.sent.length) return false;
      posted(draft, post, event);
      return true;
    case "refused":
      // A person must see exactly what they approve, so an approval is never posted masked or shortened.
      if (post.content.kind === "question" && isApproval(post.content) && event.refusal.form !== "plain") {
        abandon(draft, post, event.refusal.detail);
        return true;
      }
      if (event.refusal.edition !== (post.refusal?.edition ?? 0)) delete post.triedAt;
      post.refusal = event.refusal;
      post.failures = 0;
      logRule(draft, subjectOf(post), {
        zh: `飞书拒收了${CONTENT_ZH[post.content.kind]}：${inLanguage(event.refusal.detail, "zh")}`,
        en: `Feishu refused the ${post.content.kind}: ${inLanguage(event.refusal.detail, "en")}`,
      });
      return true;
    case "deferred":
      if (!event.rateLimited) post.failures++;
      for (const held of event.rateLimited ? Object.values(draft.chat.outbox) : [post]) {
        if (held.sender !== post.sender) continue;
        held.notBefore = Math.max(
          pausedUntil(held, draft.now),
          Math.min(event.until, draft.now + PAUSE_MS_MAX),
        );
      }
      return true;
    case "abandoned":
      abandon(draft, post, event.detail);
      return true;
  }
}

/** The task that a post is about. */
export function subjectOf({ content }: Post): string {
  return "task" in content ? content.task : ROOT;
}

/** Whether a post holds what the requester asked for, and is no talk about the work. */
export function isResult({ kind }: Post["content"]): boolean {
  return kind === "answer" || kind === "file" || kind === "chart";
}

function posted(
  draft: Draft,
  post: Post,
  { messageId, last, sentAt, createdAt }: Extract<PostEvent, { type: "posted" }>,
): void {
  const { run, now } = draft;
  post.sent.push(messageId);
  post.failures = 0;
  delete post.triedAt;
  delete post.refusal;
  // Feishu may confirm a repeated uuid without naming the message.
  if (messageId !== "") {
    run.messages[messageId] = post.sender;
    if (isResult(post.content)) (run.resultMessages ??= []).push(messageId);
  }
  run.postedAt = now;
  const task = post.content.kind === "task" ? taskOf(run, post.content.task) : undefined;
  if (task && isForeignTask(task)) task.givenAt ??= createdAt;
  const stream = run.cards?.[STREAM_CARD];
  if (stream?.messageId === messageId) stream.version = CLOSED;
  if (last || post.cutShort) finishPost(draft, post, sentAt);
}

/** Takes a post that has appeared, whole or in part, out of the outbox, and starts what was waiting for it. */
export function finishPost(draft: Draft, post: Post, sentAt: Ms): void {
  const { chat, run } = draft;
  delete chat.outbox[post.key];
  logEvent(draft, subjectOf(post), { type: "posted", sender: post.sender, content: post.content });
  headingPosted(run, post);
  questionPosted(draft, post, sentAt);
  const task = taskOf(run, subjectOf(post));
  personPostAppeared(draft, task, post);
  if (post.content.kind !== "task") return;
  task.messageId = post.sent[0];
  if (task.state === "ended") queueReport(draft, task);
  else if (isForeignTask(task)) awaitForeign(draft, task);
  else if (personOf(task)) Object.assign(task, { state: "awaited", startedAt: draft.now });
  else markReady(task);
}

function awaitForeign(draft: Draft, task: Task): void {
  const { now } = draft;
  if (task.via === "notice") return endTask(draft, task, { status: "done" });
  task.state = "awaited";
  task.startedAt = now;
  task.executor = { kind: "foreign-bot", remindAt: now + ((task.deadline ?? now) - now) / 2 };
}

function abandon(draft: Draft, post: Post, detail: Bilingual | string): void {
  delete draft.chat.outbox[post.key];
  logRule(draft, subjectOf(post), {
    zh: `${post.sender} 没能发出${CONTENT_ZH[post.content.kind]}：${inLanguage(detail, "zh")}`,
    en: `${post.sender} could not post the ${post.content.kind}: ${inLanguage(detail, "en")}`,
  });
  if (post.content.kind === "question") questionLost(draft, post.content.code);
  if (post.content.kind !== "task") return;
  const task = taskOf(draft.run, post.content.task);
  endTask(draft, task, { status: "failed", reason: { kind: "not-posted", detail } });
}
