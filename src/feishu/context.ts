import type { App } from "../config/crew.js";
import type { Clock } from "../support/clock.js";
import type { Log } from "../support/log.js";
import type { Timing } from "./timing.js";

/** What every part of one app's client is given. */
export interface Context {
  domain: string;
  app: App;
  log: Log;
  clock: Clock;
  timing: Timing;
}
