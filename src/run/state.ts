import { z } from "zod";
import { noteSchema, reportSchema, textSchema } from "./report.js";
import { PARTS, stageRecordSchema, STAGES } from "./stage.js";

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

export const TASK_TYPES = [
  "EXPLORATION",
  "DEVELOPMENT",
  "ANALYSIS",
  "DOCUMENTATION",
  "TESTING",
  "REVIEW",
] as const;
export const DEFAULT_PRIORITY = 5;

/** An entry of the chat's task list. It leaves the list in the write that makes it a task. */
const itemSchema = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  type: z.enum(TASK_TYPES),
  priority: z.number(),
  /** Ids of the items, listed or being worked on, that must be done first. */
  needs: z.array(z.string()),
  /** The title of one of them that did not get done. */
  lost: z.string().optional(),
});
export type Item = z.infer<typeof itemSchema>;

const answerSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: textSchema }),
  /** `by` is the admin's union_id. */
  z.object({ kind: z.enum(["approved", "approved-for-run", "refused"]), by: z.string() }),
  z.object({ kind: z.enum(["expired", "not-posted"]) }),
]);
export type Answer = z.infer<typeof answerSchema>;

/** A question for the requester, or a command for an admin to approve. */
const askSchema = z.object({
  who: z.enum(["requester", "admin"]),
  text: textSchema,
  /** Short enough to type. */
  code: z.string(),
});

const questionSchema = askSchema.extend({
  on: z.literal("person"),
  /** When the send began that first put it to someone. */
  shownAt: z.number().optional(),
  deadline: z.number(),
  /** The messages that have put it to someone. */
  messageIds: z.array(z.string()),
  answer: answerSchema.optional(),
});
export type Question = z.infer<typeof questionSchema>;

const waitSchema = z.discriminatedUnion("on", [
  z.object({ on: z.literal("tasks"), tasks: z.array(z.string()) }),
  questionSchema,
]);
export type Wait = z.infer<typeof waitSchema>;

const questionRefSchema = z.object({ chat: z.string(), run: z.string(), code: z.string() });
export type QuestionRef = z.infer<typeof questionRefSchema>;

/** A request that code carries out, with no model. The questions that it may answer are fixed on hearing. */
const commandSchema = z.discriminatedUnion("name", [
  z.object({ name: z.literal("reply"), question: questionRefSchema }),
  z.object({
    name: z.literal("verdict"),
    verdict: z.enum(["approved", "approved-for-run", "refused", "unclear"]),
    candidates: z.array(questionRefSchema),
  }),
  z.object({ name: z.literal("diff"), change: z.string().optional() }),
  z.object({ name: z.literal("push"), change: z.string().optional(), branch: z.string().optional() }),
  z.object({ name: z.literal("stats") }),
  /** For propose, `subject` is the wish; for the other stages, the change's name. */
  z.object({ name: z.enum(STAGES), subject: z.string(), duel: z.boolean() }),
  z.object({ name: z.literal("rollback"), subject: z.string(), checkpoint: z.number().optional() }),
  /** A command with arguments that it does not take. */
  z.object({ name: z.literal("usage") }),
]);
export type Command = z.infer<typeof commandSchema>;
export type FlowCommand = Extract<Command, { subject: string }>;

export function isFlow(command: Command | undefined): command is FlowCommand {
  return command !== undefined && "subject" in command;
}

/** What a flow asks of a task, beside its words. */
const dutySchema = z.object({
  /** A key of the flows' table of duties. */
  name: z.string(),
  part: z.enum(PARTS),
  type: z.enum(TASK_TYPES),
  /** The id of the worktree that it works in, in place of the chat's folder. */
  tree: z.string(),
  /** The ids of the claims that it must rule on. */
  claims: z.array(z.string()).optional(),
});
export type Duty = z.infer<typeof dutySchema>;

