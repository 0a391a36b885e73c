import type { BotId } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import { inLanguage } from "../support/language.js";
import { type Draft, logRule, withdrawPosts } from "./draft.js";
import type { Request } from "./events.js";
import { distance, locationOf } from "./location.js";
import { postsOf } from "./outbox.js";
import { involvesPeople, waitsOnlyForPeople } from "./people.js";
import { finishPost } from "./posts.js";
import type { Reason } from "./report.js";
import { type Chat, isAnsweredAtOnce, isInProgress, type Post, ROOT, type Run, taskOf } from "./state.js";
import { endTask } from "./tasks.js";

const STOPS_KEPT = 20;
const STOPPED_WHILE_POSTING = {
  zh: "发送途中被停止，其余内容不再发出",
  en: "stopped while it was posting, so the rest was dropped",
};

/** Ends a run's work, and drops what it has not posted yet. False if there is nothing to stop. */
export function stop(draft: Draft, reason: Reason): boolean {
  const { chat, run } = draft;
  const root = taskOf(run, ROOT);
  const hadEnded = root.state === "ended";
  if (hadEnded && !isStoppable(chat, run)) return false;
  // A run that has ended may still have notices. Those that are posted go on.
  for (const task of Object.values(run.tasks).toReversed())
    if (task.id !== ROOT && (!hadEnded || task.state === "posting"))
      endTask(draft, task, { status: "cancelled", reason });
  for (const post of postsOf(chat, run.id)) cutPost(draft, post, hadEnded);
  if (hadEnded) logRule(draft, ROOT, STOPPED_WHILE_POSTING);
  // The root task ends last, so that the answer is posted after the reports.
  endTask(draft, root, { status: "cancelled", reason });
  return true;
}

/** Whether a stop came after the request had ended, and dropped the rest of its posts. */
export function wasStoppedWhilePosting(run: Run): boolean {
  return run.log.some(
    (event) => event.type === "note" && inLanguage(event.text, "en") === STOPPED_WHILE_POSTING.en,
  );
}

/**
 * Whether the run is in progress, or has only posts left. What a stop has posted is spared, so that a second stop
 * does not drop the confirmation of the first. So are the report that a foreign bot is waiting for, and what code says
 * unasked, such as a greeting or a warning of lost data.
 */
export function isStoppable(chat: Chat, run: Run): boolean {
  if (isInProgress(run)) return true;
  const { state, report } = taskOf(run, ROOT);
  if (state !== "ended" || report?.status === "cancelled") return false;
  if (isAnsweredAtOnce(run)) return false;
  if (run.stoppedRuns !== undefined || run.origin.kind === "foreign-bot") return false;
  return postsOf(chat, run.id).some((post) => !post.cutShort);
}

/** Drops the rest of a post. A message that is on its way, or that a bot must get, still goes out as its last. */
function cutPost(draft: Draft, post: Post, hadEnded: boolean): void {
  const { kind } = post.content;
  const isTried = post.triedAt !== undefined;
  const isOnItsWay = isTried && (post.notBefore ?? 0) <= draft.now;
  const isForPeople = ["answer", "file", "chart", "remark", "down"].includes(kind);
  const isSpareReport = kind === "report" && hadEnded && !isTried;
  if (!isOnItsWay && post.sent.length > 0) finishPost(draft, post, draft.now);
  else if (!isOnItsWay && (isForPeople || isSpareReport)) delete draft.chat.outbox[post.key];
  else post.cutShort = true;
}

/** The runs that a stop means: the nearest of the sender's own, and for an admin with none, anyone's. */
export function stopTargets(
  chat: Chat,
  request: Request,
  { all, ofOthers }: NonNullable<Request["stops"]>,
): Run[] {
  const { requester } = request;
  // A stop that comes late must not end what was asked after it.
  const live = Object.values(chat.runs).filter(
    (run) => isStoppable(chat, run) && (run.sentAt ?? 0) <= request.sentAt,
  );
  const isOwn = (run: Run): boolean => run.requester.unionId === requester.unionId;
  const allowed = live.filter((run) => ofOthers || isOwn(run));
  if (all) return allowed;

  const atDistance = (wanted: number, runs: Run[]): Run[] =>
    runs.filter((run) => distance(locationOf(run), request) === wanted);
  if (atDistance(0, live).length > 0) return atDistance(0, allowed);
  const inReach = allowed.filter((run) => distance(locationOf(run), request) !== undefined);
  const own = inReach.filter(isOwn);
  const meant = withoutLongWaits(own.length > 0 ? own : inReach, request);
  return [atDistance(1, meant), atDistance(2, meant)].find((runs) => runs.length > 0) ?? [];
}

/**
 * A run with people's tasks may be days old, and a bare stop is then about something else. So it counts only as the
 * latest of these runs, and only while bots work on it or if the stop is in its own thread.
 */
function withoutLongWaits(runs: Run[], { follows }: Request): Run[] {
  const working = runs.filter((run) => !waitsOnlyForPeople(run) || run.id === follows);
  return working.filter((run) => !involvesPeople(run) || run === working.at(-1));
}

/** Keeps a stop for as long as a request that was sent before it could still arrive and be run. */
export function keepStop({ chat, now, limits }: Draft, request: Request, foundRuns: boolean): void {
  const { stops, requester, sentAt, place, threadRoot, follows } = request;
  const quotesRun = follows !== undefined && threadRoot === undefined;
  if (stops === undefined || (quotesRun && !stops.all)) return;
  const by = { unionId: requester.unionId, name: requester.name };
  const recent = (chat.stops ?? []).filter((each) => now - each.sentAt <= limits.lateRequestSeconds * 1000);
  const { all, ofOthers } = stops;
  const kept = { by, sentAt, thread: place.thread, threadRoot, all, ofOthers, foundRuns };
  chat.stops = [...recent, kept].slice(-STOPS_KEPT);
}

/** Ends a new run if a stop that was sent after its request, and meant it, has been delivered first. */
export function applyKeptStops(draft: Draft): void {
  const { chat, run } = draft;
  if (!isInProgress(run)) return;
  const found = chat.stops?.find(({ by, sentAt, thread, threadRoot, all, ofOthers, foundRuns }) => {
    const isOwn = by.unionId === run.requester.unionId;
    if (sentAt <= (run.sentAt ?? Infinity) || !(isOwn || ofOthers)) return false;
    const away = distance(locationOf(run), { place: { thread }, threadRoot });
    return all || (isOwn && away === 1) || (!foundRuns && away !== undefined);
  });
  if (found) stop(draft, { kind: "stopped", by: found.by.name });
}

/** Ends the work of a bot that was taken out of the group at that time. */
export function removeBot(draft: Draft, bot: BotId, at: Ms): void {
  const { run } = draft;
  if (run.owner === bot && run.createdAt <= at && taskOf(run, ROOT).state !== "ended")
    stop(draft, { kind: "removed" });
  for (const task of Object.values(run.tasks)) {
    if (task.host === bot && task.createdAt <= at && run.owner !== bot)
      endTask(draft, task, { status: "failed", reason: { kind: "removed" } });
  }
  if (run.createdAt > at) return;
  withdrawPosts(draft, (post) => post.sender === bot);
  if (run.owner === bot) delete run.cards;
}
