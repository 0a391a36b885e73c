import { z } from "zod";
import type { ChatId } from "../core/state.js";
import { type DocumentKind, type Store, unlessNewer } from "../store/store.js";
import { foldName } from "../support/text.js";

const ID_END_LENGTH = 6;

const nameSchema = z.object({
  /** A group's name, or for a direct chat its person's. */
  name: z.string().optional(),
  /** When Feishu last gave the name, or was asked for it in vain. */
  at: z.number().optional(),
});

/** Stored with the chat, so that deleting the chat deletes it. */
export const CHAT_NAME: DocumentKind<z.infer<typeof nameSchema>> = {
  name: "chat-name",
  schema: nameSchema,
  empty: () => ({}),
};

/** The chats whose names are known. A name that several chats share is followed by the end of each one's id. */
export async function chatNames(store: Store): Promise<Map<ChatId, string>> {
  const names = new Map<ChatId, string>();
  const uses = new Map<string, number>();
  for (const chat of await store.chats()) {
    const { name } = (await unlessNewer(() => store.readDocument(chat, CHAT_NAME, "all"))) ?? {};
    if (!name) continue;
    names.set(chat, name);
    uses.set(foldName(name), (uses.get(foldName(name)) ?? 0) + 1);
  }
  for (const [chat, name] of names)
    if (uses.get(foldName(name)) !== 1) names.set(chat, `${name} (${shortChatId(chat)})`);
  return names;
}

/** The end of an id, which is enough to tell a crew's chats apart. */
export function shortChatId(chat: ChatId): string {
  return chat.length > ID_END_LENGTH ? `…${chat.slice(-ID_END_LENGTH)}` : chat;
}
