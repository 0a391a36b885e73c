import { isDeepStrictEqual } from "node:util";
import { chatSchema, type Run } from "../../core/state.js";
import type { Ms } from "../../support/clock.js";
import { decode, encode } from "../format.js";
import { stateOf } from "../journal.js";
import type { ChatContents, FolderReader, StoredStep } from "../lowdb/folder-reader.js";
import * as format1 from "../migrations/format-1.js";
import { shortHash, escapeId } from "../names.js";
import { DatabaseError, type Presence, presenceSchema } from "../store.js";
import { archivedRun, insertRun } from "./archive.js";
import { lockChat, readJournal, writeSnapshot } from "./chats.js";
import type { Query } from "./connection.js";
import type { Database } from "./database.js";
import { writePresence } from "./presences.js";
import { insertStep } from "./steps.js";

const BATCH_ROWS = 100;

/** `newer`: only the database has changed since the last copy. `conflict`: it has other data, which is kept. */
type Outcome = "copied" | "same" | "newer" | "conflict";

export type Tally = Record<Exclude<Outcome, "conflict">, number> & { conflicts: string[] };

interface Copier<T> {
  label(item: T): string;
  copy(query: Query, item: T): Promise<Outcome>;
  batchSize: number;
}

/**
 * Each item is read back before its transaction commits. What a chat refers to goes first.
 * The presences go last, because a starting bot takes them as proof that the copy is complete.
 */
export async function copyFolder(contents: FolderReader, database: Database): Promise<Record<string, Tally>> {
  return {
    steps: await copyAll(database, contents.steps(), STEPS),
    "finished runs": await copyAll(database, contents.runs(), RUNS),
    chats: await copyAll(database, contents.chats(), CHATS),
    bots: await copyAll(database, await contents.presences(), PRESENCES),
  };
}

async function copyAll<T>(
  database: Database,
  items: AsyncIterable<T> | T[],
  copier: Copier<T>,
): Promise<Tally> {
  const tally: Tally = { copied: 0, same: 0, newer: 0, conflicts: [] };
  const pending: T[] = [];
  const flush = async (): Promise<void> => {
    const batch = pending.splice(0);
    const outcomes = await database.transaction(async (query) => {
      const done: [T, Outcome][] = [];
      for (const item of batch) done.push([item, await copier.copy(query, item)]);
      return done;
    });
    for (const [item, outcome] of outcomes) {
      if (outcome === "conflict") tally.conflicts.push(copier.label(item));
      else tally[outcome]++;
    }
  };
  for await (const item of items) if (pending.push(item) >= copier.batchSize) await flush();
  await flush();
  return tally;
}

function outcomeOf(what: string, written: boolean, equal: boolean): Outcome {
  if (written && !equal)
    throw new DatabaseError({
      zh: `${what} 的副本读回后不一致，已撤销复制。`,
      en: `The copy of ${what} reads back changed, so it was undone.`,
    });
  if (written) return "copied";
  return equal ? "same" : "conflict";
}

const STEPS: Copier<StoredStep> = {
  batchSize: BATCH_ROWS,
  label: ({ run, key }) => `step ${key} of run ${run}`,
  async copy(query, step) {
    const written = await insertStep(query, step);
    const select = "select value from crew_steps where run = $1 and key = $2";
    const [row] = await query<{ value: string }>(select, [step.run, step.key]);
    return outcomeOf(this.label(step), written, row?.value === step.value);
  },
};

const RUNS: Copier<{ run: Run; at: Ms }> = {
  batchSize: BATCH_ROWS,
  label: ({ run }) => `run ${run.id}`,
  async copy(query, item) {
    const written = await insertRun(query, item.run, item.at);
    const inDatabase = await archivedRun(query, item.run.id);
    if (inDatabase?.erased !== item.run.erased && !written) return inDatabase?.erased ? "newer" : "same";
    return outcomeOf(this.label(item), written, isDeepStrictEqual(inDatabase, item.run));
  },
};

/** A chat is copied whole or not at all, since its documents refer to each other. */
const CHATS: Copier<ChatContents> = {
  batchSize: 1,
  label: ({ name }) => `chat ${name}`,
  async copy(query, chat) {
    const { name, stored, documents } = chat;
    const { origin } = await lockChat(query, name);
    const target = await readChat(query, name);
    const [folderDigest, inDatabase] = [digestOf(chat), digestOf(target)];
    if (inDatabase === folderDigest) return "same";
    if (!isAsLastCopied(target, origin) && inDatabase !== EMPTY_DIGEST)
      return isAsLastCopied(chat, origin) ? "newer" : "conflict";
    // The folder's chat is partly damaged, so the earlier copy may be the only complete one.
    if (chat.partial && inDatabase !== EMPTY_DIGEST) return "conflict";

    await query("delete from crew_journal where chat = $1", [name]);
    await query("delete from crew_documents where chat = $1", [name]);
    await query("update crew_chats set origin = $2, live = false where chat = $1", [name, folderDigest]);
    if (stored) await writeSnapshot(query, name, stateOf(stored));
    for (const { kind, key, value } of documents) {
      await query("insert into crew_documents values ($1, $2, $3, $4)", [name, kind, key, value]);
    }
    return outcomeOf(this.label(chat), true, digestOf(await readChat(query, name)) === folderDigest);
  },
};

const PRESENCES: Copier<Presence> = {
  batchSize: 1,
  label: ({ bot }) => `bot ${bot}`,
  async copy(query, presence) {
    const [name, value] = [escapeId(presence.bot), encode(presence)];
    const stored = async (): Promise<string | undefined> =>
      (
        await query<{ value: string }>("select value from crew_presences where bot = $1 for update", [name])
      )[0]?.value;
    const inDatabase = await stored();
    if (inDatabase === value) return "same";
    const known = decode("A row of crew_presences", inDatabase ?? "", presenceSchema);
    if ("data" in known && known.data.at >= presence.at) return "newer";
    await writePresence(query, presence);
    return outcomeOf(this.label(presence), true, (await stored()) === value);
  },
};

async function readChat(query: Query, name: string): Promise<ChatContents> {
  const select =
    "select kind, key, value from crew_documents where chat = $1 and value is not null for update";
  return { name, stored: (await readJournal(query, name))?.stored, documents: await query(select, [name]) };
}

/** `origin` is the hash of what was last copied. A release of format 1 hashed the chat in that format. */
function isAsLastCopied(chat: ChatContents, origin: string | null): boolean {
  const { stored, documents } = chat;
  if (origin === digestOf(chat)) return true;
  return stored?.format === 1 && origin === hashOfChat(format1.chatSchema.parse(stored.data), documents);
}

function digestOf({ stored, documents }: Omit<ChatContents, "name">): string {
  return hashOfChat(stored && chatSchema.parse(stateOf(stored)), documents);
}

/** `state` must be freshly parsed: that puts its fields in one order, which edits do not. */
function hashOfChat(state: unknown, documents: ChatContents["documents"]): string {
  const texts = documents.map(({ kind, key, value }) => `${kind}.${key}.${value}`).toSorted();
  return shortHash(JSON.stringify([state, texts]));
}

const EMPTY_DIGEST = digestOf({ stored: undefined, documents: [] });
