import { createHash } from "node:crypto";
import { type Chat, emptyChat, isLive, type Run } from "../../src/run/state.js";
import { summarize } from "../../src/run/summary.js";
import type { Presence, Store } from "../../src/store/store.js";
import { type Clock, systemClock } from "../../src/support/clock.js";

/**
 * A crew's data in memory, with no timers and no I/O. Each `open()` is one process's view of it.
 * Values are shared, not copied, so nobody may change one. The clock only dates archived runs.
 */
export function memoryDisk(clock: Pick<Clock, "now"> = systemClock) {
  const chats = new Map<string, Chat>();
  const lines = new Map<string, Promise<unknown>>();
  const steps = new Map<string, Map<string, unknown>>();
  const archive = new Map<string, { run: Run; at: number }>();
  const documents = new Map<string, unknown>();
  const presences = new Map<string, Presence>();
  const occupants = new Map<string, Store>();
  const watches = new Set<{ store: Store; bot: string; wake: (chat: string) => void }>();

  const read = (id: string) => chats.get(id) ?? emptyChat(id);
  const runs = () => [...archive.values()].map(({ run }) => run);
  const documentKey = (chat, kind, key) => JSON.stringify([chat, kind.name, key]);
  const readDocument = (chat, kind, key) => {
    const id = documentKey(chat, kind, key);
    return documents.has(id) ? documents.get(id) : kind.empty();
  };

  function open(): Store {
    const updates = new Set<Promise<unknown>>();
    const store: Store = {
      read: async (id) => read(id),
      update(id, change) {
        const turn = async () => {
          const current = read(id);
          const next = await change(current);
          if (next !== current) chats.set(id, next);
          return next;
        };
        const result = (lines.get(id) ?? Promise.resolve()).then(turn, turn);
        lines.set(id, result);
        updates.add(result);
        return result.finally(() => updates.delete(result));
      },
      liveChats: async () => [...chats].filter(([, chat]) => isLive(chat)).map(([id]) => id),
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
        runs().find((run) => run.place.chat === chat && Object.hasOwn(run.messages, messageId)),
      recent: async (count) => runs().toReversed().slice(0, count).map(summarize),
      prune: async (before) => [...archive].filter(([id, { at }]) => at < before && steps.delete(id)).length,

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

  return { open, chats: (): Chat[] => [...chats.values()], runs };
}
