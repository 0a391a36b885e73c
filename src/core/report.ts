import { z } from "zod";

/** A short text is held in the chat's document. A long one is stored separately, and referred to by its key. */
export const textSchema = z.union([z.string(), z.object({ key: z.string() })]);
export type Text = z.infer<typeof textSchema>;

/** What code says, in both languages. A plain string was stored by an earlier version. */
export const bilingualSchema = z.union([z.object({ zh: z.string(), en: z.string() }), z.string()]);

const MODEL_FAULTS = [
  "rate", // a temporary 429
  "server", // 5xx, no connection, a cut stream, an error inside a 200
  "stalled", // nothing for limits.modelIdleSeconds
  "key", // wrong or missing key
  "balance",
  "filter",
  "overflow", // the context is too long
  "request", // any other refusal: unknown model, bad parameter
  "empty",
  "length", // cut at the output limit, again and again
  "oversized", // a reply past our own size limit
  "repeating", // the same call, again and again
  "markup", // tool calls as text that cannot be read, again and again
  "looping", // replies that repeat themselves without end
] as const;
export type ModelFault = (typeof MODEL_FAULTS)[number];

const limitSchema = z.object({
  kind: z.literal("limit"),
  setting: z.enum([
    "taskTimeoutSeconds",
    "stepsPerTurn",
    "tasksPerRun",
    "tokensPerRun",
    "dependencyDepth",
    "requestsPerMinute",
    "queuedTasks",
    "lateRequestSeconds",
  ]),
  value: z.number(),
});
export type LimitHit = z.infer<typeof limitSchema>;

/** Something that limited a run without ending a task. The final answer states it. */
export const noteSchema = z.discriminatedUnion("kind", [
  limitSchema,
  z.object({ kind: z.literal("scope"), scope: z.string() }),
  /**
   * A text from a tool or a runner, in the crew's language. One with a `basis` only says what the answer rests on:
   * it replaces an earlier note with the same key, and is no reason to answer.
   */
  z.object({ kind: z.literal("other"), detail: z.string(), basis: z.string().optional() }),
  /** A command needed approval, and nobody can give it. `asker` is a union_id. */
  z.object({ kind: z.literal("no-admins"), asker: z.string() }),
]);
export type Note = z.infer<typeof noteSchema>;

/** What a task may say of itself with `deliver`. The first two count as done. */
export const DELIVERY_STATUSES = [
  "done",
  "done_with_concerns",
  "needs_context",
  "blocked",
  "failed",
] as const;

/** Why a task did not end as done. `reasonText` in runtime/wording puts it into words. */
const reasonSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("model"), fault: z.enum(MODEL_FAULTS), detail: bilingualSchema }),
  limitSchema,
  z.object({ kind: z.literal("dependency"), title: z.string() }),
  z.object({ kind: z.literal("stopped"), by: z.string() }),
  /** `withdrawn`: the requester changed the plan. `removed`: its bot is no longer in the group. */
  z.object({
    kind: z.enum(["parent-ended", "recalled", "withdrawn", "removed", "out-of-reach", "too-many"]),
  }),
  z.object({ kind: z.literal("not-posted"), detail: bilingualSchema }),
  z.object({ kind: z.literal("crashed"), times: z.number() }),
  z.object({ kind: z.literal("unreadable"), type: z.string() }),
  /** `delivered`: the task reported its own failure. `bad-delivery`: a stage's task never gave a valid result. */
  z.object({ kind: z.literal("delivered"), status: z.enum(["needs_context", "blocked", "failed"]) }),
  z.object({ kind: z.literal("bad-delivery") }),
  /** A plain report that is not done. `admitted`: it opens by saying so. `rejected`: its owner has said so. */
  z.object({ kind: z.enum(["admitted", "rejected"]) }),
  /** Of a person's task. `skipped`: the requester goes on without it, so the tasks that need it still run. */
  z.object({ kind: z.enum(["declined", "unanswered", "skipped"]) }),
  z.object({ kind: z.literal("busy"), change: z.string() }),
  /** A text from a runner, in the crew's language. */
  z.object({ kind: z.literal("other"), detail: z.string() }),
  z.object({ kind: z.literal("internal"), detail: bilingualSchema }),
]);
export type Reason = z.infer<typeof reasonSchema>;

export const statusSchema = z.enum(["done", "failed", "timed-out", "cancelled"]);
export type Status = z.infer<typeof statusSchema>;

/** How a task ended. One that is not done has a reason, unless code wrote its text, and may have the text it had so far. */
export const reportSchema = z.object({
  status: statusSchema,
  text: textSchema.optional(),
  reason: reasonSchema.optional(),
  /** For a stage's task: its structured result, as JSON. */
  delivery: textSchema.optional(),
  /** For a person's task: the files that came with the report, as marked text. */
  attached: textSchema.optional(),
});
export type Report = z.infer<typeof reportSchema>;

export function basisOf(note: Note): string | undefined {
  return note.kind === "other" ? note.basis : undefined;
}
