import { resolve } from "node:path";
import { type Clock, systemClock } from "../../support/clock.js";
import type { Log } from "../../support/log.js";
import { pendingWrites } from "../pending-writes.js";
import type { Store, StoredBotId } from "../store.js";
import { archivedRun, archiveRun, runByMessage } from "./archive.js";
import { Bots } from "./bots.js";
import { Chats } from "./chats.js";
import { listDamage, scanForDamage } from "./damage.js";
import { deleteChat } from "./delete-chat.js";
import { type Disk, type FileSystem, systemFiles } from "./disk.js";
import { Documents } from "./documents.js";
import { eraseTexts } from "./erase-texts.js";
import { prepareFolder } from "./folder.js";
import { Locks } from "./locks.js";
import { prune } from "./prune.js";
import { findRuns } from "./search.js";
import { signal, removeStaleSignals, watch } from "./signals.js";
import { getStep, putStep } from "./steps.js";

export { type FileSystem, systemFiles };

/** The store in a folder on a local disk. ../README.md describes what is in it. */
export async function openStore(
  dataDir: string,
  { log, files = systemFiles, clock = systemClock }: { log: Log; files?: FileSystem; clock?: Clock },
): Promise<Store> {
  const disk: Disk = { root: resolve(dataDir), files, log, clock, syncedEntries: new Set() };
  await prepareFolder(disk);

  const locks = new Locks(disk);
  const documents = new Documents(disk, locks);
  const chats = new Chats(disk, locks);
  const bots = new Bots(disk);
  const watches = new Set<() => void>();
  const writes = pendingWrites();

  return {
    storedIdOf: (bot) => bot as StoredBotId,

    read: (chat) => chats.read(chat),
    update: (chat, change) => writes.track(chats.update(chat, change)),
    liveChats: () => chats.live(),
    busyChats: () => chats.busy(),
    chats: () => chats.all(),

    signal: (bot, chat) => void writes.track(signal(disk, bot, chat)),
    watch(bot, wake) {
      const stop = watch(disk, bot, wake);
      watches.add(stop);
      void writes.track(removeStaleSignals(disk, bot));
      return () => {
        watches.delete(stop);
        stop();
      };
    },

    put: (run, value) => writes.track(putStep(disk, run, value)),
    get: (run, key) => getStep(disk, run, key),

    archive: (run) => writes.track(archiveRun(disk, locks, run)),
    archived: (run) => archivedRun(disk, run),
    archivedByMessage: (chat, messageId) => runByMessage(disk, chat, messageId),
    runs: (query) => findRuns(disk, locks, query),
    prune: (before) => writes.track(prune(disk, locks, documents, chats, before)),
    eraseTexts: (before, first) => writes.track(eraseTexts(disk, locks, documents, chats, before, first)),
    deleteChat: (chat, unarchived) => writes.track(deleteChat(disk, locks, chats, chat, unarchived)),

    damage: (chat) => listDamage(disk, chat),
    scanForDamage: () => scanForDamage(disk),

    documentKeys: (chat, kind) => chats.documentKeys(chat, kind.name),
    readDocument: (chat, kind, key) => documents.read(chats.document(chat, kind, key)),
    updateDocument: (chat, kind, key, change) =>
      writes.track(documents.update(chats.document(chat, kind, key), change)),

    occupy: (bot) => writes.track(bots.occupy(bot)),
    isOccupied: (bot) => bots.isOccupied(bot),
    announce: (presence) => writes.track(bots.announce(presence)),
    presences: () => bots.presences(),

    async close() {
      await writes.allSettled();
      for (const stop of watches) stop();
      watches.clear();
      await bots.releaseAll();
    },
  };
}
