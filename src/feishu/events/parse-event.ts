import { z } from "zod";
import type { Message } from "../../protocol/message.js";
import { id, optionalId, time } from "../api/schemas.js";
import { actionSchema } from "../card.js";
import { messageEventSchema } from "../incoming/message.js";
import type { ChatEvent, Press, Reaction } from "../port.js";

export type ParsedEvent =
  | { kind: "message"; message: Message }
  | { kind: "chat-event"; event: ChatEvent }
  | { kind: "press"; press: Press }
  | { kind: "reaction"; reaction: Reaction }
  // A bot's reaction, or another emoji. These are too many to log: each request's acknowledgement comes back as one.
  | { kind: "other-reaction" }
  | { kind: "ignored"; reason: string; malformed: boolean };

const headerSchema = z.object({
  header: z.object({ event_type: z.string(), tenant_key: optionalId.catch(undefined) }),
});

function chatEvent(event: ChatEvent): ParsedEvent {
  return { kind: "chat-event", event };
}

const receivedSchema = messageEventSchema.transform((message): ParsedEvent =>
  message
    ? { kind: "message", message }
    : { kind: "ignored", reason: "the message was recalled", malformed: false },
);

const recalledSchema = z
  .object({ event: z.object({ chat_id: id, message_id: id, recall_time: time }) })
  .transform(({ event }) =>
    chatEvent({ kind: "recalled", chat: event.chat_id, at: event.recall_time, messageId: event.message_id }),
  );

const timed = z.object({ header: z.object({ create_time: time }) });

const chatName = z.string().optional().catch(undefined);

const joinedSchema = timed
  .extend({
    event: z.object({
      chat_id: id,
      operator_id: z.object({ open_id: id, union_id: optionalId }),
      operator_tenant_key: optionalId,
      name: chatName,
    }),
  })
  .transform(({ header, event }) => {
    const { open_id: openId, union_id: unionId } = event.operator_id;
    const by = { openId, unionId, tenant: event.operator_tenant_key };
    return chatEvent({ kind: "joined", chat: event.chat_id, at: header.create_time, by, name: event.name });
  });

const leftSchema = timed
  .extend({ event: z.object({ chat_id: id }) })
  .transform(({ header, event }) => chatEvent({ kind: "left", chat: event.chat_id, at: header.create_time }));

const updatedSchema = timed
  .extend({ event: z.object({ chat_id: id, after_change: z.object({ name: chatName }).nullish() }) })
  .transform(({ header, event }) =>
    chatEvent({
      kind: "updated",
      chat: event.chat_id,
      at: header.create_time,
      name: event.after_change?.name,
    }),
  );

const pressSchema = z
  .object({
    event: z.object({
      operator: z.object({ open_id: optionalId, union_id: optionalId, tenant_key: optionalId }),
      action: z.object({ value: actionSchema }),
      context: z.object({ open_message_id: id, open_chat_id: id }),
    }),
  })
  .transform(({ event: { operator, action, context } }): ParsedEvent => {
    const person = { openId: operator.open_id, unionId: operator.union_id, tenant: operator.tenant_key };
    const { open_chat_id: chat, open_message_id: messageId } = context;
    return { kind: "press", press: { chat, messageId, person, action: action.value } };
  });

/** Feishu spells the two differently. */
const THUMBS = new Map<string, Reaction["thumb"]>([
  ["THUMBSUP", "up"],
  ["ThumbsDown", "down"],
]);

function reactionSchema(removed: boolean): z.ZodType<ParsedEvent> {
  const byPerson = z.object({
    operator_type: z.literal("user"),
    message_id: id,
    reaction_type: z.object({ emoji_type: z.string() }),
    user_id: z.object({ open_id: id, union_id: optionalId }),
    action_time: time,
  });
  const byApp = z.object({ operator_type: z.literal("app") });
  return z
    .object({ event: z.discriminatedUnion("operator_type", [byPerson, byApp]) })
    .transform(({ event }): ParsedEvent => {
      if (event.operator_type === "app") return { kind: "other-reaction" };
      const thumb = THUMBS.get(event.reaction_type.emoji_type);
      if (thumb === undefined) return { kind: "other-reaction" };
      const person = { openId: event.user_id.open_id, unionId: event.user_id.union_id };
      const { message_id: messageId, action_time: at } = event;
      return { kind: "reaction", reaction: { messageId, thumb, removed, person, at } };
    });
}

const SCHEMAS = new Map<string, z.ZodType<ParsedEvent>>([
  ["im.message.receive_v1", receivedSchema],
  ["im.message.recalled_v1", recalledSchema],
  ["im.chat.member.bot.added_v1", joinedSchema],
  ["im.chat.member.bot.deleted_v1", leftSchema],
  ["im.message.reaction.created_v1", reactionSchema(false)],
  ["im.message.reaction.deleted_v1", reactionSchema(true)],
  ["im.chat.updated_v1", updatedSchema],
  ["card.action.trigger", pressSchema],
]);

/** `ownTenant` is the key of the company that the app belongs to. */
export function parseEvent(envelope: unknown): ParsedEvent & { eventType?: string; ownTenant?: string } {
  const { event_type: eventType, tenant_key: ownTenant } =
    headerSchema.safeParse(envelope).data?.header ?? {};
  return { ...readAs(eventType, envelope), eventType, ownTenant };
}

function readAs(eventType: string | undefined, envelope: unknown): ParsedEvent {
  if (eventType === undefined)
    return { kind: "ignored", reason: "it has no header.event_type", malformed: true };
  const parsed = SCHEMAS.get(eventType)?.safeParse(envelope);
  if (parsed === undefined)
    return { kind: "ignored", reason: "this type of event is not used", malformed: false };
  if (parsed.success) return parsed.data;
  return {
    kind: "ignored",
    reason: `it has no valid ${parsed.error.issues[0]?.path.join(".")}`,
    malformed: true,
  };
}
