import type { Consent, Mode } from "../protocol/consent.js";
import type { BotId } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import type { Bilingual } from "../support/language.js";
import type { LogNote } from "./log.js";
import type { Note, Reason, Report, Text } from "./report.js";
import type { Fact } from "./schemas/evidence.js";
import type { DueTimes } from "./schemas/person.js";
import type {
  Answer,
  Executor,
  StageTask,
  JobExecutor,
  Origin,
  Item,
  Place,
  Post,
  Question,
  Run,
  Product,
  RunId,
  TaskId,
  UsageByModel,
} from "./state.js";

export interface Request {
  run: RunId;
  owner: BotId;
  requester: Run["requester"];
  place: Place;
  /** What the answer replies to. */
  messageId: string | undefined;
  sentAt: Ms;
  origin: Origin;
  webhook?: Run["webhook"];
  mentioned?: Run["mentioned"];
  follows?: RunId;
  threadRoot?: string;
  attachments?: Run["attachments"];
  title: string;
  input: Text;
  /** What the message's own words allow. Follow-ups inherit it. */
  consent: Consent;
  /** It takes back the person's earlier consent. */
  withdraws?: boolean;
  /** The owner's file says `delegation: always`. */
  alwaysDelegates?: boolean;
  /** By default the owner's model or coding agent. */
  executor?: Executor;
  data?: Run["data"];
  /** It stops runs, in the write that stores it. With `ofOthers` it may reach other people's. */
  stops?: { all: boolean; ofOthers: boolean };
  /** A person sent it as a message, so `sentAt` is by Feishu's clock. */
  isMessage?: boolean;
  /** For an addition: the open_id of the foreign bot. The requester is then the person whom it is passed on to. */
  addedBy?: string;
  /** The crew's settings for cards, and for a thread of the bots' own. */
  cards?: boolean;
  botThread?: boolean;
  /** The ended run that it retries. That run's stored values have been copied to the new one. */
  resumes?: Run;
  /** An answer that code has written. No model runs. */
  answer?: Text;
  /** With `answer`: the command that its button runs. */
  next?: string;
  /** The request is not run, and its answer says why. */
  declined?: Reason;
}

export interface TaskSpec {
  label?: string;
  /** Further tasks that it needs, by id and not by label. */
  after?: TaskId[];
  title: string;
  input: Text;
  goal?: Text;
  assignee: string;
  profile?: string;
  stageTask?: StageTask;
  /** The id of the item that it takes from the chat's task list. */
  item?: string;
  /** Given when the assignee is someone whom the owner can @ in this chat. */
  openId?: string;
  /** Given when the assignee is a person. */
  person?: { dueAt?: Ms };
  /** Labels: of this plan's tasks, or else of earlier ones in the run. */
  needs: string[];
  continues?: TaskId;
  fresh?: boolean;
}

export type WaitSpec =
  | { on: "tasks"; tasks: TaskSpec[] }
  /** With `admins`, union_ids, each of them is asked in a direct chat instead. */
  | ({ on: "person"; admins?: string[] } & Pick<
      Question,
      "who" | "approval" | "grant" | "text" | "code" | "choices"
    >);

/** What a runner saves. With no `waits`, `report` or `handOver` it is still working. */
export interface Step {
  /** The key of the runner's own state. */
  saved?: string;
  /** It holds the result of a call that ran, which resets the crash count. Marking a call as started does not. */
  progressed?: true;
  /** The task's model has been given no outside text so far. */
  ownTextOnly?: boolean;
  tokens: number;
  waits?: Record<string, WaitSpec>;
  report?: Report;
  /** Hands the request over to a job, with the consent that the person's words for that job give. */
  handOver?: { job: JobExecutor; consent: Consent };
  /** Merged into each feature's part of `run.data`. */
  data?: Run["data"];
  next?: string;
  usage?: UsageByModel;
  partialText?: Text;
  attachmentText?: Text;
  /** To post in the chat. */
  products?: Product[];
  remark?: Text;
  notices?: TaskSpec[];
  notes?: Note[];
  /** What code has seen since the last step. */
  facts?: Fact[];
  /** Tasks that this one had handed out, and whose reports show that they were not done. */
  rejected?: TaskId[];
  log?: LogNote[];
  /** The tags of a reply that were posted as plain names, for the log. */
  ignoredTags?: string;
}

