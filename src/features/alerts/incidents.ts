// When an incident opens and ends, and what the admins are to be told. Pure.
import { produce } from "immer";
import { z } from "zod";
import type { DocumentKind } from "../../store/store.js";
import { backoffMs, type Ms } from "../../support/clock.js";

/** An incident that opens this soon after the last one of its subject ended is a repeat. */
const REPEAT_MS = 3_600_000;
/** A repeat ends only after a time without failure, which doubles with each repeat. So flapping is one incident. */
const QUIET_FIRST_MS = 600_000;
const QUIET_MS_MAX = 3_600_000;

const problemSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("bot"),
    cause: z.enum(["gone", "unresponsive", "crashing", "disconnected"]),
    bot: z.string(),
    name: z.string(),
    since: z.number(),
    /** Why it is not connected. */
    detail: z.string().optional(),
  }),
  z.object({
    kind: z.literal("model"),
    cause: z.enum(["key", "balance"]),
    host: z.string(),
    /** The models that have failed with this key. */
    models: z.array(z.string()),
    since: z.number(),
    /** What the provider said. */
    detail: z.string(),
  }),
]);
export type Problem = z.infer<typeof problemSchema>;

/** `removed`: the bot, or the key with the models that failed, is no longer in the crew's settings. */
const recoverySchema = z.enum(["recovered", "removed"]);

const incidentSchema = z.object({
  problem: problemSchema,
  repeats: z.number(),
  /** The time of the observation that last changed it. */
  observedAt: z.number(),
  recovery: recoverySchema.optional(),
  endedAt: z.number().optional(),
});
type Incident = z.infer<typeof incidentSchema>;

const noticeSchema = z.object({
  subject: z.string(),
  /** `was-down` is start and end in one, from a bot that had no other to report it. */
  event: z.enum(["opened", "was-down", ...recoverySchema.options]),
  at: z.number(),
  problem: problemSchema,
});
export type Notice = z.infer<typeof noticeSchema>;

const crashesSchema = z.object({ firstAt: z.number(), lastAt: z.number(), count: z.number() });
export type Crashes = z.infer<typeof crashesSchema>;

const alertsSchema = z.object({
  /** By subject, which is a bot or a key. One that has ended stays while the next would be a repeat. */
  incidents: z.record(z.string(), incidentSchema),
  /** What some admin has yet to get, oldest first. */
  notices: z.array(noticeSchema),
  /** By subject: a bot's latest series of crashes. It is stored because a bot in a crash loop can remember nothing. */
  crashes: z.record(z.string(), crashesSchema),
});
export type Alerts = z.infer<typeof alertsSchema>;

/** Stored under `CREW_CHAT`, with the key `all`. A change and its notice are one write, whichever bot makes it. */
export const ALERTS: DocumentKind<Alerts> = {
  name: "alerts",
  schema: alertsSchema,
  empty: () => ({ incidents: {}, notices: [], crashes: {} }),
};

/** What one bot has seen. For a model call, `at` is when the call began. */
export type Observation = { subject: string; at: Ms } & (
  | { is: "failing" | "was-down"; problem: Problem }
  | { is: "recovered"; call?: { model: string; isFallback: boolean } }
  | { is: "removed" }
);

/** Gives the same object back if nothing changes. */
export function withObservations(current: Alerts, observations: readonly Observation[], now: Ms): Alerts {
  return produce(current, (alerts) => {
    for (const observation of observations) observe(alerts, observation, now);
    for (const [subject, incident] of Object.entries(alerts.incidents)) {
      const { recovery, repeats, observedAt, endedAt, problem } = incident;
      const quietMs = repeats === 0 ? 0 : backoffMs(repeats, QUIET_FIRST_MS, QUIET_MS_MAX);
      if (endedAt !== undefined) {
        if (now - endedAt > REPEAT_MS) delete alerts.incidents[subject];
      } else if (recovery && now - observedAt >= quietMs) {
        incident.endedAt = now;
        alerts.notices.push({ subject, event: recovery, at: now, problem });
      }
    }
  });
}

export function openProblems({ incidents }: Alerts): Problem[] {
  return Object.values(incidents).flatMap(({ problem, endedAt }) => (endedAt === undefined ? problem : []));
}

function observe(alerts: Alerts, observation: Observation, now: Ms): void {
  const { subject, at } = observation;
  const last = alerts.incidents[subject];
  // A slow call, or a stalled bot, brings old news. A time in the future is from a clock that was put back since.
  if (last && at < last.observedAt && last.observedAt <= now) return;
  const open = last?.endedAt === undefined ? last : undefined;
  switch (observation.is) {
    case "failing": {
      if (open) return failAgain(open, observation.problem, at);
      // A later observation may add a model to it, and immer freezes whatever it has once stored.
      const problem = structuredClone(observation.problem);
      alerts.incidents[subject] = { problem, repeats: last ? last.repeats + 1 : 0, observedAt: at };
      alerts.notices.push({ subject, event: "opened", at: now, problem });
      return;
    }
    case "was-down":
      if (!open) alerts.notices.push({ subject, event: "was-down", at: now, problem: observation.problem });
      return;
    case "recovered":
    case "removed":
      if (open && !open.recovery && (observation.is === "removed" || provesRecovery(open, observation.call)))
        Object.assign(open, { recovery: observation.is, observedAt: at });
  }
}

function failAgain(incident: Incident, problem: Problem, at: Ms): void {
  if (incident.recovery) {
    delete incident.recovery;
    incident.observedAt = at;
  }
  if (incident.problem.kind !== "model" || problem.kind !== "model") return;
  const models = [...new Set([...incident.problem.models, ...problem.models])];
  // Not changed in place: an incident that has only just opened holds an observation's problem, which may be frozen.
  if (models.length > incident.problem.models.length) incident.problem = { ...incident.problem, models };
}

/**
 * Some quotas are per model, so one model can work while another fails with the same key. Another model's success
 * therefore proves nothing if it stood in as a fallback, or if the incident has come back before.
 */
function provesRecovery(
  { problem, repeats }: Incident,
  call?: { model: string; isFallback: boolean },
): boolean {
  if (problem.kind !== "model" || call === undefined) return true;
  return problem.models.includes(call.model) || (!call.isFallback && repeats === 0);
}
