import type { Request } from "../core/events.js";
import { storeText } from "../store/texts.js";
import type { BotContext } from "./feature.js";

type Notice = Pick<Request, "run" | "place" | "title"> &
  Partial<
    Pick<Request, "owner" | "requester" | "origin" | "messageId" | "sentAt" | "cards" | "next" | "data">
  > & { text: string };

/**
 * Posts a text that code has written through the outbox, as the answer of a run of its own. By default this bot
 * says it, for nobody and in reply to nothing. False if that run has been stored before.
 */
export async function postNotice({ text, ...fields }: Notice, runtime: BotContext): Promise<boolean> {
  const { bot, store, clock } = runtime;
  const request: Request = {
    owner: bot.id,
    requester: { unionId: "", openId: "", name: "feishu-crew" },
    origin: { kind: "person" },
    messageId: undefined,
    sentAt: clock.now(),
    ...fields,
    input: "",
    consent: [],
    answer: await storeText(store, fields.run, text),
  };
  return (await runtime.commit(fields.place.chat, { type: "requested", request })) !== undefined;
}
