import { z } from "zod";
import type { Renamer } from "../core/rename.js";
import { bilingualSchema } from "../core/report.js";
import type { Chat, ChatId, Run, RunId } from "../core/state.js";
import type { Outcome, RunKind, Summary } from "../core/summary.js";
import type { BotId } from "../protocol/message.js";
import type { Clock, Ms } from "../support/clock.js";
import { BilingualError } from "../support/language.js";

/** The id under which a bot's data is stored. It stays with the bot's Feishu app when its file is renamed. */
export type StoredBotId = string & { readonly brand: "StoredBotId" };

/** The heartbeat of a bot's process. */
export const presenceSchema = z.object({
  bot: z.string(),
  /** The id of its Feishu app. */
  app: z.string().optional(),
  pid: z.number(),
  startedAt: z.number(),
  /** When it was written. */
  at: z.number(),
  /** Its name in Feishu, which may differ from the one in its file. */
  feishuName: z.string().optional(),
  link: z.object({
    state: z.enum(["connecting", "connected", "reconnecting", "failed", "stopped"]),
    /** Why it is not connected. */
    detail: bilingualSchema.optional(),
    lastFrameAt: z.number().optional(),
  }),
  /** Every message before this time has been received. Catching up starts here. */
  heardUntil: z.number().optional(),
  turns: z.number(),
  queued: z.number(),
  /** The chats for which it may be about to write. */
  busyChats: z.array(z.string()).optional(),
  lastError: z.object({ at: z.number(), text: z.string() }).optional(),
  /** The latest messages that it received and did not act on. */
  ignored: z
    .array(
      z.object({
        at: z.number(),
        chat: z.string(),
        messageId: z.string(),
        reason: z.string(),
        code: z.string().optional(),
        subject: z.string().optional(),
      }),
    )
    .optional(),
  /** The latest periods from the last heartbeat of one process to the start of the next. */
  downtimes: z.array(z.object({ from: z.number(), to: z.number() })).optional(),
  /** The open_ids of the other bots, as this app sees them. */
  peers: z.record(z.string(), z.string()).optional(),
  /** The key of the company that the app with this id belongs to. */
  tenant: z.object({ app: z.string(), key: z.string() }).optional(),
  host: z.string().optional(),
  /** The same for bots whose workspace is the same folder, on whatever host. */
  disk: z.string().optional(),
});
export type Presence = z.infer<typeof presenceSchema>;

/** A process that waits to take a bot over. */
export const standbySchema = z.object({ bot: z.string(), host: z.string(), pid: z.number() });
export type Standby = z.infer<typeof standbySchema>;

/** A kind of document that a chat keeps beside its live state, such as a conversation. */
export interface DocumentKind<T> {
  name: string;
  schema: z.ZodType<T>;
  empty(): T;
  /** For a kind that holds bots' ids: a copy with each of them renamed. */
  renameBots?(value: T, renamer: Renamer): T;
}

/** A chat's state, or one of its documents, that cannot be read. */
export interface DamagedPart {
  chat: ChatId;
  /** Undefined for the state. */
  document: { kind: string; key: string } | undefined;
  /** The file or row, for an operator. */
  where: string;
}

/** A damaged part that has been set aside. */
export interface Damage extends DamagedPart {
  id: string;
  at: Ms;
  /** Only the state's latest changes were lost. */
  rolledBack: boolean;
}

export interface RunQuery {
  /** Words, each of which must be a part of the request, the answer, the id or the requester's name. */
  text?: string;
  /** Compared with `outcomeOf`. */
  status?: Outcome;
  kinds?: readonly RunKind[];
  chat?: ChatId;
  /** Only runs that were archived at this time or later. Older ones are not read. */
  since?: Ms;
  /** The `next` of the page before. */
  cursor?: string;
  count: number;
}

export interface RunPage {
  runs: Summary[];
  /** Absent on the last page. */
  next?: string;
  /**
   * The damaged summaries that were passed over, each as its run's id, or undefined if that cannot be read either.
   * The filters may have hidden some, or let in those of other runs. A run that is listed twice may be in `runs` too.
   */
  damaged?: (RunId | undefined)[];
}

export class BadCursorError extends BilingualError {
  constructor() {
    super({
      zh: "这个翻页位置无效。请从第一页重新开始。",
      en: "The cursor is not one that this store gave out. Start again from the first page.",
    });
  }
}

/** A document was written by a later version. It is left as it is. */
export class NewerFormatError extends BilingualError {}

/** Undefined if `read` meets a newer format, which is not damage. */
export async function unlessNewer<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof NewerFormatError) return undefined;
    throw error;
  }
}

/** The database is unreachable, or has refused a request. The message says which, and holds no password. */
export class DatabaseError extends BilingualError {}

