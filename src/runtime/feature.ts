// What a feature gives the runtime, and what the runtime gives a feature. The types refer to one another.
import type { Command as Program } from "commander";
import type { z } from "zod";
import type { Bot, Crew, Skill } from "../config/crew.js";
import type { ConfigExtension, ToolListing } from "../config/extension.js";
import type { Role } from "../config/roles.js";
import type { Event, Request, Step, WaitSpec } from "../core/events.js";
import type { DELIVERY_STATUSES, Note, Reason, Report, Text } from "../core/report.js";
import type { Fact } from "../core/schemas/evidence.js";
import type { Chat, ChatId, Product, Run, Task, TaskId } from "../core/state.js";
import type { Action } from "../feishu/card.js";
import type { ChatEvent, Feishu, PressAnswer, Reaction } from "../feishu/port.js";
import type { EndpointResult, Image, Model, Usage } from "../model/model.js";
import type { ToolResult } from "../model/turn.js";
import type { AddressingInput } from "../protocol/address.js";
import type { Consent } from "../protocol/consent.js";
import type { IgnoreReason } from "../protocol/ignored.js";
import type { Member, Word } from "../protocol/members.js";
import type { BotId, Message } from "../protocol/message.js";
import type { SlashCommand } from "../protocol/slash.js";
import type { Presence, Store } from "../store/store.js";
import type { Clock } from "../support/clock.js";
import type { Log } from "../support/log.js";
import type { Mask } from "../support/secrets.js";
import type { Folder } from "../workspace/results.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Companies } from "./companies.js";
import type { ConsoleRoute, RouteContext } from "./extensions/console.js";
import type { Finding } from "./extensions/doctor.js";
import type { FileContent, Unreadable } from "./extensions/files.js";
import type { ServiceOffer } from "./extensions/init.js";
import type { Metric } from "./extensions/metrics.js";
import type { PlaygroundOutcome, ScriptExtension } from "./extensions/playground.js";
import type { StatsSource } from "./extensions/stats.js";
import type { Query, QueryResult, Workbook } from "./extensions/tables.js";
import type { Peers } from "./peers.js";
import type { RecentErrors } from "./recent-errors.js";
import type { ChatWords } from "./wording/chat-words.js";
import type { Wording } from "./wording/wording.js";

type Awaitable<T> = T | Promise<T>;

/** One folder of src/features. Each hook is called for every feature, in the order of their list. */
export interface Feature extends ConfigExtension {
  name: string;
  tools?: Tool[];
  commands?: Command[];
  /** Does the tasks that it claims, in place of the model loop. */
  runner?: { claims(turn: TurnContext): boolean; run(turn: TurnContext): Promise<Step> };

  /** Sees every message before it is read as a request. */
  onMessage?(message: Message, runtime: BotContext): Promise<void>;
  /** Takes a message in which a bot outside the crew @s this one. Undefined once it is stored. */
  onForeignMessage?(message: ReceivedMessage, runtime: BotContext): Promise<Ignored | undefined>;
  onChatEvent?(event: ChatEvent, runtime: BotContext): Promise<void>;
  /** A 👍 or 👎 on a message that `run` has posted. It may come twice, and out of order. */
  onReaction?(reaction: Reaction, run: Run, runtime: BotContext): Promise<void>;
  /** Undefined for another feature's button. */
  onPress?(press: ButtonPress, runtime: BotContext): Promise<PressOutcome | undefined>;
  /** May replace what a person's message means, once the commands have parsed it. */
  interpret?(message: PersonMessage, meaning: Meaning, runtime: BotContext): Promise<Meaning>;
  /** Adds to a person's request before it is stored. */
  extendRequest?(request: Request, message: PersonMessage, runtime: BotContext): Awaitable<Request>;

  /** Before anything else reads a request. A reason fails it. */
  prepareRequest?(turn: TurnContext): Promise<RewrittenRequest | { reason: Reason } | undefined>;

