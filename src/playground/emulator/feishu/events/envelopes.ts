import type { Ms } from "../../../../support/clock.js";
import { freshHex } from "../ids.js";
import { mentionKey, type Message } from "../messages/body.js";
import { GROUP_BOTS_SCOPE, GROUP_PEOPLE_SCOPE, holdsAny, READ_MESSAGE_SCOPES } from "../scopes.js";
import { appsIn, isExternal, openId, senderTenantKey, tenantKeyOf } from "../tenant.js";
import type { App, Chat, Member, Person, Posted } from "../types.js";

/** One event for one app. */
export interface Event {
  app: App;
  type: string;
  fromBot?: boolean;
  /** Called for each attempt, since a message may be recalled in between. */
  body(): object;
}

export function envelopeOf(event: Event, id: string, createdAt: Ms): object {
  const header = {
    event_id: id,
    event_type: event.type,
    create_time: String(createdAt),
    token: event.app.webhook?.verificationToken ?? "",
    app_id: event.app.id,
    tenant_key: tenantKeyOf(event.app),
  };
  return { schema: "2.0", header, event: event.body() };
}

export function messageEvents(message: Message): Event[] {
  return appsIn(message.chat)
    .filter((app) => isEntitled(app, message))
    .map((app) => messageEvent(app, message));
}

function isEntitled(app: App, { chat, posted }: Message): boolean {
  if (posted.sender === app) return false;
  if (chat.mode === "p2p") return holdsAny(app, "im:message.p2p_msg:readonly");
  // Whether @all reaches a bot that hears only mentions is undocumented, so a bot must expect it.
  const mentioned = posted.mentionsAll || posted.mentions.includes(app);
  if (holdsAny(app, GROUP_BOTS_SCOPE)) return true;
  if (mentioned && holdsAny(app, "im:message.group_at_msg.include_bot:readonly")) return true;
  if (posted.fromBot) return false;
  return (
    holdsAny(app, GROUP_PEOPLE_SCOPE) || (mentioned && holdsAny(app, "im:message.group_at_msg:readonly"))
  );
}

export function messageEvent(app: App, { chat, posted, content }: Message): Event {
  const mentions = posted.mentions.map((member, index) => ({
    key: mentionKey(index),
    id: idsOf(app, member),
    mentioned_type: typeOf(member),
    name: member.name,
    tenant_key: tenantKeyOf(member),
  }));
  const sender = {
    sender_id: idsOf(app, posted.sender),
    sender_type: typeOf(posted.sender),
    tenant_key: senderTenantKey(posted.sender),
  };
  const message = {
    message_id: posted.id,
    root_id: posted.root,
    parent_id: posted.parent,
    thread_id: posted.thread,
    create_time: String(posted.createdAt),
    update_time: String(posted.createdAt),
    chat_id: chat.id,
    chat_type: chat.mode === "p2p" ? "p2p" : "group",
    message_type: posted.type,
    mentions: mentions.length > 0 ? mentions : undefined,
  };
  return {
    app,
    type: "im.message.receive_v1",
    fromBot: posted.fromBot,
    body: () => ({ sender, message: { ...message, content: posted.recalled ? "" : content } }),
  };
}

export function recallEvents({ chat, posted }: Message, now: Ms): Event[] {
  const body = {
    message_id: posted.id,
    chat_id: chat.id,
    recall_time: String(now),
    recall_type: "message_owner",
  };
  return appsIn(chat)
    .filter((app) => holdsAny(app, ...READ_MESSAGE_SCOPES))
    .map((app) => ({ app, type: "im.message.recalled_v1", body: () => body }));
}

/** Every bot of the chat gets it, also the one that has reacted. It names neither the chat nor the person's company. */
export function reactionEvents(
  { chat, posted }: Message,
  { by, emoji }: Posted["reactions"][number],
  change: "created" | "deleted",
  now: Ms,
): Event[] {
  const body = (app: App): object => ({
    message_id: posted.id,
    reaction_type: { emoji_type: emoji },
    ...(by.kind === "app"
      ? { operator_type: "app", app_id: by.id }
      : { operator_type: "user", user_id: idsOf(app, by) }),
    action_time: String(now),
  });
  return appsIn(chat)
    .filter((app) => holdsAny(app, "im:message.reactions:read", "im:message:readonly"))
    .map((app) => ({ app, type: `im.message.reaction.${change}_v1`, body: () => body(app) }));
}

/**
 * Only the bot that leaves gets that event. Who gets a join is undocumented, so here every bot in the chat
 * does.
 */
export function membershipEvents(chat: Chat, member: Member, change: "added" | "deleted"): Event[] {
  if (member.kind !== "app") return [];
  const operator = [...chat.members].find(({ kind }) => kind === "person") ?? member;
  const body = (app: App): object => ({
    chat_id: chat.id,
    operator_id: idsOf(app, operator),
    external: isExternal(chat),
    operator_tenant_key: senderTenantKey(operator),
    name: chat.name,
    i18n_names: { zh_cn: chat.name, en_us: "", ja_jp: "" },
  });
  return (change === "added" ? appsIn(chat) : [member])
    .filter((app) => holdsAny(app, "im:chat.members:bot_access"))
    .map((app) => ({ app, type: `im.chat.member.bot.${change}_v1`, body: () => body(app) }));
}

export function renameEvents(chat: Chat, before: string): Event[] {
  const body = { chat_id: chat.id, before_change: { name: before }, after_change: { name: chat.name } };
  return appsIn(chat)
    .filter((app) => holdsAny(app, "im:chat", "im:chat:readonly", "im:chat:read"))
    .map((app) => ({ app, type: "im.chat.updated_v1", body: () => body }));
}

export function pressEnvelope(
  app: App,
  card: Posted,
  person: Person,
  value: unknown,
  now: Ms,
  omit: string[] = [],
): object {
  const ids = { tenant_key: senderTenantKey(person), open_id: openId(app, person), union_id: person.unionId };
  const body = {
    operator: Object.fromEntries(Object.entries(ids).filter(([name]) => !omit.includes(name))),
    token: `c-${freshHex()}`,
    action: { tag: "button", value },
    host: "im_message",
    context: { open_message_id: card.id, open_chat_id: card.chat },
  };
  // A callback's time is in microseconds.
  return envelopeOf({ app, type: "card.action.trigger", body: () => body }, freshHex(), now * 1000);
}

function idsOf(viewer: App, member: Member): object {
  return { union_id: member.unionId, user_id: null, open_id: openId(viewer, member) };
}

function typeOf(member: Member): string {
  return member.kind === "app" ? "bot" : "user";
}
