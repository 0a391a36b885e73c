import type { BotId } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import { diffOf, entriesOf } from "../support/diff.js";
import { memoized } from "../support/memo.js";
import { awaitsPost, type Redraw, staleCardsOf } from "./cards.js";
import { awaitsHeading } from "./heading.js";
import { allPostsOf, postsOf } from "./outbox.js";
import { awaitedPeople, personDeadlineOf, waitsOnlyForPeople } from "./people.js";
import { cardsExpireAt, pausedUntil, postDeadlineOf } from "./posts.js";
import { openQuestions } from "./questions.js";
import { type Chat, type Post, ROOT, type Run, type RunId, type Task, taskOf } from "./state.js";

/** How long an idle run waits for another bot: to send an earlier post, or, as the owner, to archive it. */
export const GRACE_MS = 3000;

/** What a bot has to do in a chat. It is all derived from the state, so it is the same after a crash. */
export interface Due {
  /** Its ready and running tasks. A running one that this process is not working on was interrupted by a crash. */
  work: { run: Run; task: Task }[];
  posts: Post[];
  redraws: Redraw[];
  /** Runs to archive. The owner does that at once, and any other bot if the owner has not. */
  finished: Run[];
  /** A deadline has passed. Any bot applies those. */
  tick: boolean;
  /** When something next becomes due by time alone. */
  nextAt: Ms | undefined;
}

/** What follows from a run alone. An event changes few runs, so the others are not looked through again. */
const statusOf = memoized((run: Run): { work: Due["work"]; deadline: Ms | undefined; hasEnded: boolean } => {
  const tasks = Object.values(run.tasks);
  const deadlines = [
    ...tasks.flatMap(({ deadline, executor }) => [
      deadline,
      executor.kind === "foreign-bot" ? executor.remindAt : undefined,
    ]),
    ...awaitedPeople(run).flatMap(({ person }) => [person.reminder?.at, personDeadlineOf(person)]),
    ...openQuestions(run).map(({ question }) => question.deadline),
    cardsExpireAt(run),
  ].filter((at) => at !== undefined);
  return {
    work: tasks.filter(isActive).map((task) => Object.freeze({ run, task })),
    deadline: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
    hasEnded: tasks.every((task) => task.state === "ended"),
  };
});

export function due(chat: Chat, bot: BotId, now: Ms): Due {
  const all: Due = { work: [], posts: [], redraws: [], finished: [], tick: false, nextAt: undefined };
  /** A time that is still to come counts towards `nextAt`. */
  const hasCome = (at: Ms | undefined): boolean => {
    if (at !== undefined && at > now) all.nextAt = Math.min(all.nextAt ?? at, at);
    return at !== undefined && at <= now;
  };
  const deadline = (at: Ms | undefined): void => {
    if (hasCome(at)) all.tick = true;
  };

  for (const run of entriesOf(chat.runs).values) {
    const status = statusOf(run);
    for (const work of status.work) if (work.task.host === bot) all.work.push(work);
    deadline(status.deadline);
    for (const redraw of run.owner === bot ? staleCardsOf(run) : [])
      if (!awaitsPost(chat, redraw) && hasCome(redraw.at)) all.redraws.push(redraw);
    if (isFinished(chat, run) && (run.owner === bot || hasCome(lastActivityOf(run) + GRACE_MS)))
      all.finished.push(run);
  }
  for (const post of allPostsOf(chat)) {
    deadline(postDeadlineOf(post));
    if (post.sender === bot && !awaitsHeading(chat, post) && hasCome(dueAt(chat, post, now)))
      all.posts.push(post);
  }
  return all;
}

function lastActivityOf(run: Run): Ms {
  return Math.max(taskOf(run, ROOT).endedAt ?? 0, run.postedAt ?? 0);
}

function isActive(task: Task): boolean {
  return task.state === "ready" || task.state === "running";
}

function isHeldBack(chat: Chat, post: Post): boolean {
  return post.after.some((key) => key in chat.outbox);
}

function dueAt(chat: Chat, post: Post, now: Ms): Ms {
  const lastActivity = Math.max(post.createdAt, chat.runs[post.run]?.postedAt ?? 0);
  const waiting = post.sent.length === 0 && isHeldBack(chat, post);
  return Math.max(pausedUntil(post, now), waiting ? lastActivity + GRACE_MS : 0);
}

export function isFinished(chat: Chat, run: Run): boolean {
  return statusOf(run).hasEnded && postsOf(chat, run.id).length === 0 && staleCardsOf(run).length === 0;
}

/** Whether some bot has work in the chat. If not, its runs wait for people, and only a change or a due time brings any. */
export function isBusy(chat: Chat): boolean {
  return (
    allPostsOf(chat).length > 0 ||
    Object.values(chat.runs).some((run) => !waitsOnlyForPeople(run) || staleCardsOf(run).length > 0)
  );
}

/** The bots that a change gives something new to do, or to stop doing. */
export function botsToWake(before: Chat, after: Chat): BotId[] {
  const runs = new Set([
    ...changedValues(before.runs, after.runs).map(({ id }) => id),
    ...changedValues(before.outbox, after.outbox).map(({ run }) => run),
  ]);
  const [old, current] = [pendingWork(before, runs), pendingWork(after, runs)];
  const changed = [...old, ...current].filter(([key]) => old.has(key) !== current.has(key));
  return [...new Set(changed.map(([, bot]) => bot))];
}

function pendingWork(chat: Chat, runs: Iterable<RunId>): Map<string, BotId> {
  const all = new Map<string, BotId>();
  for (const id of runs) {
    for (const post of postsOf(chat, id)) all.set(`${post.key} ${isHeldBack(chat, post)}`, post.sender);
    const run = chat.runs[id];
    if (run === undefined) continue;
    for (const { task } of statusOf(run).work) all.set(`${id}/${task.id}`, task.host);
    for (const { card, version } of staleCardsOf(run)) all.set(`${id}/${card} ${version}`, run.owner);
    if (isFinished(chat, run)) all.set(id, run.owner);
  }
  return all;
}

/** The old value of each key that was removed, and the new one of each that was set. */
function changedValues<T>(old: Record<string, T>, next: Record<string, T>): T[] {
  return diffOf(old, next).changed.flatMap((key) => next[key] ?? old[key] ?? []);
}

/** Whether the run is waiting for `bot`, and `seenBy` is the one to tell the requester that it is down. */
export function shouldReportDown(run: Run, bot: BotId, seenBy: BotId): boolean {
  if (bot === seenBy || run.origin.kind === "foreign-bot" || run.toldDown.includes(bot)) return false;
  const tasks = Object.values(run.tasks).filter((task) => task.via !== "notice");
  // A worker reports a missing owner only if it has a task in the run, which proves that it is in the chat.
  const isReporter =
    seenBy === run.owner || (bot === run.owner && tasks.some((task) => task.host === seenBy));
  return (
    isReporter && tasks.some((task) => task.host === bot && (isActive(task) || task.state === "waiting"))
  );
}