  adjustProfile?(profile: TaskProfile, run: Run, task: Task, crew: Crew): TaskProfile;
  /** Before a model or a coding agent starts or resumes a task. */
  beforeTurn?(turn: TurnContext): Promise<void>;
  /** The folder that a turn works in, in place of the chat's. It is asked each time that the turn needs files. */
  folder?(turn: TurnContext): Promise<Folder | undefined>;
  /** Lines for a turn's first message. `about` is the request or the task. */
  opening?(turn: TurnContext, about: string): Awaitable<OpeningLines>;
  attachments?(turn: TurnContext, scope: AttachmentScope): Promise<Attachments>;
  /** Further assignees. With `inGroup` the tasks are posted in the group. `all` also wants those that are costly to find. */
  assignees?(turn: TurnContext, inGroup: boolean, all: boolean): Promise<Assignee[]>;
  toolSets?(turn: TurnContext): LazyToolSet[];
  /** The content of a file that is more than plain text. Undefined for any other. Call it through `parseFile`. */
  readFile?(name: string, bytes: Buffer, turn: TurnContext): Promise<FileContent | Unreadable | undefined>;
  /**
   * The cells behind a source of a query, such as a link. Undefined for a reference that is not this feature's. It
   * checks the turn's rights itself, and throws a ToolError to refuse.
   */
  workbook?(reference: string, turn: TurnContext): Promise<Workbook | undefined>;
  /** Other features call it through `queryRows`. */
  runQuery?(query: Query, turn: TurnContext): Promise<QueryResult>;
  /** Offers the requester a login, and gives the line that tells them, in the crew's language. */
  offerLogin?(turn: TurnContext): Promise<string>;
  /** Lines that code adds to the final answer to a request, in the crew's language. */
  answerNotes?(answer: string, turn: TurnContext): Promise<string[]>;

  /** Asked before a model call, a coding agent's turn and a stage. A reason refuses it, and fails the task. */
  checkSpending?(spender: Spender, call?: ModelCall): Promise<Reason | undefined>;
  /** Called as soon as tokens are known to be spent. The task's next save waits for it. It must not reject. */
  onSpend?(model: string, usage: Usage, spender: Spender): Promise<void>;
  /** Called after each try at a model's endpoint, also one that a retry or a fallback makes good. It must not throw. */
  onEndpointResult?(result: EndpointResult, runtime: BotContext): void;

  /** Called before a finished run leaves the chat's state, and again after a crash. */
  onArchive?(run: Run, runtime: BotContext): Promise<void>;
  /** Called before retention erases a run's texts, and again after a crash. */
  onErase?(run: Pick<Run, "id" | "place" | "createdAt">, runtime: BotContext): Promise<void>;
  /** Removes what it keeps of a chat outside the chat's own documents. `delete-chat` calls it, perhaps more than once. */
  onDeleteChat?(chat: ChatId, store: Store): Promise<void>;
  /** Starts work that goes on until `runtime.stopping` aborts. */
  start?(runtime: BotContext): void;
  /** Called once the bot's tasks have stopped. */
  stop?(runtime: BotContext): Promise<void>;

  /** A service that `init` offers to set up. */
  service?: ServiceOffer;

  // A bot needs none of the following, so their code is loaded with `import()`.
  /** Declares subcommands of `feishu-crew`. It runs at every start: import the code in each action. */
  addSubcommands?(program: Program, loadCrew: () => Crew, features: readonly Feature[]): void;
  /** Further fields for a run in `--json` output, from its `data`. */
  summaryFields?(run: Pick<Run, "data">): Record<string, unknown>;
  doctorChecks?(crew: Crew): Promise<Finding[]>;
  consoleRoutes?(context: RouteContext & Pick<BotDependencies, "features">): Promise<ConsoleRoute[]>;
  /** Its section of `stats`, `/stats` and the console's Figures page. */
  statsSource?(): Promise<StatsSource>;
  /** Asked at each scrape of /metrics, so its cost must not grow with the archive. */
  metrics?(context: RouteContext): Promise<Metric[]>;
  /** Lines for the end of `feishu-crew status`, and the fields that say the same with `--json`. */
  status?(context: RouteContext): Promise<{ lines: string[]; fields: Record<string, unknown> }>;
  playgroundScript?(): Promise<ScriptExtension>;
  /** Carries out a line that is typed in the playground, in place of posting it. Undefined for any other line. */
  playgroundCommand?(line: string, context: PlaygroundContext): Promise<PlaygroundOutcome> | undefined;
}

/** A request's text with the words of a voice message in it, and the post that shows what was heard. */
export interface RewrittenRequest {
  text: string;
  remark: string;
}

