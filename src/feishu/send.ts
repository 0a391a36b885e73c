import { z } from "zod";
import type { Api } from "./api.js";
import { contentOf } from "./outgoing.js";
import type { Feishu, Outgoing } from "./port.js";

// Code 0 means that the message is posted, so no shape of `data` may turn it into a failure.
const answer = z.object({
  data: z
    .object({ message_id: z.string(), mentions: z.array(z.unknown()).nullish() })
    .catch({ message_id: "" }),
});

export async function send(api: Api, message: Outgoing): ReturnType<Feishu["send"]> {
  const { place, replyTo, toPerson, uuid, mention } = message;
  const body = { ...contentOf(message), uuid };
  const sent = await api(
    replyTo === undefined
      ? {
          route: "send",
          path: "/im/v1/messages",
          query: { receive_id_type: toPerson === undefined ? "chat_id" : "union_id" },
          body: { ...body, receive_id: toPerson ?? place.chat },
          answer,
        }
      : {
          route: "reply",
          path: `/im/v1/messages/${encodeURIComponent(replyTo)}/reply`,
          body: { ...body, reply_in_thread: place.thread !== undefined },
          answer,
        },
  );
  if (!sent.ok) return sent;
  const { message_id: messageId, mentions } = sent.value.data;
  // A repeated uuid may be answered without the message, which then says nothing about its mention.
  const unresolved = mention !== undefined && messageId !== "" && !mentions?.length;
  return { ok: true, value: { messageId, mentioned: !unresolved } };
}
