// The responses of the API. The page imports this file, so it must not need Node.
import type { LogLine } from "../core/log.js";
import type { Status } from "../core/report.js";
import type { Chart } from "../core/schemas/chart.js";
import type { Task, UsageByModel } from "../core/state.js";
import type { Summary } from "../core/summary.js";
import type { Card } from "../feishu/card.js";

export type { Language } from "../support/language.js";

export interface About {
  playground: boolean;
  /** By bot id, the lead first. */
  names: Record<string, string>;
  /** The paths of the GET routes that features have added. */
  routes: string[];
}

export type Connection =
  | "connected"
  | "connecting"
  | "reconnecting"
  | "failed"
  | "stopped"
  | "unresponsive"
  | "subagent";

export interface BotView {
  id: string;
  name: string;
  lead: boolean;
  description: string;
  connection: Connection;
  detail?: string;
  pid?: number;
  /** Only for a crew on PostgreSQL, which may run on several hosts. */
  host?: string;
  startedAt?: number;
  /** The model and its fallback, or the program of a coding agent. */
  models: string[];
  turns?: number;
  queued?: number;
  lastError?: { at: number; text: string };
  ignored: { at: number; chat: string; messageId: string; reason: string; code?: string; subject?: string }[];
}

export interface ChatList {
  /** In the order of their names. Those with no known name come last. */
  chats: { id: string; name?: string }[];
}

export interface RunList {
  runs: Summary[];
  /** Absent on the last page. */
  cursor?: string;
  /** The chats whose live runs are missing, since they cannot be read. */
  unreadable?: string[];
}

/** A period in which a task was in one state. */
export interface Span {
  kind: "blocked" | "queued" | "working" | "down" | "tasks" | "person";
  from: number;
  to: number;
}

export interface TaskView extends Pick<Task, "id" | "title" | "assignee" | "via" | "tokens"> {
  status: Status | Exclude<Task["state"], "ended">;
  /** Why this run has no turn and no tokens for it: a foreign bot does it, or an earlier run did. */
  elsewhere?: "foreign" | "person" | "earlier";
  /** Which of its texts a person typed. */
  typed?: "input" | "report";
  /** The tasks that it directly follows. */
  after: string[];
  critical: boolean;
  spans: Span[];
  usage: UsageByModel;
  cost: number | null;
  /** The number of saved steps. The page reloads the turn when it changes. */
  steps: number;
}

export interface MessageView {
  at: number;
  task: string;
  from: string;
  /** Whom it @s. */
  to?: string;
  text: string;
  /** A person typed it, so it is not Markdown. */
  typed?: boolean;
}

/** A place where code overruled, or spoke for, a model. */
export interface RuleView {
  at?: number;
  task: string;
  kind: "named" | "subagent" | "timed-out" | "reported" | "cancelled" | "crash" | "note" | "other";
  text: string;
}

export interface RunView extends Omit<Summary, "tasks"> {
  /** False once it is archived, and will not change. */
  live: boolean;
  canRetry: boolean;
  /** The run that it retries. */
  retries?: string;
  /** The run that retried it. */
  retriedBy?: string;
  /** The schedule that started it. */
  schedule?: string;
  /** Its end, or the server's time while it runs. */
  until: number;
  cost: number | null;
  /** The models that it used, and that have no price. */
  unpriced: string[];
  tasks: TaskView[];
  /** The tasks that the answer directly follows. */
  last: string[];
  messages: MessageView[];
  rules: RuleView[];
  log: LogLine[];
}

export type TurnEntry =
  | { kind: "earlier" | "prompt" | "reply" | "step"; name?: string; text: string }
  | { kind: "call"; name: string; arguments: string; result?: string };

export interface TurnView {
  input: string;
  report?: string;
  /** Rebuilt from today's files. Absent where no model did the task. */
  system?: string;
  entries: TurnEntry[];
  /** How many steps were pruned, or cannot be read. */
  lost: number;
}

export interface ChatLine {
  id: string;
  at: number;
  sender: string;
  fromBot: boolean;
  text: string;
  mentions: string[];
  /** The id of the message that it replies to. */
  parent?: string;
  seen: boolean;
  /** The visitor's 👍 and 👎. Only an answer has this. */
  thumbs?: Record<"up" | "down", boolean>;
  /** The start of the file that it holds. */
  preview?: string;
  /** `text` is its body. */
  card?: Pick<Card, "title" | "tone"> & { charts: Chart[]; buttons: string[] };
}

export interface ChatView {
  ready: boolean;
  scripted: boolean;
  lines: ChatLine[];
  /** The latest run. */
  run?: string;
  /** The worker that the button would kill. */
  killable?: string;
  /** The worker that was killed last, until it is back and that task has ended. */
  killed?: { bot: string; back: boolean };
}