/** One try at a task. An event that names any but the latest is refused. */
export interface Attempt {
  run: RunId;
  task: TaskId;
  attempt: number;
}

export type TaskEvent =
  /** Starts the next attempt. */
  | ({ type: "claimed" } & Attempt)
  /** The process is shutting down, which is no crash. */
  | ({ type: "released" } & Attempt)
  /** The host's queue has no room for it. */
  | ({ type: "queueFull" } & Attempt)
  /** Adds to the chat's task list. `made` is the count that the items' ids were worked out from. */
  | ({ type: "listed"; made: number; items: Item[] } & Attempt)
  /** Puts the words of a voice message in the request. `remark` shows the person what was heard. */
  | ({ type: "transcribed"; title: string; input: Text; remark: Text } & Attempt)
  /** `index` is the number of steps saved before, which makes a repeated save harmless. */
  | ({ type: "stepped"; index: number; step: Step } & Attempt);

export type PostEvent = { post: string } &
  /** `times` come with a person's task, whose time counts from when it is posted. */
  (
    | { type: "sending"; times?: DueTimes }
    /** `sentAt` is by the sender's clock, and `createdAt` by Feishu's. */
    | { type: "posted"; index: number; messageId: string; last: boolean; sentAt: Ms; createdAt?: Ms }
    | { type: "refused"; refusal: NonNullable<Post["refusal"]> }
    /** A rate limit holds back all of the sender's posts in the chat; any other fault only this one. */
    | { type: "deferred"; until: Ms; rateLimited: boolean }
    | { type: "abandoned"; detail: Bilingual }
  );

export type CardEvent = { run: RunId; card: string } &
  /** It is about to be sent. With `stream`, the answer will stream into it. */
  (
    | { type: "drawing"; stream?: string }
    | { type: "drawn"; version: string; messageId?: string }
    /** Without `until`, it is given up. */
    | { type: "undrawn"; until?: Ms; detail: Bilingual }
  );

/** The requester's change to the tasks of a run that is waiting for them. */
export interface Amendment {
  run: RunId;
  said: Text;
  /** The model that worked it out had been given no outside text. */
  ownTextOnly?: boolean;
  /** What the words that asked for it allow. */
  consent: Consent;
  cancel: TaskId[];
  reassign: ({ task: TaskId } & Pick<TaskSpec, "assignee" | "profile" | "openId" | "person">)[];
  add: TaskSpec[];
}

/** What the assignee or the requester does about a person's task. A `decision` must be the open one. */
export type PersonAct =
  | { kind: "done" | "cannot"; text?: Text; attached?: Text }
  /** `ask-back` announces a question. `question`, and the requester's `answer`, are passed on. */
  | { kind: "ask-back" }
  | { kind: "question" | "answer" | "ask-reassign"; text?: Text }
  | { kind: "wait"; times: DueTimes; decision?: number }
  /** `reassign` only asks to whom. An amendment does the rest. */
  | { kind: "reassign" | "skip"; decision?: number };

export interface PersonEvent {
  type: "personActed";
  run: RunId;
  task: TaskId;
  /** An open_id in the owner's view. */
  by: string;
  /** Of several events with one source, only the first has an effect. */
  source?: string;
  act: PersonAct;
}

export type Event =
  | { type: "requested"; request: Request }
  | TaskEvent
  | PostEvent
  | CardEvent
  | PersonEvent
  /** The tokens that an aborted attempt had not saved. Its task has usually ended. */
  | { type: "spent"; run: RunId; task: TaskId; usage: UsageByModel }
  | { type: "stopped"; run: RunId; reason: Reason }
  | ({ type: "amended" } & Amendment)
  /** A foreign assignee's report. With a `reason` it is not done. */
  | { type: "reported"; run: RunId; task: TaskId; messageId: string; text: Text; reason?: Reason }
  | { type: "removed"; bot: BotId; at: Ms }
  /** The bot was in the group at that time. */
  | { type: "present"; bot: BotId; at: Ms }
  | { type: "modeChanged"; mode: Mode }
  /** The person has started a new conversation, which ends the consent that follow-ups inherit. */
  | { type: "cleared"; run: RunId }
  | { type: "down"; bot: BotId; seenBy: BotId }
  | { type: "answered"; run: RunId; code: string; answer: Answer }
  | { type: "tick" }
  | { type: "archived"; run: RunId };
