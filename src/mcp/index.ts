import type { Crew } from "../config/crew.js";
import type { Clock } from "../support/clock.js";
import type { Log } from "../support/log.js";

export interface McpServers {
  close(): Promise<void>;
}

/** Opening loads and starts nothing. */
export function openMcp(_parts: { crew: Crew; log: Log; clock: Clock }): McpServers {
  return { close: async () => {} };
}
