// When a bot counts as staying down, and when as back. Pure.
import type { Limits } from "../../core/limits.js";
import type { BotStatus } from "../../store/bot-status.js";
import type { Presence } from "../../store/store.js";
import type { Ms } from "../../support/clock.js";
import type { Crashes, Observation, Problem } from "./incidents.js";

const LOOP_CRASHES_MIN = 3;

type BotProblem = Extract<Problem, { kind: "bot" }>;

/** One look at a bot. */
export interface BotSighting {
  subject: string;
  status: BotStatus;
  presence: Presence | undefined;
  crashes: Crashes | undefined;
}

/** What one process remembers of a bot. A process starts with none, which gives a restarted crew time to come up. */
export interface BotHistory {
  downSince?: Ms;
  upSince?: Ms;
}

/** How long a bot has to stay connected to count as back. A shorter time does not interrupt its being down. */
export function settleMsOf({ alertAfterSeconds }: Limits): number {
  return (alertAfterSeconds * 1000) / 3;
}

/** `observerStartedAt` is the start of the process that looks. There is no observation while it is too early to say. */
export function judgeBot(
  sighting: BotSighting,
  history: BotHistory,
  { now, observerStartedAt, limits }: { now: Ms; observerStartedAt: Ms; limits: Limits },
): { history: BotHistory; observation?: Observation } {
  const { subject, presence } = sighting;
  // Someone stopped it on purpose. If the crew has been started since, it should have come back.
  if (presence?.link.state === "stopped" && presence.at >= observerStartedAt) return { history: {} };

  const { downSince = now, upSince = now } = history;
  const problem = problemOf(sighting, downSince, now, limits);
  if (problem === undefined) {
    if (now - upSince < settleMsOf(limits)) return { history: { ...history, upSince } };
    return { history: { upSince }, observation: { subject, at: now, is: "recovered" } };
  }
  const hasLasted = problem.cause === "crashing" || now - downSince >= limits.alertAfterSeconds * 1000;
  return {
    history: { downSince },
    observation: hasLasted ? { subject, at: now, is: "failing", problem } : undefined,
  };
}

function problemOf(
  { status, presence, crashes }: BotSighting,
  downSince: Ms,
  now: Ms,
  limits: Limits,
): BotProblem | undefined {
  const { id, name, process, link } = status;
  const bot = { kind: "bot", bot: id, name } as const;
  if (crashes && isLooping(crashes, now, limits))
    return { ...bot, cause: "crashing", since: crashes.firstAt };
  const since = Math.min(downSince, presence?.at ?? now);
  if (process === "unresponsive") return { ...bot, cause: "unresponsive", since };
  // A bot that Feishu refuses exits, and leaves the reason behind.
  if (process === "stopped" && link?.state !== "failed") return { ...bot, cause: "gone", since };
  return link?.state === "connected"
    ? undefined
    : { ...bot, cause: "disconnected", since, detail: link?.detail };
}

function isLooping({ firstAt, lastAt, count }: Crashes, now: Ms, limits: Limits): boolean {
  const alertMs = limits.alertAfterSeconds * 1000;
  return count >= LOOP_CRASHES_MIN && lastAt - firstAt >= alertMs && Math.abs(now - lastAt) < alertMs;
}

/** The series of crashes, with a restart after one at `at`. A long enough time without any begins a new series. */
export function withCrash(crashes: Crashes | undefined, at: Ms, limits: Limits): Crashes {
  if (crashes === undefined || Math.abs(at - crashes.lastAt) >= limits.alertAfterSeconds * 1000)
    return { firstAt: at, lastAt: at, count: 1 };
  return at === crashes.lastAt ? crashes : { ...crashes, lastAt: at, count: crashes.count + 1 };
}
