import type { Chat, Run, RunId } from "../core/state.js";
import { kindOf, outcomeOf, RUN_KINDS, summarize, type Summary } from "../core/summary.js";
import { matches } from "./query.js";
import type { RunQuery, Store } from "./store.js";

/** What a list shows unless it is asked for more. */
export const LISTED_KINDS = RUN_KINDS.filter((kind) => kind !== "internal");

/** The unfinished runs of all chats, newest first. */
export async function liveRuns(store: Store): Promise<Run[]> {
  const runs: Run[] = [];
  for (const chat of await store.liveChats()) runs.push(...Object.values((await store.read(chat)).runs));
  return runs.toSorted((a, b) => b.createdAt - a.createdAt);
}

/** A run of this chat, live or archived. It is archived before it is removed, so this order misses none. */
export async function findRun(store: Store, chat: Chat, id: RunId): Promise<Run | undefined> {
  const run = chat.runs[id] ?? (await store.archived(id));
  return run?.place.chat === chat.id ? run : undefined;
}

/** A run of any chat, live or archived. */
export async function findAnyRun(store: Store, id: RunId): Promise<{ run: Run; live: boolean } | undefined> {
  const live = (await liveRuns(store)).find((run) => run.id === id);
  const run = live ?? (await store.archived(id));
  return run && { run, live: live !== undefined };
}

/** A page of archived runs. The first page also has the live runs, on top and beyond its `count`. */
export async function listRuns(store: Store, query: RunQuery): Promise<{ runs: Summary[]; cursor?: string }> {
  const live = (query.cursor === undefined ? await liveRuns(store) : [])
    .map(summarize)
    .filter((run) => matches(run, query));
  if (query.status === "running") return { runs: live };
  const { runs, next } = await store.runs(query);
  // A run that ends meanwhile is in both lists.
  const past = runs.filter((run) => !live.some(({ id }) => id === run.id));
  return {
    runs: [...live, ...past.map((run) => ({ ...run, outcome: outcomeOf(run), kind: kindOf(run) }))],
    cursor: next,
  };
}
