import { z } from "zod";
import type { Message } from "../a2a/message.js";
import type { ChatId, Place } from "../run/state.js";
import type { Ms } from "../support/clock.js";
import { type Api, list } from "./api.js";
import { readStored } from "./incoming.js";
import type { Account, Outcome } from "./port.js";

const BOT_PAGES_MAX = 5;
const GROUPS_PER_PAGE = 100;
const HISTORY_PAGES_MAX = 10; // Of 50 messages each. Older ones are left out.

const id = z.string().min(1);
const name = z.string().catch("");

export function identify(api: Api): Promise<Outcome<Account>> {
  // Unlike other answers, this one has no `data`.
  const answer = z
    .object({ bot: z.object({ open_id: id, app_name: name }) })
    .transform(({ bot }) => ({ openId: bot.open_id, name: bot.app_name }));
  return api({ route: "identify", path: "/bot/v3/info", answer });
}

export function botsIn(api: Api, chat: ChatId): Promise<Outcome<Account[]>> {
  return list(api, {
    route: "bots",
    path: `/im/v1/chats/${encodeURIComponent(chat)}/members/bots`,
    row: z
      .object({ bot_id: id, bot_name: name })
      .transform((bot) => ({ openId: bot.bot_id, name: bot.bot_name })),
    pagesMax: BOT_PAGES_MAX,
  });
}

export async function groups(api: Api, count: number): Promise<Outcome<ChatId[]>> {
  const chats = await list(api, {
    route: "groups",
    path: "/im/v1/chats",
    query: { sort_type: "ByActiveTimeDesc", page_size: Math.min(count, GROUPS_PER_PAGE) },
    row: z.object({ chat_id: id }).transform((chat) => chat.chat_id),
    pagesMax: Math.ceil(count / GROUPS_PER_PAGE),
  });
  // A group that becomes active between two pages is on both.
  return chats.ok ? { ok: true, value: [...new Set(chats.value)].slice(0, count) } : chats;
}

/** Read newest first, because a thread cannot be asked for a start time, and the newest matter most. */
export async function history(api: Api, place: Place, since: Ms): Promise<Outcome<Message[]>> {
  const container =
    place.thread === undefined
      ? {
          container_id_type: "chat",
          container_id: place.chat,
          start_time: Math.max(Math.floor(since / 1000), 0),
        }
      : { container_id_type: "thread", container_id: place.thread };
  const messages = await list(api, {
    route: "history",
    path: "/im/v1/messages",
    query: { ...container, sort_type: "ByCreateTimeDesc", page_size: 50 },
    row: z.unknown().transform((item) => readStored(item, place.direct)),
    pagesMax: HISTORY_PAGES_MAX,
    enough: (rows) => rows.some((message) => message !== undefined && message.createdAt < since),
  });
  if (!messages.ok) return messages;
  const recent = messages.value.flatMap((message) => (message && message.createdAt >= since ? message : []));
  return { ok: true, value: recent.toReversed() };
}

export async function senderOf(api: Api, messageId: string): Promise<Outcome<string>> {
  const item = z.object({ sender: z.object({ id: z.string(), id_type: z.string() }) });
  const message = await api({
    route: "message",
    path: `/im/v1/messages/${encodeURIComponent(messageId)}`,
    query: { user_id_type: "union_id" },
    answer: z.object({ data: z.object({ items: z.tuple([item], z.unknown()) }) }),
  });
  if (!message.ok) return message;
  const { sender } = message.value.data.items[0];
  if (sender.id_type === "union_id" && sender.id !== "") return { ok: true, value: sender.id };
  return { ok: false, next: "give-up", detail: "Feishu gives no union_id for the sender of this message." };
}