export interface OpeningLines {
  /** Before and after the request. */
  before?: string[];
  after?: string[];
  /** As a tool's `returnsOwnText`. Without it, the lines count as outside text. */
  isOwnText?: true;
}

/** All that a bot touches outside itself. The simulator passes its own. */
export interface BotDependencies {
  features: readonly Feature[];
  crew: Crew;
  bot: Bot;
  store: Store;
  feishu: Feishu;
  workspace: Workspace;
  modelOf(bot: Bot): Model;
  clock: Clock;
  log: Log;
  /** Where it runs, for its presence. */
  host?: string;
  disk?: string;
}

/** One bot's process. */
export interface BotContext extends BotDependencies {
  /** Records an event. Gives the chat's state after it, or undefined if it was refused. */
  commit(chat: ChatId, event: Event): Promise<Chat | undefined>;
  /** The last heartbeat of the bot's previous process. */
  lastPresence: Presence | undefined;
  peers: Peers;
  companies: Companies;
  recentErrors: RecentErrors;
  wording: Wording;
  mask: Mask;
  /** Aborts when the process starts to shut down. */
  stopping: AbortSignal;
}

/** What it takes to start runs in a process that need not be a bot's. */
export type RunStarter = Pick<
  BotContext,
  "crew" | "store" | "clock" | "log" | "mask" | "commit" | "stopping"
>;

/** The playground's crew and group. `settings` are the real crew's. */
export type PlaygroundContext = RunStarter & { chat: ChatId; settings: Crew["settings"] };

/** One attempt at a task. Its writes wait out a full disk, and reject once the attempt is stale. */
export interface TurnContext extends Pick<
  BotContext,
  "crew" | "store" | "workspace" | "feishu" | "wording" | "clock" | "log" | "mask"
> {
  runtime: BotContext;
  /** As they were when the attempt began. */
  run: Run;
  task: Task;
  profile: TaskProfile;
  /** The run as it was after the attempt's last save. */
  latestRun(): Run;
  /** Aborts when the task has ended elsewhere, or the process is shutting down. */
  signal: AbortSignal;
  model: Model;

  /** Saves a step, with the notes, facts, products and tokens that have gathered since the last. */
  save(step: Step): Promise<void>;
  /** Commits any other event, by default in the run's chat. False if it was refused. */
  record(event: Event, chat?: ChatId): Promise<boolean>;
  /** Gives the value's key in the store. */
  storeValue(value: unknown): Promise<string>;
  /** Masks secrets, and stores the text if it is too long for the chat's state. */
  storeText(text: string): Promise<Text>;
  /** Has the final answer say something, whatever the model writes. */
  note(note: Note): void;
  /** Adds to the task's evidence, with the next save. Calls and their errors are recorded without it. */
  observe(fact: Fact): void;
  /** What has been observed since the last save. */
  observed(): readonly Fact[];
  /** Has the next save mark a task that this one handed out as not done. */
  rejectReport(task: TaskId): void;
  /** Has a file or a chart posted in the run's chat or thread, with the next save. */
  post(product: Product): void;
  /** Counts a tool's own model calls against the run's budget. */
  spend(tokens: number): void;

  members(): Promise<Member[]>;
  /** The bots that this turn can @, with the ids that its app has for them. */
  reachable(): Promise<ReadonlyMap<BotId, string>>;
  /** Those of them that are not of the crew. */
  foreignBots(): Promise<Member[]>;
  /** The context of another live run's request in this chat, to make tasks for it. */
  within(run: Run): Promise<TurnContext>;

  /** The files that the task has read or written, by path, each with a hash. Saved with its steps. */
  seen: Map<string, string>;
  /** Small values that tools keep for the rest of the task. Saved with its steps, and not passed to a retry. */
  memo: Map<string, string>;
  /** How many tasks the calls of this attempt have planned. */
  planned: number;
}

/** The attempt that tokens are spent on. */
export type Spender = Pick<TurnContext, "runtime" | "run" | "signal">;

/** A model call that is about to be made. */
export interface ModelCall {
  /** An estimate. */
  inputTokens: number;
  /** Resolves when the call is over, or was refused. `onSpend` has had its tokens by then. */
  ended: Promise<void>;
}

