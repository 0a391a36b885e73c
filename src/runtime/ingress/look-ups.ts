import type { Chat, Run } from "../../core/state.js";
import { type Member, memberNamed } from "../../protocol/members.js";
import type { Message } from "../../protocol/message.js";
import { findRun } from "../../store/runs.js";
import { within } from "../../support/clock.js";
import { BilingualError } from "../../support/language.js";
import type { BotContext } from "../feature.js";
import { runIdOf } from "../run-id.js";
import { LOOK_UP_MS_MAX } from "./requester.js";

/** The mentioned bots that have a crew bot's name, and are known not to be it. */
export async function namesakesIn(
  { chat, parts = [] }: Message,
  members: readonly Member[],
  ownOpenId: string,
  runtime: BotContext,
): Promise<string[]> {
  const { bot, peers, clock } = runtime;
  const doubtful = parts.flatMap((part) => {
    if (part.kind !== "mention" || part.bot === false) return [];
    const id = memberNamed(members, part.name)?.id;
    const real = id === bot.id ? ownOpenId : id && peers.provenIdOf(id);
    return real && real !== part.openId && part.openId !== ownOpenId ? [part.openId] : [];
  });
  if (doubtful.length === 0) return [];
  // An id that is not in the list is the real bot's, as another app has it.
  const listed = await within(clock, LOOK_UP_MS_MAX, peers.list(chat));
  return listed?.ok ? doubtful.filter((id) => listed.value.some(({ openId }) => openId === id)) : [];
}

/** The run that posted the message which this one quotes, or that its thread began with. */
export async function earlierRunOf(
  message: Message,
  state: Chat,
  runtime: BotContext,
): Promise<Run | undefined> {
  const { store, bot } = runtime;
  const target = message.thread === undefined ? message.parent : message.root;
  if (target === undefined) return undefined;
  return (
    Object.values(state.runs).find((run) => target in run.messages) ??
    // A damaged archive must not fail the new message.
    (await findRun(store, state, runIdOf(store.storedIdOf(bot.id), target)).catch(() => undefined)) ??
    (await store.archivedByMessage(message.chat, target))
  );
}

/** The sender's union_id, which messages from history lack. It throws where another try may succeed. */
export async function lookUpSender(message: Message, runtime: BotContext): Promise<string | undefined> {
  const found = await runtime.feishu.senderOf(message.id);
  if (found.ok) return found.value;
  if (found.next === "retry" || found.next === "wait") throw new BilingualError(found.detail);
  return undefined;
}
