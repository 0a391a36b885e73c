import { existsSync } from "node:fs";
import { pino } from "pino";
import type { Crew } from "../config/crew.js";
import type { Run } from "../run/state.js";
import { openStore } from "../store/lowdb/index.js";
import type { Store } from "../store/store.js";
import { openLog } from "../support/log.js";

/** The crew's store for a command. Its warnings go to stderr, since stdout may be JSON. */
export function storeOf(crew: Crew): Promise<Store> {
  const log = openLog("warn", crew.secrets, pino.destination({ dest: 2, sync: true }));
  return openStore(crew.dataDir, { log });
}

/** Undefined for a crew that has never run: looking at it must not make its data folder. */
export async function reading<T>(crew: Crew, read: (store: Store) => Promise<T>): Promise<T | undefined> {
  if (!existsSync(crew.dataDir)) return undefined;
  const store = await storeOf(crew);
  try {
    return await read(store);
  } finally {
    await store.close();
  }
}

/** Newest first. */
export async function liveRuns(store: Store): Promise<Run[]> {
  const runs: Run[] = [];
  for (const chat of await store.liveChats()) runs.push(...Object.values((await store.read(chat)).runs));
  return runs.toSorted((a, b) => b.createdAt - a.createdAt);
}