/** Who is doing a task: a crew bot, or a subagent of one. */
export interface TaskProfile {
  /** The bot itself, or the subagent's caller. */
  bot: Bot;
  name: string;
  /** The start of its system prompt: who it is, and its role. */
  introduction: string;
  /** What its system prompt says about this kind of task. */
  instructions: string;
  /** One line for each other bot of the crew. */
  roster: string[];
  /** The tools that the bot's file and the subagent's definition both grant. */
  tools: string[];
  skills: Skill[];
  /** It works for a foreign bot that is not trusted, and may use nothing but its model. */
  untrusted: boolean;
  readOnly?: boolean;
  /** The task must end with a call of `deliver`, which takes these parameters. `report` may throw a ToolError. */
  result?: { parameters: z.ZodType; report(args: unknown, turn: TurnContext): Promise<Report> };
}

/** What a turn must be or have to use a tool. `turn/tools/allow.ts` defines each. */
export type Need =
  | "owner"
  | "person"
  | "answerer"
  | "no-webhook"
  | "live-message"
  | "delegator"
  | "awaited"
  | "workspace"
  | "write-access"
  | "chat-folder";

/** What a task says of itself with `deliver`, outside a stage. */
export interface Delivery {
  status: (typeof DELIVERY_STATUSES)[number];
  summary: string;
}

/** What a call can end its attempt with, in place of a result. */
export type Pause =
  | WaitSpec
  | ({ on: "delivery" } & Delivery)
  | ({ on: "outcome" } & Pick<Step, "report" | "handOver">);

export interface Tool<Args = unknown> extends ToolListing {
  description: string | ((turn: TurnContext) => string);
  parameters: z.ZodType<Args>;
  /** Takes the place of `parameters` in a request, for a tool whose schema another program wrote. */
  jsonSchema?: Record<string, unknown>;
  needs: Need[];
  /** False where the crew lacks a setting for it. No prompt then names the tool or its ability. */
  isConfigured?(crew: Crew): boolean;
  /** A condition of its own, beside `needs`. */
  available?(turn: TurnContext): boolean;
  /** A lesser tool of the same name, for a turn that may not call this one. */
  fallback?: Tool;
  /** What the lead's roster says that a bot with this tool can do, such as "shell". */
  ability?: string;
  /** What it is for, in a few words, while it is on demand. Tools with the same purpose are listed together. */
  purpose?: string;
  /**
   * By default `shown`. The model gets only the name and purpose of one that is `on-demand`. It can call any of the three.
   * Each change has a chat's whole conversation billed uncached, so use `isRelevant` for what differs between requests.
   */
  visibility?: Visibility | ((turn: TurnContext) => Awaitable<Visibility>);
  /** For a tool that is not `shown`: whether its definition is added to this turn's request. */
  isRelevant?(turn: TurnContext): Awaitable<boolean>;
  /** Such a call keeps its place among a step's calls, and is not run again if a crash interrupted it. */
  sideEffects: boolean;
  /** It takes effect once however often it runs, so an interrupted call is run again. Its approval needs `covers`. */
  idempotent?: true;
  /** How the final answer names a call that never took effect. By default, a tool with side effects goes by its name. */
  action?: ToolAction;
  /** `of` gives the approval that a call needs before it runs, if any. It may throw a ToolError. */
  approval: "never" | { of(args: Args, turn: TurnContext): Awaitable<Approval | undefined> };
  /** Its result is text from outside, and reaches the model marked as data. A very long one is cut. */
  returnsOutsideText?: true;
  /**
   * Its results and errors hold only the words of code, the operator or this turn's model. Without it they count as
   * outside text, as does any mark that `ownText` has not declared. See `turn/outside-text.ts`.
   */
  returnsOwnText?: true;
  run(args: Args, turn: TurnContext): Promise<ToolResult<Pause>>;
}

/** A person's yes to a call. Only code reads one: no tool can give it. */
export interface Approval {
  /** An admin does not stand in for the requester, not even with "approve all". */
  who: "admin" | "requester";
  /** Exactly what they approve. It is shown in a code block. */
  text: string;
  /**
   * What a yes covers: by default one call. `task`: the task's calls with the same text. `run`: this tool's calls
   * with the same key, in all of the run's tasks.
   */
  covers?: { scope: "task" } | { scope: "run"; key: string };
}

