import { z } from "zod";
import { bilingualSchema, textSchema } from "../report.js";
import { FOLLOW_UPS } from "./person.js";
import { askSchema } from "./question.js";

/** A file that the app of a task's host has uploaded. */
const uploadSchema = z.object({ kind: z.enum(["image", "file"]), key: z.string(), name: z.string() });
export type Upload = z.infer<typeof uploadSchema>;

/**
 * `chart` is the JSON of a Chart, for a card. `table` has the same figures in Markdown, and is posted where there is no
 * `chart`, or Feishu refuses the card.
 */
const chartPostSchema = z.object({
  kind: z.literal("chart"),
  title: z.string(),
  chart: textSchema.optional(),
  table: textSchema,
});

/** What a task posts for people, beside its words. */
export type Product = Upload | z.infer<typeof chartPostSchema>;

export const contentSchema = z.discriminatedUnion("kind", [
  /** Gives a task or a notice to its assignee. */
  z.object({ kind: z.literal("task"), task: z.string() }),
  z.object({ kind: z.literal("report"), task: z.string() }),
  z.object({ kind: z.literal("answer") }),
  /** What the owner wrote before the first tag of a reply. */
  z.object({ kind: z.literal("remark"), text: textSchema }),
  z.object({ kind: z.literal("file"), upload: uploadSchema }),
  chartPostSchema,
  /** A notice to a foreign bot or a person about their task. */
  z.object({ kind: z.enum(["reminder", "call-off"]), task: z.string() }),
  /** More about a person's task. `text` is someone's own words, and `decision` the choice that it asks for. */
  z.object({
    kind: z.literal("follow-up"),
    task: z.string(),
    about: z.enum(FOLLOW_UPS),
    text: textSchema.optional(),
    decision: z.number().optional(),
  }),
  z.object({ kind: z.literal("down"), bot: z.string() }),
  /** With `to`, a union_id, it goes to that admin's direct chat. */
  askSchema.extend({ kind: z.literal("question"), task: z.string(), to: z.string().optional() }),
  /** Tells a direct chat that the admins have been asked elsewhere. */
  z.object({ kind: z.literal("asked-admins"), task: z.string() }),
]);
export type Content = z.infer<typeof contentSchema>;

export const postSchema = z.object({
  /** Never reused, since the uuid of each message is derived from it. */
  key: z.string(),
  run: z.string(),
  sender: z.string(),
  content: contentSchema,
  /** Posts that should appear first. It waits for them only briefly. */
  after: z.array(z.string()),
  createdAt: z.number(),
  /** A long text goes out as several messages; these are the ones posted so far. */
  sent: z.array(z.string()),
  /** When the next message was first tried. From then on it may be in the chat. */
  triedAt: z.number().optional(),
  /**
   * Set once Feishu has refused the next message. `form` is the fallback in use, and each `edition` gets a new
   * uuid.
   */
  refusal: z
    .object({ form: z.enum(["plain", "masked", "line"]), detail: bilingualSchema, edition: z.number() })
    .optional(),
  /** A stop has come, so the next message is its last. */
  cutShort: z.boolean().optional(),
  failures: z.number(),
  notBefore: z.number().optional(),
  /** Set when its last day begins. */
  giveUpAt: z.number().optional(),
});
export type Post = z.infer<typeof postSchema>;
