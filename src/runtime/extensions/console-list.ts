import { z } from "zod";
import type { ChatId } from "../../core/state.js";
import type { Store } from "../../store/store.js";
import { hasAllWords } from "../../support/search.js";
import type { ItemPage, ListItem } from "./console-types.js";
import {
  type ConsoleRoute,
  countParam,
  HttpError,
  idParam,
  integerParam,
  parseInput,
  searchParam,
} from "./console.js";

const listQuery = z.strictObject({
  text: searchParam,
  chat: idParam.optional(),
  offset: integerParam(0, 1e9).default(0),
  count: countParam,
});
const deleteQuery = z.strictObject({ chat: idParam, key: idParam });

interface ItemSource {
  /** The chat's items that match the search text. A higher score is listed first. */
  find(chat: ChatId, text: string): Promise<{ item: ListItem; score: number }[]>;
  /** False if there was none. */
  remove(chat: ChatId, key: string): Promise<boolean>;
}

/** The routes that search and delete one kind of item in every chat. */
export function listRoutes(path: string, store: Store, source: ItemSource): ConsoleRoute[] {
  async function list(query: unknown): Promise<ItemPage> {
    const { text = "", chat, offset, count } = parseInput(listQuery, query);
    const found = [];
    for (const id of await store.chats()) if (id === (chat ?? id)) found.push(await source.find(id, text));
    const ranked = found.flat().sort((a, b) => b.score - a.score);
    return { items: ranked.slice(offset, offset + count).map(({ item }) => item), total: ranked.length };
  }

  async function remove(query: unknown): Promise<object> {
    const { chat, key } = parseInput(deleteQuery, query);
    // The chat is checked first, because a write would create it.
    if ((await store.chats()).includes(chat) && (await source.remove(chat, key))) return { chat, key };
    throw new HttpError(404, {
      zh: `会话 ${chat} 的 ${path} 里没有“${key}”，它可能已被删除。`,
      en: `Chat ${chat} has no "${key}" in its ${path}. It may have been deleted already.`,
    });
  }

  return [
    { method: "get", path, handle: list },
    { method: "delete", path, handle: remove },
  ];
}

export function itemMatches({ key, text, facts }: ListItem, search: string): boolean {
  return hasAllWords([key, text, ...Object.values(facts)], search);
}
