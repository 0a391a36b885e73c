import type { Chat, ChatId, Run, RunId } from "../core/state.js";
import { kindOf, outcomeOf, RUN_KINDS, summarize, type Summary } from "../core/summary.js";
import { matches, textsOfRun } from "./query.js";
import { DatabaseError, type RunQuery, type Store } from "./store.js";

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

export interface RunListing {
  runs: Summary[];
  /** Absent on the last page. */
  cursor?: string;
  /** The chats whose live runs are missing, since they cannot be read. Absent if there are none. */
  unreadable?: ChatId[];
}

/** A page of archived runs. The first page also has the live runs, on top and beyond its `count`. */
export async function listRuns(store: Store, query: RunQuery): Promise<RunListing> {
  const live: RunListing = query.cursor === undefined ? await listLiveRuns(store, query) : { runs: [] };
  if (query.status === "running") return live;
  const { runs, next } = await store.runs(query);
  const past = runs
    .filter((run) => !live.runs.some(({ id }) => id === run.id)) // A run that ends meanwhile is in both lists.
    .map((run) => ({ ...run, outcome: outcomeOf(run), kind: kindOf(run) }));
  return { ...live, runs: [...live.runs, ...past], cursor: next };
}

async function listLiveRuns(store: Store, query: RunQuery): Promise<RunListing> {
  const runs: Summary[] = [];
  const unreadable: ChatId[] = [];
  for (const chat of await store.liveChats()) {
    try {
      for (const run of Object.values((await store.read(chat)).runs)) {
        const summary = summarize(run);
        const texts = query.text
          ? await textsOfRun(summary, run, (key) => store.get(run.id, key))
          : undefined;
        if (matches(summary, query, texts)) runs.push(summary);
      }
    } catch (error) {
      if (error instanceof DatabaseError) throw error;
      unreadable.push(chat);
    }
  }
  return {
    runs: runs.sort((a, b) => b.createdAt - a.createdAt),
    ...(unreadable.length > 0 && { unreadable }),
  };
}
