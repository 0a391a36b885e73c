import { z } from "zod";
import { type Bilingual, inLanguage } from "../support/language.js";
import { bilingualSchema, type Text, textSchema } from "./report.js";
import { contentSchema } from "./schemas/post.js";
import { answerSchema, askSchema } from "./schemas/question.js";

const kindSchema = z.enum(["task", "message", "tool", "rule"]);
const eventSchema = z.object({ at: z.number(), task: z.string() });

/** An entry of a run's log. An event has a type of its own only if code reads it; the rest are notes. */
export const runEventSchema = z.discriminatedUnion("type", [
  eventSchema.extend({ type: z.literal("started"), cause: z.enum(["first", "resumed", "crash"]) }),
  eventSchema.extend({ type: z.literal("unblocked") }),
  eventSchema.extend({ type: z.literal("released") }),
  eventSchema.extend({ type: z.literal("waiting"), tasks: z.array(z.string()) }),
  eventSchema.extend({ type: z.literal("asked"), who: askSchema.shape.who, code: z.string() }),
  eventSchema.extend({ type: z.literal("answered"), code: z.string(), answer: answerSchema }),
  /** Holds the content, because the outbox drops a post once it is sent. */
  eventSchema.extend({ type: z.literal("posted"), sender: z.string(), content: contentSchema }),
  /** Tags in a reply that were posted as plain names. `names` is a list for display. */
  eventSchema.extend({ type: z.literal("tags-ignored"), names: z.string() }),
  /** Only displayed. `said` is the requester's message, if one caused it. */
  eventSchema.extend({
    type: z.literal("note"),
    kind: kindSchema,
    text: bilingualSchema,
    said: textSchema.optional(),
  }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

/** An event without its time and task. */
export type EventDetails<E = RunEvent> = E extends RunEvent ? Omit<E, "at" | "task"> : never;

/** An event in words, as `runs <id>` and the console show it. */
export interface LogLine {
  at: number;
  task: string;
  kind: z.infer<typeof kindSchema>;
  text: string;
}

/** A line that is only displayed. The console shows a rule's line in the browser's language, and the log in English. */
export type LogNote =
  | { kind: "rule"; text: Bilingual }
  | { kind: Exclude<LogLine["kind"], "rule">; text: string };

const STARTS = { first: "started", resumed: "resumed", crash: "resumed after a crash" };

export function logLineOf(event: RunEvent): LogLine {
  const line = (kind: LogLine["kind"], text: string): LogLine => ({
    at: event.at,
    task: event.task,
    kind,
    text,
  });
  switch (event.type) {
    case "started":
      return line("task", STARTS[event.cause]);
    case "unblocked":
      return line("task", "its dependencies are done");
    case "released":
      return line("task", "put back, since its bot is shutting down");
    case "waiting":
      return line("task", `waits for ${event.tasks.join(", ")}`);
    case "asked":
      return line("task", `waits for the ${event.who} (${event.code})`);
    case "answered": {
      const { code, answer } = event;
      return line("message", `${code}: ${answer.kind}${"by" in answer ? ` by ${answer.by}` : ""}`);
    }
    case "posted":
      return line("message", `${event.sender} posted the ${event.content.kind}`);
    case "tags-ignored":
      return line("rule", `tags became names: ${event.names}`);
    case "note":
      return line(event.kind, inLanguage(event.text, "en"));
  }
}

/** The requester's message that an event records, if any. */
export function requesterTextOf(event: RunEvent): Text | undefined {
  if (event.type === "answered" && event.answer.kind === "text") return event.answer.text;
  return event.type === "note" ? event.said : undefined;
}
