import type { Chat } from "../../core/state.js";
import { isForeign, foreignMessageType } from "../../protocol/foreign.js";
import { ignoreReason } from "../../protocol/ignored.js";
import { wordsOf } from "../../protocol/members.js";
import type { Message } from "../../protocol/message.js";
import { findRun } from "../../store/runs.js";
import type { BotContext, Ignored } from "../feature.js";
import { runIdOf } from "../run-id.js";
import { isInFlight, settledChat } from "./settled-chat.js";

export const DUPLICATE: Ignored = { ...ignoreReason("duplicate"), usual: true };
const FROM_CREW: Ignored = { ...ignoreReason("from-crew"), usual: true };

/** Handles a message from another bot. Undefined once it is stored. */
export async function receiveBotMessage(
  message: Message,
  ownOpenId: string,
  runtime: BotContext,
): Promise<Ignored | undefined> {
  const { bot, crew, peers, store } = runtime;
  const { id, chat, sender } = message;
  const members = await peers.members();
  const words = wordsOf(message.parts ?? [], { id: bot.id, openId: ownOpenId }, members);
  if (
    message.direct ||
    sender.openId === ownOpenId ||
    !words.some((word) => word.kind === "bot" && word.id === bot.id)
  )
    return { ...ignoreReason("bot-without-mention"), usual: true };
  peers.sawMessage(id, sender.openId);

  // An event can arrive before its post is recorded.
  const proven = crew.bots.some((peer) => peers.provenIdOf(peer.id) === sender.openId);
  const state = proven
    ? await store.read(chat)
    : await settledChat(chat, runtime, (_, read) => !posterIn(read, id));
  const posts = Object.values(state.outbox);
  if (proven && posts.some(isInFlight) && !posterIn(state, id))
    return { ...FROM_CREW, usual: foreignMessageType(words) !== "notice" };
  const poster = posterIn(state, id) ?? (await store.archivedByMessage(chat, id))?.messages[id];
  if (poster !== undefined && isForeign(poster)) return DUPLICATE;
  if (poster !== undefined) peers.prove(poster, sender.openId);
  if (poster !== undefined) return FROM_CREW;
  if (proven) return ignoreReason("from-crew-without-run");
  if (await findRun(store, state, runIdOf(store.storedIdOf(bot.id), id))) return DUPLICATE;
  const foreign = runtime.features.find((feature) => feature.onForeignMessage !== undefined);
  return foreign
    ? foreign.onForeignMessage?.({ message, words, chat: state }, runtime)
    : ignoreReason("from-foreign-bot");
}

export function posterIn(chat: Chat, messageId: string): string | undefined {
  return Object.values(chat.runs).find((run) => messageId in run.messages)?.messages[messageId];
}