/** Tokens by the name of the model. `cached` is a part of `input`. */
const usageSchema = z.record(
  z.string(),
  z.object({ input: z.number(), output: z.number(), cached: z.number() }),
);
export type UsageByModel = z.infer<typeof usageSchema>;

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
  /** The key of a subagent's definition, as it was when the task was made. */
  profile: z.string().optional(),
  command: commandSchema.optional(),
  duty: dutySchema.optional(),
  /** The bot whose process does it. */
  host: z.string(),
  /** The assignee's open_id in the owner's view, for the @. */
  openId: z.string().optional(),
  /** The id that the model gave it in its plan. */
  label: z.string().optional(),
  /** Given when it comes from the chat's task list. */
  item: itemSchema.pick({ id: true, type: true, priority: true }).optional(),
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
  /** In a retry: how many of them it has taken over from the task that did not get done. */
  inherited: z.number().optional(),
  waits: z.record(z.string(), waitSchema),
  tokens: z.number(),
  usage: usageSchema.optional(),
  /** The last thing that its model wrote. It becomes the report's text if the task is cut off. */
  soFar: textSchema.optional(),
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

/** What came with a request beside its words. Only the owner's app can fetch it. */
const enclosedSchema = z.object({
  /** The id of the message that it quotes, or that its thread began with. */
  quote: z.string().optional(),
  /** The request is itself a forwarded bundle or a card, whose content has to be fetched. */
  unopened: z.boolean().optional(),
  resources: z.array(
    z.object({ kind: z.enum(["image", "file"]), key: z.string(), name: z.string().optional() }),
  ),
});
export type Enclosed = z.infer<typeof enclosedSchema>;

/** A file that the app of a task's host has uploaded. */
const uploadSchema = z.object({ kind: z.enum(["image", "file"]), key: z.string(), name: z.string() });
export type Upload = z.infer<typeof uploadSchema>;

export const runSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** `openId` is in the owner's view. */
  requester: z.object({ unionId: z.string(), openId: z.string(), name: z.string() }),
  place: placeSchema,
  consent: consentSchema,
  /** The run whose message the request quotes, or whose thread it is in. */
  follows: z.string().optional(),
  /** The id of the schedule that started it. */
  schedule: z.string().optional(),
  enclosed: enclosedSchema.optional(),
  /** What the owner has read of that, as marked text for the run's other tasks. */
  enclosure: textSchema.optional(),
  createdAt: z.number(),
  tasks: z.record(z.string(), taskSchema),
  /** The sender of each message that the run has posted, by message id. */
  messages: z.record(z.string(), z.string()),
  /** When the latest of them was posted. */
  postedAt: z.number().optional(),
  /** Bots that the requester has been told are down. */
  toldDown: z.array(z.string()),
  notes: z.array(noteSchema),
  /** The stages, and the duel, that the request's own words speak of. A model can start no other. */
  stageWords: z.array(z.enum([...STAGES, "duel"])).optional(),
  stage: stageRecordSchema.optional(),
  /** An admin has approved every further command of this run. */
  approvedAll: z.boolean().optional(),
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
  z.object({ kind: z.literal("file"), upload: uploadSchema }),
  z.object({ kind: z.literal("down"), bot: z.string() }),
  /** With `to`, a union_id, it goes to that admin's direct chat. */
  askSchema.extend({ kind: z.literal("question"), task: z.string(), to: z.string().optional() }),
  /** Tells a direct chat that the admins have been asked elsewhere. */
  z.object({ kind: z.literal("asked-admins"), task: z.string() }),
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
  /** Set once Feishu has refused the next message: how it is worded now, and why. Each edition has its own uuid. */
  refusal: z
    .object({ form: z.enum(["plain", "masked", "line"]), detail: z.string(), edition: z.number() })
    .optional(),
  failures: z.number(),
  notBefore: z.number().optional(),
});
export type Post = z.infer<typeof postSchema>;

/** All that is live in one chat. */
export const chatSchema = z.object({
  id: z.string(),
  runs: z.record(z.string(), runSchema),
  outbox: z.record(z.string(), postSchema),
  backlog: z.array(itemSchema),
  /** How many items the task list has ever had. Their ids count on from here. */
  itemsMade: z.number(),
  /** Consent that follow-ups inherit, by conversation and person. */
  consents: z.record(z.string(), z.object({ consent: consentSchema, at: z.number() })),
});
export type Chat = z.infer<typeof chatSchema>;

export function emptyChat(id: ChatId): Chat {
  return { id, runs: {}, outbox: {}, backlog: [], itemsMade: 0, consents: {} };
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
