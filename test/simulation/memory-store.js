import { createHash } from "node:crypto";
import { isBusy } from "../../dist/core/due.js";
import { chatSchema, emptyChat, isLive } from "../../dist/core/state.js";
import { summarize } from "../../dist/core/summary.js";
import { editsBetween } from "../../dist/store/edits.js";
import { matches } from "../../dist/store/query.js";
import { BadCursorError } from "../../dist/store/store.js";
import { systemClock } from "../../dist/support/clock.js";

/**
 * A crew's data in memory, with no timers and no I/O. Each `open()` is one process's view of it.
 * Values are shared, not copied, so nobody may change one. The clock only dates archived runs.
 */
export function memoryDisk(clock = systemClock, { checksEdits = true } = {}) {
  const chats = new Map();
  const lines = new Map();
  const steps = new Map();
  const archive = new Map();
  const documents = new Map();
  const presences = new Map();
  const occupants = new Map();
  const watches = new Set();

  const read = (id) => chats.get(id) ?? emptyChat(id);
  const runs = () => [...archive.values()].map(({ run }) => run);
  const documentKey = (chat, kind, key) => JSON.stringify([chat, kind.name, key]);
  const readDocument = (chat, kind, key) => {
    const id = documentKey(chat, kind, key);
    return documents.has(id) ? documents.get(id) : kind.empty();
  };

  function open() {
    const updates = new Set();
    const store = {
      storedIdOf: (bot) => bot,
      damage: async () => [],

      read: async (id) => read(id),
      update(id, change) {
        const turn = async () => {
          const current = read(id);
          const next = await change(current);
          const { damage } = checksEdits ? editsBetween(chatSchema, current, next) : {};
          if (damage) throw new Error(damage);
          if (next !== current) chats.set(id, next);
          return next;
        };
        const result = (lines.get(id) ?? Promise.resolve()).then(turn, turn);
        lines.set(id, result);
        updates.add(result);
        return result.finally(() => updates.delete(result));
      },
      liveChats: async () => [...chats].filter(([, chat]) => isLive(chat)).map(([id]) => id),
      busyChats: async () => [...chats].filter(([, chat]) => isBusy(chat)).map(([id]) => id),
      chats: async () => [
        ...new Set([...chats.keys(), ...[...documents.keys()].map((id) => JSON.parse(id)[0])]),
      ],

      signal(bot, chat) {
        // Later, as on a real store: a watcher never runs inside the signaller's call.
        void Promise.resolve().then(() => {
          for (const watch of watches) if (watch.bot === bot) watch.wake(chat);
        });
      },
      watch(bot, wake) {
        const watch = { store, bot, wake };
        watches.add(watch);
        return () => void watches.delete(watch);
      },

      async put(run, value) {
        const key = createHash("sha1").update(JSON.stringify(value)).digest("hex");
        steps.set(run, (steps.get(run) ?? new Map()).set(key, value));
        return key;
      },
      async get(run, key) {
        const kept = steps.get(run);
        if (!kept?.has(key)) throw new Error(`step ${key} of run ${run} is gone`);
        return kept.get(key);
      },

      async archive(run) {
        if (!archive.has(run.id)) archive.set(run.id, { run, at: clock.now() });
      },
      archived: async (id) => archive.get(id)?.run,
      archivedByMessage: async (chat, messageId) =>
        runs().find(
          (run) => [undefined, run.place.chat].includes(chat) && Object.hasOwn(run.messages, messageId),
        ),
      async runs(query) {
        const { cursor = String(archive.size), since = 0, count } = query;
        if (!/^\d+$/.test(cursor)) throw new BadCursorError();
        const older = runs().slice(0, Number(cursor)).map(summarize);
        const found = older
          .filter((run) => archive.get(run.id).at >= since && matches(run, query))
          .toReversed();
        const next = found.length > count ? String(older.indexOf(found[count]) + 1) : undefined;
        return { runs: found.slice(0, count), next };
      },
      prune: async (before) => [...archive].filter(([id, { at }]) => at < before && steps.delete(id)).length,

      documentKeys: async (chat, kind) =>
        [...documents.keys()]
          .map((id) => JSON.parse(id))
          .flatMap(([of, name, key]) => (of === chat && name === kind.name ? key : [])),
      readDocument: async (chat, kind, key) => readDocument(chat, kind, key),
      async updateDocument(chat, kind, key, change) {
        const next = change(readDocument(chat, kind, key));
        documents.set(documentKey(chat, kind, key), next);
        return next;
      },

      async occupy(bot) {
        if (!occupants.has(bot)) occupants.set(bot, store);
        return occupants.get(bot) === store;
      },
      isOccupied: async (bot) => occupants.has(bot),
      announce: async (presence) => void presences.set(presence.bot, presence),
      presences: async () => [...presences.values()],

      async close() {
        while (updates.size > 0) await Promise.allSettled(updates);
        for (const [bot, occupant] of occupants) if (occupant === store) occupants.delete(bot);
        for (const watch of watches) if (watch.store === store) watches.delete(watch);
      },
    };
    return store;
  }

  return { open, chats: () => [...chats.values()], runs };
}
