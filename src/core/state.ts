import { z } from "zod";
import { MODES } from "../protocol/consent.js";
import { runEventSchema } from "./log.js";
import { noteSchema, reportSchema, textSchema } from "./report.js";
import { itemSchema, TASK_TYPES } from "./schemas/backlog-item.js";
import { cardStateSchema } from "./schemas/card.js";
import { evidenceSchema, testRunSchema, undoneActionSchema } from "./schemas/evidence.js";
import { executorSchema } from "./schemas/executor.js";
import { originSchema } from "./schemas/origin.js";
import { postSchema } from "./schemas/post.js";
import { waitSchema } from "./schemas/question.js";
import { webhookSchema } from "./schemas/webhook.js";

export type { CardState } from "./schemas/card.js";
export type { Executor, JobExecutor } from "./schemas/executor.js";
export type { Origin } from "./schemas/origin.js";
export { DEFAULT_PRIORITY, type Item, TASK_TYPES } from "./schemas/backlog-item.js";
export type { Content, Post, Product, Upload } from "./schemas/post.js";
export type { Answer, Question, QuestionRef, Wait } from "./schemas/question.js";

export type ChatId = string;
export type RunId = string;
export type TaskId = string;

/**
 * Stands in for a chat where something belongs to the whole crew. It is no chat in Feishu: a run here posts to
 * its requester's direct chat.
 */
export const CREW_CHAT: ChatId = "crew";

/** The task that stands for the request itself. */
export const ROOT: TaskId = "t0";

/** In `continues`: the assignee's last task in an earlier run of the conversation. */
export const EARLIER_TASK: TaskId = "earlier";

/** The key of the wait for tasks that no tool call has asked for, as by tags in a reply. */
export const REPLY_WAIT = "reply";

