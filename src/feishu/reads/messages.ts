import { z } from "zod";
import type { Place } from "../../core/state.js";
import type { Message } from "../../protocol/message.js";
import type { Ms } from "../../support/clock.js";
import type { Period } from "../../support/period.js";
import type { Api } from "../api/client.js";
import type { Reply } from "../api/http.js";
import { listPages } from "../api/pagination.js";
import { parseRestMessage } from "../incoming/message.js";
import { messagePath } from "../outgoing/send.js";
import type { Fetched, Listed, Outcome } from "../port.js";

const HISTORY_PAGES_MAX = 10; // Older messages are left out.
const MESSAGES_PER_PAGE = 50;
const MESSAGE_GONE = [230011, 230110];
const CARDS_REREAD_MAX = 20; // Each costs a call. A bundle's further cards stay in their reduced form.
const INTERNAL_ERROR = 2200;
const WITH_NAMES = { with_sender_name: "true" };
/** Without this parameter, Feishu returns a placeholder for a card of version 2.0. */
const WITH_CARDS = { ...WITH_NAMES, card_msg_content_type: "user_card_content" };

const itemSchema = z.looseObject({
  message_id: z.string().catch(""),
  upper_message_id: z.string().nullish(),
});
const itemsSchema = z.object({ data: z.object({ items: z.array(itemSchema) }) });

export function history(api: Api, place: Place, since: Ms): Promise<Outcome<Listed>> {
  return between(api, place, { start: since, end: Infinity }, HISTORY_PAGES_MAX * MESSAGES_PER_PAGE);
}

export async function latest(api: Api, place: Place, count: number): Promise<Outcome<Message[]>> {
  const always = { start: 0, end: Infinity };
  const read = await listNewestFirst(
    api,
    place,
    always,
    HISTORY_PAGES_MAX,
    (messages) => messages.length >= count,
  );
  return read.ok ? { ok: true, value: read.value.rows.slice(0, count).toReversed() } : read;
}

export async function between(
  api: Api,
  place: Place,
  period: Period,
  countMax: number,
): Promise<Outcome<Listed>> {
  const { start, end } = period;
  const read = await listNewestFirst(
    api,
    place,
    period,
    Math.ceil(countMax / MESSAGES_PER_PAGE),
    (messages) => messages.some(({ createdAt }) => createdAt < start),
  );
  if (!read.ok) return read;
  const messages = read.value.rows.filter(({ createdAt }) => start <= createdAt && createdAt < end);
  return { ok: true, value: { messages: messages.toReversed(), isCut: read.value.isCut } };
}

/** Reads newest first, because a thread cannot be asked for a start time, and the newest matter most. */
function listNewestFirst(
  api: Api,
  place: Place,
  { start, end }: Period,
  pagesMax: number,
  enough: (messages: readonly Message[]) => boolean,
): Promise<Outcome<{ rows: Message[]; isCut: boolean }>> {
  const container =
    place.thread === undefined
      ? {
          container_id_type: "chat",
          container_id: place.chat,
          // Feishu does not say whether the bounds are inclusive, so each is a second wider.
          start_time: Math.max(Math.floor(start / 1000) - 1, 0),
          ...(end < Infinity && { end_time: Math.ceil(end / 1000) + 1 }),
        }
      : { container_id_type: "thread", container_id: place.thread };
  return withCardsIfPossible((view) =>
    listPages(api, {
      route: place.direct ? "history" : "groupHistory",
      path: "/im/v1/messages",
      query: { ...container, ...view, sort_type: "ByCreateTimeDesc", page_size: MESSAGES_PER_PAGE },
      row: z
        .unknown()
        .transform((item) => parseRestMessage(item, place.direct))
        .pipe(z.custom<Message>(Boolean)),
      pagesMax,
      enough,
    }),
  );
}

/** Feishu fails on many forwarded bundles when it is asked for the full content of cards. */
async function withCardsIfPossible<T>(
  read: (view: Record<string, string>) => Promise<Reply<T>>,
): Promise<Reply<T>> {
  const reply = await read(WITH_CARDS);
  return reply.code === INTERNAL_ERROR ? read(WITH_NAMES) : reply;
}

export async function fetchMessage(
  api: Api,
  place: Place,
  messageId: string,
): Promise<Outcome<Fetched | undefined>> {
  const route = place.direct ? "message" : "groupMessage";
  const get = (target: string, query: Record<string, string>): Promise<Reply<z.infer<typeof itemsSchema>>> =>
    api({ route, path: messagePath(target), query, answer: itemsSchema });
  let reduced = false;
  const read = await withCardsIfPossible((view) => {
    reduced = view !== WITH_CARDS;
    return get(messageId, view);
  });
  if (!read.ok) return MESSAGE_GONE.includes(read.code ?? 0) ? { ok: true, value: undefined } : read;
  const { items } = read.value.data;
  const cards = reduced ? items.filter((item) => item.msg_type === "interactive") : [];
  for (const card of cards.slice(0, CARDS_REREAD_MAX)) {
    // A card that is refused, as another tenant's is, keeps its reduced content.
    const full = await get(card.message_id, WITH_CARDS);
    if (full.ok) card.body = full.value.data.items[0]?.body ?? card.body;
  }
  // Each item is used once, so that a cycle of ids cannot recurse for ever.
  const unplaced = new Set(items);
  const treeOf = (item: z.infer<typeof itemSchema>): Fetched[] => {
    const message = unplaced.delete(item) ? parseRestMessage(item, place.direct) : undefined;
    if (message === undefined) return [];
    const children = items.filter((other) => other.upper_message_id === item.message_id);
    return [{ message, children: children.flatMap(treeOf) }];
  };
  const top = items.find((item) => item.message_id === messageId);
  return { ok: true, value: top && treeOf(top)[0] };
}

export async function senderOf(api: Api, messageId: string): Promise<Outcome<string>> {
  const item = z.object({ sender: z.object({ id: z.string(), id_type: z.string() }) });
  const message = await api({
    route: "groupMessage",
    path: messagePath(messageId),
    query: { user_id_type: "union_id" },
    answer: z.object({ data: z.object({ items: z.tuple([item], z.unknown()) }) }),
  });
  if (!message.ok) return message;
  const { sender } = message.value.data.items[0];
  if (sender.id_type === "union_id" && sender.id !== "") return { ok: true, value: sender.id };
  return {
    ok: false,
    next: "give-up",
    detail: {
      zh: "飞书没有给出这条消息发送者的 union_id。",
      en: "Feishu gives no union_id for the sender of this message.",
    },
  };
}
