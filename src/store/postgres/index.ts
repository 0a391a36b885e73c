import { Mutex } from "async-mutex";
import type { Clock } from "../../support/clock.js";
import type { Log } from "../../support/log.js";
import { encode } from "../format.js";
import { shortHash, escapeId } from "../names.js";
import { pendingWrites } from "../pending-writes.js";
import type { CrewStore, StoredBotId } from "../store.js";
import { archivedRun, eraseTexts, findRuns, insertRun, runByMessage } from "./archive.js";
import { Chats } from "./chats.js";
import { addressOf, type Query } from "./connection.js";
import { listDamage } from "./damage.js";
import { Database } from "./database.js";
import { deleteChat } from "./delete-chat.js";
import { documentKeys, readDocument, scanDocuments, updateDocument } from "./documents.js";
import { Leases } from "./leases.js";
import { readPresences, writePresence } from "./presences.js";
import { prepareSchema } from "./schema.js";
import { Session } from "./session.js";
import { getStep, insertStep, prune } from "./steps.js";

/** A database whose schema is up to date. One that cannot be reached fails at once. */
export async function openDatabase(url: string, log: Log): Promise<Database> {
  const database = new Database(url, log);
  try {
    await database.once(({ query }) => prepareSchema(query, addressOf(url)));
    return database;
  } catch (error) {
    await database.end();
    throw error;
  }
}

/** The store in PostgreSQL. ../README.md describes what is in it. */
export async function openPostgres(url: string, options: { log: Log; clock?: Clock }): Promise<CrewStore> {
  const { log } = options;
  const database = await openDatabase(url, log);
  const session = new Session(database);
  await session.syncClock().catch(async (error: unknown) => {
    await Promise.all([session.end(), database.end()]);
    throw error;
  });
  const clock = options.clock ?? session.clock;
  const chats = new Chats(database);
  const leases = new Leases(database, session, log);
  const renewing = leases.renewUntilClosed();
  const writes = pendingWrites();
  const write = async (work: (query: Query) => Promise<unknown>): Promise<void> => {
    await writes.track(database.transaction(work));
  };
  const announcing = new Mutex();
  let closed: Promise<void> | undefined;

  async function close(): Promise<void> {
    database.stopRetrying();
    await Promise.all([writes.allSettled(), renewing]);
    await leases.releaseAll();
    await Promise.all([session.end(), database.end()]);
  }

  return {
    clock,
    storedIdOf: (bot) => bot as StoredBotId,

    read: (chat) => chats.read(chat),
    update: (chat, change) => writes.track(chats.update(chat, change)),
    liveChats: () => chats.live(),
    busyChats: () => chats.busy(),
    chats: () => chats.all(),

    signal: (bot, chat) =>
      void writes
        .track(session.signal(bot, chat))
        .catch((err: unknown) =>
          log.debug({ err, bot, chat }, "Could not signal the bot. It will find the change by polling."),
        ),
    watch: (bot, wake) => session.watch(bot, wake),

    async put(run, data) {
      const value = encode(data);
      const key = shortHash(value);
      await write((query) => insertStep(query, { run: escapeId(run), key, at: clock.now(), value }));
      return key;
    },
    get: (run, key) => getStep(database.query, run, key),

    archive: (run) => write((query) => insertRun(query, run, clock.now())),
    archived: (run) => archivedRun(database.query, run),
    archivedByMessage: (chat, messageId) => runByMessage(database, chat, messageId),
    runs: (query) => findRuns(database, query),
    prune: (before) => writes.track(prune(database, chats, before)),
    eraseTexts: (before, first) => writes.track(eraseTexts(database, chats, before, first)),
    deleteChat: (chat, unarchived) =>
      writes.track(
        chats.rewrite(chat).then(() => database.transaction((query) => deleteChat(query, chat, unarchived))),
      ),

    damage: (chat) => listDamage(database.query, chat),
    scanForDamage: async () => [...(await chats.scanForDamage()), ...(await scanDocuments(database.query))],

    documentKeys: (chat, kind) => documentKeys(database.query, chat, kind.name),
    readDocument: (chat, kind, key) => readDocument(database, chat, kind, key),
    updateDocument: (chat, kind, key, change) =>
      writes.track(updateDocument(database, chat, kind, key, change)),

    occupy: (bot) => writes.track(leases.occupy(bot)),
    takeOver: (bot, signal) => leases.takeOver(bot, signal),
    displaced: leases.displaced,
    standbys: () => leases.standbys(),
    isOccupied: (bot) => leases.isOccupied(bot),
    // One write at a time, so that an older heartbeat cannot replace a newer one.
    announce: (presence) =>
      writes.track(announcing.runExclusive(() => write((query) => writePresence(query, presence)))),
    presences: () => readPresences(database.query),

    close: () => (closed ??= close()),
  };
}
