import type { Bot, Crew } from "../config/crew.js";
import type { Ms } from "../support/clock.js";
import { inLanguage, type Language } from "../support/language.js";
import type { Presence } from "./store.js";

type LinkStatus = Omit<Presence["link"], "detail"> & { detail?: string };

export interface BotStatus extends Partial<
  Pick<Presence, "pid" | "host" | "startedAt" | "turns" | "queued">
> {
  id: string;
  name: string;
  link?: LinkStatus;
  process: "running" | "unresponsive" | "stopped" | "subagent";
}

/** A bot's status, from whether a process holds its lock and from its last heartbeat. */
export function statusOf(
  crew: Crew,
  { id, name, app }: Bot,
  { occupied, presence, now }: { occupied: boolean; presence?: Presence; now: Ms },
  language: Language = "en",
): BotStatus {
  if (!occupied) {
    if (app === undefined) return { id, name, process: "subagent" };
    // A killed process leaves "connected" behind, so only a failed link is still worth showing.
    const link = presence?.link.state === "failed" ? linkIn(presence.link, language) : undefined;
    return { id, name, process: "stopped", link: link ?? { state: "stopped" } };
  }
  if (presence === undefined) return { id, name, process: "running", link: { state: "connecting" } };
  const { pid, startedAt, at, link, turns, queued } = presence;
  const host = crew.databaseUrl === undefined ? undefined : presence.host;
  const silent = now - at > crew.limits.downAfterSeconds * 1000;
  return {
    id,
    name,
    process: silent ? "unresponsive" : "running",
    pid,
    host,
    startedAt,
    link: linkIn(link, language),
    turns,
    queued,
  };
}

export function linkIn({ detail, ...link }: Presence["link"], language: Language): LinkStatus {
  return detail === undefined ? link : { ...link, detail: inLanguage(detail, language) };
}
