import type { Crew, Project } from "../../config/crew.js";
import type { Remote } from "../../config/repo.js";
import type { ChatId } from "../../run/state.js";
import type { Clock } from "../../support/clock.js";
import type { Log } from "../../support/log.js";
import type { Mask } from "../../support/secrets.js";

/** One call's work on a chat's project. */
export interface Job {
  crew: Crew;
  chat: ChatId;
  folder: string;
  project: Project;
  remote: Remote;
  clock: Clock;
  log: Log;
  mask: Mask;
  signal: AbortSignal;
}
