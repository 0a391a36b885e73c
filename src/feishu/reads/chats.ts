import { z } from "zod";
import type { ChatId } from "../../core/state.js";
import type { Api } from "../api/client.js";
import { list } from "../api/pagination.js";
import { id, optionalId } from "../api/schemas.js";
import type { Account, ChatMember, Outcome, Person } from "../port.js";

const BOT_PAGES_MAX = 5;
const MEMBER_PAGES_MAX = 100; // Of 100 each.
const GROUPS_PER_PAGE = 100;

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

export function members(api: Api, chat: ChatId, wanted?: string): Promise<Outcome<ChatMember[]>> {
  return list(api, {
    route: "members",
    path: `/im/v1/chats/${encodeURIComponent(chat)}/members`,
    query: { member_id_type: "open_id", page_size: 100 },
    row: z
      .object({ member_id: id, tenant_key: optionalId })
      .transform((member) => ({ openId: member.member_id, tenant: member.tenant_key })),
    pagesMax: MEMBER_PAGES_MAX,
    enough: (rows) => rows.some(({ openId }) => openId === wanted),
  });
}

export function people(api: Api, chat: ChatId): Promise<Outcome<Person[]>> {
  return list(api, {
    route: "members",
    path: `/im/v1/chats/${encodeURIComponent(chat)}/members`,
    query: { member_id_type: "union_id", page_size: 100 },
    row: z.object({ member_id: id, name }).transform((row) => ({ unionId: row.member_id, name: row.name })),
    pagesMax: MEMBER_PAGES_MAX,
  });
}

export async function isExternal(api: Api, chat: ChatId): Promise<Outcome<boolean>> {
  const answer = z.object({ data: z.object({ external: z.boolean().nullish() }) });
  const got = await api({ route: "chat", path: `/im/v1/chats/${encodeURIComponent(chat)}`, answer });
  if (!got.ok) return got;
  // An app that is not in the chat gets a success without the field.
  const { external } = got.value.data;
  return typeof external === "boolean"
    ? { ok: true, value: external }
    : {
        ok: false,
        next: "give-up",
        detail: {
          zh: "飞书没有告知这是不是外部群。",
          en: "Feishu does not say whether this is an external group.",
        },
      };
}

export function chatName(api: Api, chat: ChatId): Promise<Outcome<string>> {
  const answer = z.object({ data: z.object({ name }) }).transform(({ data }) => data.name);
  return api({ route: "chat", path: `/im/v1/chats/${encodeURIComponent(chat)}`, answer });
}

export function ownTenant(api: Api): Promise<Outcome<string>> {
  const answer = z
    .object({ data: z.object({ tenant: z.object({ tenant_key: id }) }) })
    .transform(({ data }) => data.tenant.tenant_key);
  return api({ route: "tenant", path: "/tenant/v2/tenant/query", answer });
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
