import type { Crew } from "../config/crew.js";
import type { Log } from "../support/log.js";
import { openStore } from "./lowdb/index.js";
import type { Store } from "./store.js";

/** The store that the crew's settings name. */
export function openCrewStore(
  crew: Pick<Crew, "dataDir" | "databaseUrl">,
  { log }: { log: Log },
): Promise<Store> {
  return openStore(crew.dataDir, { log });
}
