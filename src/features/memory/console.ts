import type { ChatId } from "../../core/state.js";
import { listRoutes } from "../../runtime/extensions/console-list.js";
import type { ListItem } from "../../runtime/extensions/console-types.js";
import type { ConsoleRoute, RouteContext } from "../../runtime/extensions/console.js";
import { hasAllWords } from "../../support/search.js";
import { ChatMemory } from "./chat-memory.js";
import { expiryOf, type Memory } from "./entry.js";

export function memoryRoutes({ store, clock }: RouteContext): ConsoleRoute[] {
  return listRoutes("memory", store, {
    async find(chat, text) {
      const memories = new ChatMemory(store, chat);
      // What a model would recall comes first, then those that have each word as a part, such as a half-typed word.
      const recalled = text === "" ? [] : await memories.search(text, clock.now());
      const scores = new Map(recalled.map(({ memory, score }) => [memory.key, score]));
      return (await memories.list(clock.now()))
        .filter(({ key, content }) => scores.has(key) || hasAllWords([key, content], text))
        .map((memory) => ({
          item: itemOf(chat, memory),
          score: text === "" ? memory.at : (scores.get(memory.key) ?? 0),
        }));
    },
    remove: async (chat, key) => (await new ChatMemory(store, chat).forget(key, clock.now())) !== undefined,
  });
}

function itemOf(chat: ChatId, memory: Memory): ListItem {
  const { key, content, author, requester, at } = memory;
  const expires = memory.class === "permanent" ? undefined : expiryOf(memory);
  const facts = { class: memory.class, author, requester };
  return { chat, key, text: content, facts, moments: { stored: at, expires } };
}
