import { freeze } from "immer";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { isFinished } from "../core/due.js";
import { type Chat, type ChatId, chatSchema, isLive, type RunId } from "../core/state.js";
import { applyEdits, editSchema } from "./edits.js";
import { validate, decodeEnvelope, type Decoded, FORMAT } from "./format.js";
import * as format1 from "./migrations/format-1.js";
import { convertChat } from "./migrations/index.js";

// Both stores keep a chat's state as a journal: a snapshot, then one entry of edits for each commit.

const LIVE_BYTES_MAX = 256 * 1024;
const IDLE_BYTES_MAX = 32 * 1024;
const SNAPSHOT_FACTOR = 3;
const CACHE_BYTES_MAX = 8 * 2 ** 20; // Counted in journal bytes.
const REPLICA_BYTES_MIN = 16 * 1024; // What a shorter journal is counted as.

const entrySchema = z.array(editSchema);

/** A chat in the format of its journal. Edits name fields by path, so they apply only to that format's shape. */
export type StoredChat = { format: 1; data: format1.Chat } | { format: typeof FORMAT; data: Chat };

/** A journal, as far as one process has read it. */
export interface Replica {
  stored: StoredChat;
  snapshotBytes: number;
  bytes: number;
}

const converted = new WeakMap<format1.Chat, Chat>();

/** The chat in the current format. An old one is converted here, once, and not after each entry of its journal. */
export function stateOf({ format, data }: StoredChat): Chat {
  if (format === FORMAT) return data;
  const state = converted.get(data) ?? freeze(convertChat(data), true);
  converted.set(data, state);
  return state;
}

/** Applies the next entry, which is the snapshot if there is no replica yet. */
export function replay(where: string, replica: Replica | undefined, text: string): Decoded<Replica> {
  const entry = decodeEnvelope(where, text);
  if ("damage" in entry) return entry;
  const { format, data } = entry;
  if (replica && replica.stored.format !== format)
    return { damage: "its format is not that of the snapshot" };
  const schema = format === 1 ? format1.chatSchema : chatSchema;
  const next = replica ? withEdits(schema, replica.stored.data, data) : validate<unknown>(schema, data);
  return "damage" in next
    ? next
    : { data: afterEntry(replica, { format, data: next.data } as StoredChat, text) };
}

function withEdits(schema: z.ZodType, chat: unknown, entry: unknown): Decoded<unknown> {
  const edits = validate(entrySchema, entry);
  return "damage" in edits ? edits : applyEdits(schema, chat, edits.data);
}

/** The replica after the entry `text`, which led to `stored`. An entry counts with its line break. */
export function afterEntry(replica: Replica | undefined, stored: StoredChat, text: string): Replica {
  const bytes = (replica?.bytes ?? 0) + Buffer.byteLength(text) + 1;
  return { stored: freeze(stored, true), snapshotBytes: replica?.snapshotBytes ?? bytes, bytes };
}

/** Snapshots get rarer as a state grows, so that all the bytes written stay in proportion to the edits. */
export function isSnapshotDue({ stored, bytes, snapshotBytes }: Replica, next: Chat): boolean {
  if (stored.format !== FORMAT) return true; // New edits do not fit an old snapshot.
  if (!isLive(next)) return bytes > IDLE_BYTES_MAX;
  return bytes > Math.max(LIVE_BYTES_MAX, snapshotBytes * SNAPSHOT_FACTOR);
}

/** The state without runs that a rollback has brought back after they had ended. Itself if there are none. */
export async function withoutEndedRuns(
  state: Chat,
  isArchived: (run: RunId) => Promise<boolean>,
): Promise<Chat> {
  const ended = new Set<RunId>();
  for (const run of Object.values(state.runs))
    if (!isFinished(state, run) && (await isArchived(run.id))) ended.add(run.id);
  if (ended.size === 0) return state;
  return {
    ...state,
    runs: Object.fromEntries(Object.entries(state.runs).filter(([id]) => !ended.has(id))),
    outbox: Object.fromEntries(Object.entries(state.outbox).filter(([, post]) => !ended.has(post.run))),
  };
}

/** An LRU cache of replicas. Each is only a starting point: every read asks the store for later entries. */
export class ReplicaCache<T extends Replica> {
  readonly #cache = new LRUCache<ChatId, T>({
    maxSize: CACHE_BYTES_MAX,
    // The size is capped because lru-cache would not store a larger entry at all.
    sizeCalculation: ({ bytes }) => Math.min(Math.max(bytes, REPLICA_BYTES_MIN), CACHE_BYTES_MAX),
  });

  get(chat: ChatId): T | undefined {
    return this.#cache.get(chat);
  }

  set(chat: ChatId, replica: T): T {
    this.#cache.set(chat, replica);
    return replica;
  }
}