const placeSchema = z.object({
  chat: z.string(),
  direct: z.boolean(),
  thread: z.string().optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** The bots that an owner may @. */
const consentSchema = z.union([z.literal("all"), z.array(z.string())]);

/** What a stage requires of a task, beside its text. */
const stageTaskSchema = z.object({
  /** A key of the flows' table of stage tasks. */
  name: z.string(),
  role: z.string(),
  type: z.enum(TASK_TYPES),
  /** The id of the worktree that it works in, in place of the chat's folder. */
  tree: z.string(),
  /** The ids of the claims that it must rule on. */
  claims: z.array(z.string()).optional(),
});
export type StageTask = z.infer<typeof stageTaskSchema>;

/** Tokens by the name of the model. `cached` is a part of `input`. */
export const usageSchema = z.record(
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
  /** A bot's id, a subagent type, or `@` and the name of a foreign bot or a person. */
  assignee: z.string(),
  executor: executorSchema,
  stageTask: stageTaskSchema.optional(),
  /** The bot whose process does it; for a foreign bot or a person, the owner. */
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
  /** The task whose steps it goes on from: the one that it mends, or the request, for a question to the owner. */
  continues: z.string().optional(),
  /** A crew bot does it without the conversation, as a subagent would. */
  fresh: z.boolean().optional(),
  /** The task of a foreign bot or a person is `awaited` from its message to its report. */
  state: z.enum(["blocked", "posting", "ready", "running", "waiting", "awaited", "ended"]),
  attempt: z.number(),
  crashes: z.number(),
  /** Keys of the runner's saved steps, in order. */
  steps: z.array(z.string()),
  /** In a retry: how many of the steps come from the earlier run. */
  inherited: z.number().optional(),
  waits: z.record(z.string(), waitSchema),
  tokens: z.number(),
  usage: usageSchema.optional(),
  /** The last text that its model wrote. It becomes the report's text if the task ends early. */
  partialText: textSchema.optional(),
  /** Its latest step said that its model had been given no outside text. Read it with `hasOwnTextOnly`. */
  ownTextOnly: z.boolean().optional(),
  /** When the task times out. Unset while the timeout is paused. */
  deadline: z.number().optional(),
  /** The time left while the timeout is paused. */
  remainingMs: z.number().optional(),
  /** The message that gave it to its assignee, and that its report replies to. */
  messageId: z.string().optional(),
  /** For a foreign bot: when that message appeared, by Feishu's clock. */
  givenAt: z.number().optional(),
  createdAt: z.number(),
  startedAt: z.number().optional(),
  endedAt: z.number().optional(),
  report: reportSchema.optional(),
  /** Undefined until it starts, and for a foreign bot. */
  evidence: evidenceSchema.optional(),
  /** The requester has cancelled, reassigned or skipped it, perhaps after it had failed. */
  withdrawn: z.boolean().optional(),
});
export type Task = z.infer<typeof taskSchema>;

/** A request's quote, files and images. Only the owner's app can fetch them. */
export const attachmentRefsSchema = z.object({
  /** The id of the message that it quotes, or that its thread began with. */
  quote: z.string().optional(),
  /** The request is itself a forwarded bundle or a card, whose content has to be fetched. */
  unopened: z.boolean().optional(),
  resources: z.array(
    z.object({ kind: z.enum(["image", "file"]), key: z.string(), name: z.string().optional() }),
  ),
  /** The request is a voice message. */
  voice: z.object({ key: z.string(), transcript: z.string().optional() }).optional(),
  /** The request's text now holds the words of its voice message, or of the requester's own that it quotes. */
  transcribed: z.boolean().optional(),
  /** Its parts that cannot be read, such as a video or a folder. */
  unreadable: z.array(z.object({ type: z.string(), name: z.string().optional() })).optional(),
});

/** Whether someone is of the crew's own company. `unknown`: Feishu would not say. */
const companySchema = z.enum(["own", "other", "unknown"]);
export type Company = z.infer<typeof companySchema>;

/** `openId` is in the owner's view. */
const requesterSchema = z.object({
  unionId: z.string(),
  openId: z.string(),
  name: z.string(),
  company: companySchema.optional(),
  /** A foreign bot. */
  bot: z.boolean().optional(),
});

export const runSchema = z.object({
  id: z.string(),
  owner: z.string(),
  requester: requesterSchema,
  origin: originSchema,
  webhook: webhookSchema.optional(),
  place: placeSchema,
  consent: consentSchema,
  /**
   * The people whom the requester @-ed for this run, with `openId` in the owner's view. The answer of a run that a
   * schedule started @s them.
   */
  mentioned: z
    .array(z.object({ openId: z.string(), unionId: z.string().optional(), name: z.string() }))
    .optional(),
  /** The run whose message the request quotes, or whose thread it is in. */
  follows: z.string().optional(),
  /** The first message of the thread that the request replies in. */
  threadRoot: z.string().optional(),
  /** The run that it retries. */
  retries: z.string().optional(),
  attachments: attachmentRefsSchema.optional(),
  /** The attachments as the owner read them, marked as data, for the run's other tasks. */
  attachmentText: textSchema.optional(),
  /** When the request was sent. */
  sentAt: z.number().optional(),
  createdAt: z.number(),
  tasks: z.record(z.string(), taskSchema),
  /** The sender of each message that the run has posted, by message id. */
  messages: z.record(z.string(), z.string()),
  /** When the latest of them was posted. */
  postedAt: z.number().optional(),
  /** Those of them that hold its result: the parts of the answer, files and charts. */
  resultMessages: z.array(z.string()).optional(),
  /** The bots' posts go into a thread on the request. It is `wanted` until the first of them is queued. */
  botThread: z.enum(["wanted", "opened"]).optional(),
  /** By key. Undefined for a run that gets none. */
  cards: z.record(z.string(), cardStateSchema).optional(),
  /** What the requester said when they changed its tasks. */
  amendments: z.array(textSchema).optional(),
  /** The command that its answer suggests next, which gets a button. */
  next: z.string().optional(),
  /** Bots that the requester has been told are down. */
  toldDown: z.array(z.string()),
  notes: z.array(noteSchema),
  /** The last test command that any of its tasks has run. */
  lastTest: testRunSchema.optional(),
  /** Its calls with side effects that no later call has made good, oldest first. */
  undone: z.array(undoneActionSchema).optional(),
  /** What features keep with the run, by the feature's name. The core stores it without reading it. */
  data: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
  /** For a stop: how many runs it ended. */
  stoppedRuns: z.number().optional(),
  /** An admin has approved every further command of this run. */
  approvedAll: z.boolean().optional(),
  /** The keys of the approvals that cover further calls. A retry starts with none. */
  grants: z.array(z.string()).optional(),
  log: z.array(runEventSchema),
  /** Retention has removed its texts. */
  erased: z.boolean().optional(),
});
export type Run = z.infer<typeof runSchema>;

/** What a chat remembers of foreign bots. */
const foreignSchema = z.object({
  /** Their messages since a person last addressed the crew, not counting awaited reports. */
  count: z.number(),
  lastAt: z.number(),
  /** When the latest dropped message was sent, so that a redelivered copy of it is dropped too. */
  passedOverAt: z.number().optional(),
  /** The last task that each has been given, by owner and open_id. */
  given: z.record(
    z.string(),
    z.object({
      givenAt: z.number().optional(),
      endedAt: z.number(),
      unreported: z.boolean(),
      requester: requesterSchema,
      /** What a reply to it names as its parent. */
      parent: z.string().optional(),
    }),
  ),
});
export type Foreign = z.infer<typeof foreignSchema>;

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
  mode: z.enum(MODES).optional(),
  /** The latest stops, for a request that was sent before one and is delivered after it. */
  stops: z
    .array(
      z.object({
        by: z.object({ unionId: z.string(), name: z.string() }),
        sentAt: z.number(),
        thread: z.string().optional(),
        threadRoot: z.string().optional(),
        all: z.boolean(),
        ofOthers: z.boolean(),
        foundRuns: z.boolean(),
      }),
    )
    .optional(),
  /** The latest runs that left something undone, oldest first. `requester` is a union_id. */
  unfinished: z
    .array(
      z.object({
        run: z.string(),
        requester: z.string(),
        thread: z.string().optional(),
        messageId: z.string().optional(),
      }),
    )
    .optional(),
  foreign: foreignSchema.optional(),
  /** When each crew bot that is no longer in the group was removed, by Feishu's clock. */
  removedAt: z.record(z.string(), z.number()).optional(),
  /** Set once the operator has deleted the chat's data. */
  deleted: z
    .object({
      /** Messages sent up to this time are ignored, since the runs that showed them to be duplicates are gone. */
      until: z.number(),
      /** While the deletion is unfinished: the runs that it took out of this state. */
      runs: z.array(z.string()).optional(),
    })
    .optional(),
});
export type Chat = z.infer<typeof chatSchema>;

