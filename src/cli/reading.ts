import { existsSync } from "node:fs";
import { pino } from "pino";
import type { Crew } from "../config/crew.js";
import { openCrewStore } from "../store/index.js";
import type { CrewStore } from "../store/store.js";
import { type Log, openLog } from "../support/log.js";

/** A command's warnings go to stderr, since stdout may be JSON. */
export function commandLog(crew: Crew): Log {
  return openLog("warn", crew.secrets, pino.destination({ dest: 2, sync: true }));
}

export function storeOf(crew: Crew): Promise<CrewStore> {
  return openCrewStore(crew, { log: commandLog(crew) });
}

/** Where the crew's data is, for a message. */
export function storeName(crew: Crew): string {
  return crew.databaseUrl === undefined ? crew.dataDir : "the database";
}

/** Undefined for a crew that has never run: looking at it must not make its data folder. */
export async function reading<T>(crew: Crew, read: (store: CrewStore) => Promise<T>): Promise<T | undefined> {
  if (crew.databaseUrl === undefined && !existsSync(crew.dataDir)) return undefined;
  const store = await storeOf(crew);
  try {
    return await read(store);
  } finally {
    await store.close();
  }
}
