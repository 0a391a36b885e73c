import { z } from "zod";
import type { Message } from "../a2a/message.js";
import { type Mentions, READERS } from "./content.js";

export type Reading =
  | { kind: "message"; message: Message }
  | { kind: "ignored"; reason: string; eventType: string | undefined; malformed: boolean };

const MESSAGE_EVENT = "im.message.receive_v1";

const id = z.string().min(1);
/** Feishu writes "none" as a missing field, as null and as an empty string. */
const optionalId = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const senderKind = z.enum(["user", "bot", "app"]).transform((type) => (type === "user" ? "person" : "bot"));

const mentionSchema = z.object({
  key: z.string(),
  id: z.union([z.object({ open_id: optionalId }).transform((ids) => ids.open_id), optionalId]),
  id_type: optionalId,
  mentioned_type: optionalId,
  name: z.string().catch(""),
});

/** The fields that an event and a REST answer share. */
const commonSchema = z.object({
  message_id: id,
  chat_id: id,
  thread_id: optionalId,
  root_id: optionalId,
  parent_id: optionalId,
  create_time: z.union([z.string().regex(/^\d+$/).transform(Number), z.number()]).pipe(z.int()),
  mentions: z.array(mentionSchema).nullish(),
});

const headerSchema = z.object({ header: z.object({ event_type: z.string() }) });

const eventSchema = z.object({
  event: z.object({
    sender: z.object({ sender_type: senderKind, sender_id: z.object({ open_id: id, union_id: optionalId }) }),
    message: commonSchema.extend({ chat_type: z.string(), message_type: id, content: z.string() }),
  }),
});

const storedSchema = commonSchema.extend({
  msg_type: id,
  deleted: z.literal(false).nullish(),
  sender: z.object({ id, sender_type: senderKind }),
  body: z.object({ content: z.string() }),
});

export function readEvent(envelope: unknown): Reading {
  const eventType = headerSchema.safeParse(envelope).data?.header.event_type;
  const ignored = (reason: string, malformed: boolean): Reading => ({
    kind: "ignored",
    reason,
    eventType,
    malformed,
  });
  if (eventType === undefined) return ignored("it has no header.event_type", true);
  if (eventType !== MESSAGE_EVENT) return ignored("this type of event is not used", false);

  const parsed = eventSchema.safeParse(envelope);
  if (!parsed.success) return ignored(`it has no valid ${parsed.error.issues[0]?.path.join(".")}`, true);
  const { sender, message: fields } = parsed.data.event;
  if (fields.content === "") return ignored("the message was recalled", false);
  const message = messageOf(fields, fields.content, {
    direct: fields.chat_type === "p2p",
    type: fields.message_type,
    sender: {
      kind: sender.sender_type,
      openId: sender.sender_id.open_id,
      unionId: sender.sender_id.union_id,
    },
  });
  if (message === undefined) return ignored(`its content is not that of a ${fields.message_type}`, true);
  return { kind: "message", message };
}

/** A message of a REST answer. Undefined for one that is recalled, malformed or from the system. */
export function readStored(item: unknown, direct: boolean): Message | undefined {
  const fields = storedSchema.safeParse(item).data;
  if (fields === undefined) return undefined;
  const sender = { kind: fields.sender.sender_type, openId: fields.sender.id } as const;
  return messageOf(fields, fields.body.content, { direct, type: fields.msg_type, sender });
}

function messageOf(
  fields: z.infer<typeof commonSchema>,
  content: string,
  rest: Pick<Message, "direct" | "type" | "sender">,
): Message | undefined {
  const read = READERS.get(rest.type);
  const parts = read?.(content, mentionsOf(fields.mentions ?? []));
  if (read !== undefined && parts === undefined) return undefined;
  return {
    id: fields.message_id,
    chat: fields.chat_id,
    thread: fields.thread_id,
    root: fields.root_id,
    parent: fields.parent_id,
    createdAt: fields.create_time,
    ...rest,
    parts,
  };
}

function mentionsOf(entries: z.infer<typeof mentionSchema>[]): Mentions {
  return new Map(
    entries.flatMap(({ key, id: openId, name, id_type, mentioned_type }) => {
      // The entry for @all, where there is one, has no id.
      if (openId === undefined || key === "@_all") return [];
      const type = id_type === "app_id" ? "bot" : mentioned_type;
      const bot = type === undefined ? undefined : type !== "user";
      return [[key, { kind: "mention", openId, name, bot }] as const];
    }),
  );
}