export function emptyChat(id: ChatId): Chat {
  return { id, runs: {}, outbox: {}, backlog: [], itemsMade: 0, consents: {} };
}

/** Whether any bot still has something to do in the chat. A post never outlives its run. */
export function isLive(chat: Chat): boolean {
  return Object.keys(chat.runs).length > 0;
}

/** The key in `chat.consents` for one person in one chat or thread. */
export function consentKey({ place, requester }: Pick<Run, "place" | "requester">): string {
  return `${place.thread ?? "chat"}/${requester.unionId}`;
}

/** What a foreign bot's message was taken for. Undefined for a run of any other origin. */
export function foreignKind({
  origin,
}: Pick<Run, "origin">): Extract<Run["origin"], { as: string }>["as"] | undefined {
  return origin.kind === "foreign-bot" ? origin.as : undefined;
}

export function isForeignTask({ executor }: Task): boolean {
  return executor.kind === "foreign-bot";
}

/** Whether the task is a worker's question, which the run's owner answers. */
export function isQuestionToOwner({ continues }: Task): boolean {
  return continues === ROOT;
}

/** The store's key of a subagent's definition. */
export function profileKeyOf({ executor }: Task): string | undefined {
  return executor.kind === "subagent" ? executor.profile : undefined;
}

/**
 * What a turn is asked to do. A foreign bot's message is the root task of its run, but counts as a task or a
 * notice.
 */
export function purposeOf(run: Run, task: Task): "request" | "task" | "notice" {
  if (task.via === "notice") return "notice";
  if (task.via !== "request") return "task";
  const as = foreignKind(run);
  return as === "task" || as === "notice" ? as : "request";
}

/** Whether the model may answer NO_REPLY, because perhaps nobody is waiting for an answer. */
export function mayStaySilent(run: Run): boolean {
  return run.origin.kind === "trigger" || contactOf(run) !== undefined;
}

/** How a person's message reached the owner, if it did not address it. */
export function contactOf({ origin }: Run): "thread" | "overheard" | undefined {
  return origin.kind === "person" ? origin.contact : undefined;
}

export function taskOf(run: Run, id: TaskId): Task {
  const task = run.tasks[id];
  if (task === undefined) throw new Error(`run ${run.id} has no task ${id}`);
  return task;
}

/** Whether the request is still being worked on. A chat command does not count. */
export function isInProgress(run: Run): boolean {
  const { state, executor } = taskOf(run, ROOT);
  return state !== "ended" && executor.kind !== "command";
}

/** Whether the run was stored with its answer, as a greeting is, and so was done at once and without an attempt. */
export function isAnsweredAtOnce(run: Run): boolean {
  const { report, attempt, endedAt } = taskOf(run, ROOT);
  return report?.status === "done" && attempt === 0 && endedAt === run.createdAt;
}

/** The tasks that were handed out: neither the request nor a notice. */
export function handedOut(run: Run): Task[] {
  return Object.values(run.tasks).filter((task) => task.via === "mention" || task.via === "inside");
}

/** The stage task that a task is, or that it is a subagent of. */
export function stageTaskOf(run: Run, task: Task): StageTask | undefined {
  return task.stageTask ?? taskOf(run, task.parent ?? ROOT).stageTask;
}