export interface ToolAction {
  /** A later call of any tool with the same action can make good a failure. */
  name(language: Crew["language"]): string;
  /** What a call acts on, from its unchecked arguments. Only a call on the same subject then makes good its failure. */
  subject?(args: Record<string, unknown>): unknown;
  /** The subject is a sentence, which a second try may reword. */
  isProse?: true;
}

export type Visibility = "shown" | "on-demand" | "hidden";

/** Tools that are not known until they are asked for, as an MCP server's. Each is named `<name>__<tool>`. */
export interface LazyToolSet extends Pick<Tool, "name" | "needs"> {
  description: string;
  open(): Promise<Tool[]>;
}

/** A message that code carries out, with no model. It is run again after a crash, so that must be harmless. */
export interface Command<Args = unknown> {
  name: string;
  /** Checks the arguments when they are read back from the store. */
  args: z.ZodType<Args>;
  /** Undefined for any other message. */
  parse?(message: PersonMessage, runtime: BotContext): Awaitable<Invocation<Args> | undefined>;
  /** It works for long: it can be stopped and retried, and gets a card. */
  isJob?: true;
  /** Another run answers it later, so its message gets a reaction. */
  answersLater?: true;
  adminsOnly?: true;
  /** It takes what a person was asked for. So it runs however late it comes, and for someone who may make no request. */
  isReport?: true;
  /** Its line in /help, if it has one in this chat. */
  help?(turn: TurnContext): string | undefined;
  /** Gives the answer, or a whole step. Undefined where another run does the talking. */
  run(args: Args, turn: TurnContext): Promise<string | Step | undefined>;
  /** For a job: its ended run, with only the steps that a retry can build on. */
  beforeRetry?(args: Args, run: Run, store: Store): Promise<Run>;
}

export interface Invocation<Args> {
  args: Args;
  /** A chat runs one job at a time for each lock. */
  lock?: string;
  /** The bots that using the command allows the owner to @. */
  consent?: Consent;
  /** It stops runs, in the write that stores it. */
  stops?: { all: boolean };
}

export interface ReceivedMessage {
  message: Message;
  words: Word[];
  /** The chat's state when the message arrived. */
  chat: Chat;
}

export interface PersonMessage extends ReceivedMessage {
  /** The folded text without its mentions. Undefined if it also holds code or a file, and so is no command. */
  typed: string | undefined;
  slash: SlashCommand | undefined;
  /** The sender's union_id. Empty where it is not known, and nothing depends on it. */
  person: string;
  isAdmin: boolean;
  /** It mentions a bot, or is in a direct chat. */
  isExplicit: boolean;
}

/** With no `call`, the model reads the message. */
export interface Meaning {
  call?: { command: Command } & Invocation<unknown>;
  /** The bot that is waiting for this person, and takes the message even without a mention. */
  talkingTo?: AddressingInput["talkingTo"];
  ignored?: Ignored;
}

/** Why a message started nothing. It is `usual` where nobody would look for it. */
export interface Ignored extends IgnoreReason {
  usual?: boolean;
}

export interface ButtonPress {
  action: Action;
  /** The card's. */
  messageId: string;
  run: Run;
  unionId: string;
  isAdmin: boolean;
  isRequester: boolean;
  /** They have the task that the button is about. */
  isAssignee: boolean;
  /** The person who pressed, with their name. */
  presser(): Promise<Run["requester"]>;
}

export interface PressOutcome extends Pick<PressAnswer, "card"> {
  toast: keyof ChatWords["toast"];
}

/**
 * `request`: what came with the request. `batch`: the same, after waiting for further files that were sent with
 * it. `late`: only what has arrived since it was last read.
 */
export type AttachmentScope = "request" | "batch" | "late";

export interface Attachments {
  /** Marked as data, or empty. */
  text: string;
  images: Image[];
}

/** Someone who can be given a task: a bot, a subagent with its `role`, or a `person`. */
export interface Assignee {
  id: string;
  names: string[];
  description: string;
  role?: Role;
  /** The last of a person's `names` is one that nobody else has. */
  person?: { openId: string };
}

/** Infers the type of the arguments from `parameters`. */
export function defineTool<Args>(tool: Tool<Args>): Tool {
  return tool;
}

/** Infers the type of the arguments from `args`. */
export function defineCommand<Args>(command: Command<Args>): Command {
  return command;
}
