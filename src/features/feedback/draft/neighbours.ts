import { ROOT, type Run, type RunId, taskOf } from "../../../core/state.js";
import { kindOf, summarize, type Summary } from "../../../core/summary.js";
import type { Store } from "../../../store/store.js";

/** After a longer pause, a request is taken for the start of a new subject. */
const PAUSE_MS_MAX = 30 * 60_000;
const EARLIER_MAX = 5;
const PAGE_RUNS = 200;
const PAGES_MAX = 50;

/** The run and those that it retries, oldest first. */
export async function triesOf(run: Run, store: Store): Promise<Run[]> {
  const retried = await recordOf(run.retries, store);
  return [...(retried ? await triesOf(retried, store) : []), run];
}

/** The requests that led up to a run, oldest first, and the one that its requester made soon after it. */
export async function neighboursOf(run: Run, store: Store): Promise<{ earlier: Run[]; next?: Run }> {
  if (run.origin.kind !== "person") return { earlier: [] };
  const around = await conversationAround(run, store);
  const earlier: Run[] = [];
  let startedAt = run.createdAt;
  for (const summary of around.filter(({ createdAt }) => createdAt < run.createdAt).toReversed()) {
    const { endedAt = startedAt } = summary;
    if (earlier.length === EARLIER_MAX || startedAt - endedAt > PAUSE_MS_MAX) break;
    const other = await recordOf(summary.id, store);
    if (other && clearsConversation(other)) break;
    if (!other || !isTypedRequest(other)) continue;
    earlier.unshift(other);
    startedAt = other.createdAt;
  }
  // A run that the request quotes belongs to it, however old it is.
  const followed = await recordOf(run.follows, store);
  if (followed && kindOf(summarize(followed)) !== "command" && !earlier.some(({ id }) => id === followed.id))
    earlier.unshift(followed);

  const { endedAt = Infinity } = taskOf(run, ROOT);
  const isSoonAfter = ({ createdAt }: Summary): boolean =>
    createdAt > endedAt && createdAt - endedAt <= PAUSE_MS_MAX;
  const after = around.find((other) => isSoonAfter(other) && other.requester === run.requester.name);
  const next = await recordOf(after?.id, store);
  return { earlier, next: next && isTypedRequest(next) ? next : undefined };
}

/** The archived runs of the same chat or thread, oldest first, from a while before this one. */
async function conversationAround({ place, createdAt }: Run, store: Store): Promise<Summary[]> {
  const found: Summary[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < PAGES_MAX; pages++) {
    const { runs, next } = await store.runs({ chat: place.chat, cursor, count: PAGE_RUNS });
    found.push(...runs.filter((other) => other.place.thread === place.thread));
    cursor = next;
    const oldest = runs.at(-1)?.endedAt ?? Infinity;
    if (cursor === undefined || oldest < createdAt - EARLIER_MAX * PAUSE_MS_MAX) break;
  }
  return found.toSorted((a, b) => a.createdAt - b.createdAt);
}

/** A damaged or erased record only leaves a gap in the draft. */
async function recordOf(id: RunId | undefined, store: Store): Promise<Run | undefined> {
  const run = id === undefined ? undefined : await store.archived(id).catch(() => undefined);
  return run?.erased ? undefined : run;
}

function clearsConversation(run: Run): boolean {
  const { executor } = taskOf(run, ROOT);
  return executor.kind === "command" && executor.name === "new";
}

function isTypedRequest(run: Run): boolean {
  const { executor, report } = taskOf(run, ROOT);
  const isRecalled = report?.reason?.kind === "recalled";
  return run.origin.kind === "person" && executor.kind === "bot" && run.retries === undefined && !isRecalled;
}
