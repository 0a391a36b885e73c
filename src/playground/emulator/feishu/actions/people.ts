import type { FeishuEmulator } from "../controls.js";
import type { Delivery } from "../events/delivery.js";
import { membershipEvents, recallEvents, renameEvents } from "../events/envelopes.js";
import { fileBody, IMAGE_NAME } from "../files.js";
import { freshHex } from "../ids.js";
import type { Body, Message, StoredFile } from "../messages/body.js";
import { clientRichBody, clientTextBody } from "../messages/from-client.js";
import { changeReaction } from "../messages/reactions.js";
import { sampleBody } from "../messages/samples.js";
import type { Platform } from "../server/endpoint.js";
import type { Chat, Member, Person, Posted, SayOptions } from "../types.js";

type Actions = Pick<
  FeishuEmulator,
  | "say"
  | "sayRich"
  | "saySample"
  | "sayFile"
  | "sayVoice"
  | "sayImage"
  | "forward"
  | "recall"
  | "react"
  | "removeReaction"
  | "join"
  | "leave"
  | "rename"
>;

const BUNDLE = { type: "merge_forward", content: "Merged and Forwarded Message", text: "[merge_forward]" };

/** Posts without the API, so that scopes, rate limits and faults do not apply. */
export function postAs(
  { messageStore, now }: Platform,
  chat: Chat,
  sender: Member,
  body: Body,
  options: SayOptions = {},
): Posted {
  if (!chat.members.has(sender))
    throw new Error(`${sender.name} is not in chat ${chat.id}. Call join first.`);
  const replyTo = options.thread ?? options.quote;
  if (replyTo && replyTo.chat !== chat.id) throw new Error(`Message ${replyTo.id} is in another chat.`);
  const inThread = options.thread !== undefined;
  return messageStore.post({ chat, sender, body, replyTo, inThread, createdAt: options.createdAt ?? now() })
    .posted;
}

/** What people do in their Feishu client. */
export function peopleActions(platform: Platform, delivery: Delivery): Actions {
  const { messageStore, files, now } = platform;
  const image = (owner: Person, bytes: Uint8Array): StoredFile =>
    files.add({ kind: "image", owner, name: IMAGE_NAME, bytes });

  return {
    say: (chat, person, text, options) =>
      postAs(platform, chat, person, clientTextBody(chat, text, options?.mention), options),
    sayRich(chat, person, type, content, options) {
      const upload = (bytes: Uint8Array, name?: string): StoredFile =>
        name === undefined ? image(person, bytes) : files.add({ kind: "file", owner: person, name, bytes });
      const body = clientRichBody(chat, type, content, upload, options?.mention);
      return postAs(platform, chat, person, body, options);
    },
    saySample: (chat, person, type, options) => postAs(platform, chat, person, sampleBody(type), options),
    sayFile: (chat, owner, name, bytes, options) =>
      postAs(platform, chat, owner, fileBody(files.add({ kind: "file", owner, name, bytes })), options),
    sayVoice(chat, owner, bytes, options) {
      const file = files.add({ kind: "file", owner, name: "voice.opus", bytes });
      const content = JSON.stringify({ file_key: file.key, duration: 4000 });
      return postAs(platform, chat, owner, { ...sampleBody("audio"), content, files: [file] }, options);
    },
    sayImage: (chat, person, bytes, options) =>
      postAs(platform, chat, person, fileBody(image(person, bytes)), options),
    forward(chat, person, messages, options) {
      const children = messages.map(({ id }) => copyOf(messageStore.get(id)));
      return postAs(
        platform,
        chat,
        person,
        { ...BUNDLE, mentions: [], mentionsAll: false, children },
        options,
      );
    },
    recall({ id }) {
      const message = messageStore.get(id);
      if (message.posted.recalled) return;
      message.posted.recalled = true;
      delivery.publish(recallEvents(message, now()));
    },
    react: ({ id }, by, emoji) =>
      delivery.publish(changeReaction(messageStore.get(id), { by, emoji }, "created", now())),
    removeReaction: ({ id }, by, emoji) =>
      delivery.publish(changeReaction(messageStore.get(id), { by, emoji }, "deleted", now())),
    join(chat, member) {
      if (chat.members.has(member)) return;
      chat.members.add(member);
      delivery.publish(membershipEvents(chat, member, "added"));
    },
    leave(chat, member) {
      if (chat.members.delete(member)) delivery.publish(membershipEvents(chat, member, "deleted"));
    },
    rename(chat, name) {
      const before = chat.name;
      Object.assign(chat, { name });
      delivery.publish(renameEvents(chat, before));
    },
  };
}

/** A bundle holds copies, under new ids. */
function copyOf(message: Message): Message {
  const posted = { ...message.posted, id: `om_${freshHex()}` };
  return { ...message, posted, children: message.children?.map(copyOf) };
}