/** Shared by every process of a crew. A write that resolves is durable, unless it says otherwise. */
export interface Store {
  storedIdOf(bot: BotId): StoredBotId;

  /** The last committed state; an empty chat if there is none. */
  read(chat: ChatId): Promise<Chat>;
  /**
   * Applies `change` to the latest state while no other process can, and commits the result.
   * Returning the argument, or throwing, writes nothing. `change` may read from the store, and ask for
   * an update that it does not wait for. States are shared, and frozen.
   * After a lost connection `change` may be called again: its last call counts.
   */
  update(chat: ChatId, change: (current: Chat) => Chat | Promise<Chat>): Promise<Chat>;
  /** Every chat that has a live run, and perhaps a few that no longer do. */
  liveChats(): Promise<ChatId[]>;
  /** Likewise, but without those whose runs only wait for people. Its cost does not grow with them. */
  busyChats(): Promise<ChatId[]>;
  /** Every chat that has a state or a document, and perhaps a few that have neither. Not `CREW_CHAT`. */
  chats(): Promise<ChatId[]>;

  /** Tells a bot that a chat has changed. Never fails, and may be lost. */
  signal(bot: BotId, chat: ChatId): void;
  /** Calls `wake` for each signal to the bot, until the returned function is called. */
  watch(bot: BotId, wake: (chat: ChatId) => void): () => void;

  /** Stores an immutable JSON value, such as a step or a long text. The same value gives the same key. */
  put(run: RunId, value: unknown): Promise<string>;
  /** Throws if the value is gone or damaged. */
  get(run: RunId, key: string): Promise<unknown>;

  /** Stores a finished run permanently. Idempotent. */
  archive(run: Run): Promise<void>;
  archived(run: RunId): Promise<Run | undefined>;
  /** The archived run of this chat that posted the message. Without a chat, one that format 1 archived is not found. */
  archivedByMessage(chat: ChatId | undefined, messageId: string): Promise<Run | undefined>;
  /** Archived runs, newest first. Without a filter, the cost does not grow with the archive. */
  runs(query: RunQuery): Promise<RunPage>;
  /** Removes what `put` stored for runs archived before `before`. Returns how many runs that was. */
  prune(before: Ms): Promise<number>;
  /**
   * Removes the texts from the records and summaries of those runs, each after `first`, and from the history of
   * their chats' states. Returns how many runs that was.
   */
  eraseTexts(before: Ms, first: (run: Summary) => Promise<void>): Promise<number>;
  /**
   * Removes a chat's archived runs, their steps and those of `unarchived`, its documents, its damaged copies and
   * the history of its state. No bot may be working in the chat. Returns how many runs that was.
   */
  deleteChat(chat: ChatId, unarchived: RunId[]): Promise<number>;

  /** What has been set aside, in one chat or in all, oldest first. It is listed until its copy is removed. */
  damage(chat?: ChatId): Promise<Damage[]>;
  /** Reads every chat's state and documents, to find damage that no bot has met yet. It changes nothing. */
  scanForDamage(): Promise<DamagedPart[]>;

  /** The keys of a chat's documents of one kind, in no order. A key too long to be stored as it is may be missing. */
  documentKeys(chat: ChatId, kind: Pick<DocumentKind<unknown>, "name">): Promise<string[]>;
  /** The value may be shared, and frozen. */
  readDocument<T>(chat: ChatId, kind: DocumentKind<T>, key: string): Promise<T>;
  /** As `update`, and not to be called from inside it. */
  updateDocument<T>(chat: ChatId, kind: DocumentKind<T>, key: string, change: (current: T) => T): Promise<T>;

  /** Takes the bot's lock, until this process ends or the store closes. False if another process has it. */
  occupy(bot: BotId): Promise<boolean>;
  /** Whether a living process, this one included, has the bot's lock. */
  isOccupied(bot: BotId): Promise<boolean>;
  /** Writes a heartbeat. Atomic, but not synced to disk, as it is written every few seconds. */
  announce(presence: Presence): Promise<void>;
  presences(): Promise<Presence[]>;

  /** Waits for writes under way, then releases locks and watches. */
  close(): Promise<void>;
}

/** A store, with the parts that differ between one host (lowdb) and several (PostgreSQL). */
export interface CrewStore extends Store {
  /** The clock that all processes of the crew share. */
  clock: Clock;
  /** As `occupy`. With a database it waits as a standby, and gives false only once `signal` aborts. */
  takeOver(bot: BotId, signal: AbortSignal): Promise<boolean>;
  /** Resolves, with the reason, when this process may have lost its bot's lock. */
  displaced: Promise<string>;
  standbys(): Promise<Standby[]>;
}
