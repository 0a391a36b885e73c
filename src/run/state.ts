import { z } from "zod";
import { noteSchema, reportSchema, textSchema } from "./report.js";

export type ChatId = string;
export type RunId = string;
export type TaskId = string;

/** The task that stands for the request itself. */
export const ROOT: TaskId = "t0";

const placeSchema = z.object({
  chat: z.string(),
  direct: z.boolean(),
  thread: z.string().optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** The bots that an owner may @. */
const consentSchema = z.union([z.literal("all"), z.array(z.string())]);

const waitSchema = z.object({ on: z.literal("tasks"), tasks: z.array(z.string()) });

const taskSchema = z.object({
  id: z.string(),
  parent: z.string().optional(),
  /**
   * How it reaches its assignee: as the person's request, by an @ in the group, as a notice
   * (a turn that nobody waits for), or inside the process of its parent, as a subagent.
   */
  via: z.enum(["request", "mention", "notice", "inside"]),
  /** A bot's id or a subagent type. */
  assignee: z.string(),
  /** The bot whose process does it. */
  host: z.string(),
  /** The assignee's open_id in the owner's view, for the @. */
  openId: z.string().optional(),
  /** The id that the model gave it in its plan. */
  label: z.string().optional(),
  title: z.string(),
  input: textSchema,
  /** The job that its plan was made for. */
  goal: textSchema.optional(),
  needs: z.array(z.string()),
  state: z.enum(["blocked", "posting", "ready", "running", "waiting", "ended"]),
  attempt: z.number(),
  crashes: z.number(),
  /** Keys of the runner's saved steps, in order. */
  steps: z.array(z.string()),
  waits: z.record(z.string(), waitSchema),
  tokens: z.number(),
  /** Set while the task's clock runs. */
  deadline: z.number().optional(),
  /** What is left on the clock while it stands still. */
  remainingMs: z.number().optional(),
  /** The message that gave it to its assignee, and that its report replies to. */
  messageId: z.string().optional(),
  createdAt: z.number(),
  startedAt: z.number().optional(),
  endedAt: z.number().optional(),
  report: reportSchema.optional(),
});
export type Task = z.infer<typeof taskSchema>;

/** One line of a run's history, for `runs <id>`. */
const logLineSchema = z.object({
  at: z.number(),
  task: z.string(),
  kind: z.enum(["task", "message", "tool", "rule"]),
  text: z.string(),
});
export type LogLine = z.infer<typeof logLineSchema>;

export const runSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** `openId` is in the owner's view. */
  requester: z.object({ unionId: z.string(), openId: z.string(), name: z.string() }),
  place: placeSchema,
  consent: consentSchema,
  /** The run whose message the request quotes, or whose thread it is in. */
  follows: z.string().optional(),
  createdAt: z.number(),
  tasks: z.record(z.string(), taskSchema),
  /** The sender of each message that the run has posted, by message id. */
  messages: z.record(z.string(), z.string()),
  /** When the latest of them was posted. */
  postedAt: z.number().optional(),
  /** Bots that the requester has been told are down. */
  toldDown: z.array(z.string()),
  notes: z.array(noteSchema),
  log: z.array(logLineSchema),
});
export type Run = z.infer<typeof runSchema>;

const contentSchema = z.discriminatedUnion("kind", [
  /** Gives a task or a notice to its assignee. */
  z.object({ kind: z.literal("task"), task: z.string() }),
  z.object({ kind: z.literal("report"), task: z.string() }),
  z.object({ kind: z.literal("answer") }),
  /** What the owner wrote before the first tag of a reply. */
  z.object({ kind: z.literal("remark"), text: textSchema }),
  z.object({ kind: z.literal("down"), bot: z.string() }),
]);
export type Content = z.infer<typeof contentSchema>;

const postSchema = z.object({
  /** Unique for good, since the uuid of each message is made from it. */
  key: z.string(),
  run: z.string(),
  sender: z.string(),
  content: contentSchema,
  /** Posts that should appear first. It waits for them only briefly. */
  after: z.array(z.string()),
  createdAt: z.number(),
  /** A long text goes out as several messages; these are the ones posted so far. */
  sent: z.array(z.string()),
  /** When the next of them was first tried. From then on its fate may be unknown. */
  triedAt: z.number().optional(),
  /** Set once Feishu has refused the next message: how it is worded now, and why. */
  refusal: z.object({ form: z.enum(["plain", "masked", "line"]), detail: z.string() }).optional(),
  failures: z.number(),
  notBefore: z.number().optional(),
});
export type Post = z.infer<typeof postSchema>;

/** All that is live in one chat. */
export const chatSchema = z.object({
  id: z.string(),
  runs: z.record(z.string(), runSchema),
  outbox: z.record(z.string(), postSchema),
  /** Consent that follow-ups inherit, by conversation and person. */
  consents: z.record(z.string(), z.object({ consent: consentSchema, at: z.number() })),
});
export type Chat = z.infer<typeof chatSchema>;

export function emptyChat(id: ChatId): Chat {
  return { id, runs: {}, outbox: {}, consents: {} };
}

/** Whether any bot still has something to do in the chat. A post never outlives its run. */
export function isLive(chat: Chat): boolean {
  return Object.keys(chat.runs).length > 0;
}

export function taskOf(run: Run, id: TaskId): Task {
  const task = run.tasks[id];
  if (task === undefined) throw new Error(`run ${run.id} has no task ${id}`);
  return task;
}

/** The tasks that were handed out: neither the request nor a notice. */
export function handedOut(run: Run): Task[] {
  return Object.values(run.tasks).filter((task) => task.via === "mention" || task.via === "inside");
}
