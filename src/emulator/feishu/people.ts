import type { Body } from "./body.js";
import type { Delivery } from "./delivery.js";
import type { Platform } from "./endpoint.js";
import { membershipEvents, recallEvents } from "./events.js";
import { richBody, typedBody } from "./said.js";
import type { Chat, FeishuEmulator, Person, Posted, SayOptions } from "./types.js";

type Actions = Pick<FeishuEmulator, "say" | "sayRich" | "recall" | "join" | "leave">;

/** What people do in their Feishu client. */
export function peopleActions({ ledger, now }: Platform, delivery: Delivery): Actions {
  function post(chat: Chat, sender: Person, body: Body, options: SayOptions = {}): Posted {
    if (!chat.members.has(sender))
      throw new Error(`${sender.name} is not in chat ${chat.id}. Call join first.`);
    const replyTo = options.thread ?? options.quote;
    if (replyTo && replyTo.chat !== chat.id) throw new Error(`Message ${replyTo.id} is in another chat.`);
    const inThread = options.thread !== undefined;
    return ledger.post({ chat, sender, body, replyTo, inThread, createdAt: options.createdAt ?? now() })
      .posted;
  }

  return {
    say: (chat, person, text, options) => post(chat, person, typedBody(chat, text), options),
    sayRich: (chat, person, type, content, options) =>
      post(chat, person, richBody(chat, type, content), options),
    recall({ id }) {
      const message = ledger.get(id);
      if (message.posted.recalled) return;
      message.posted.recalled = true;
      delivery.publish(recallEvents(message, now()));
    },
    join(chat, member) {
      if (chat.members.has(member)) return;
      chat.members.add(member);
      delivery.publish(membershipEvents(chat, member, "added"));
    },
    leave(chat, member) {
      if (chat.members.delete(member)) delivery.publish(membershipEvents(chat, member, "deleted"));
    },
  };
}
