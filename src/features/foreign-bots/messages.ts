import { outsiderReason } from "../../config/rights.js";
import type { Request } from "../../core/events.js";
import { classifyForeignMessage } from "../../core/foreign.js";
import { limitHit } from "../../core/limits.js";
import { admitsFailure } from "../../protocol/admission.js";
import { foreignMessageType } from "../../protocol/foreign.js";
import { ignoreReason } from "../../protocol/ignored.js";
import { textOf } from "../../protocol/members.js";
import type { Message } from "../../protocol/message.js";
import type { BotContext, Ignored, ReceivedMessage } from "../../runtime/feature.js";
import { DUPLICATE, posterIn } from "../../runtime/ingress/bot-messages.js";
import { runIdOf } from "../../runtime/run-id.js";
import { TITLE_LENGTH_MAX } from "../../runtime/turn/plans.js";
import { storeText } from "../../store/texts.js";
import { oneLine } from "../../support/text.js";
import { senderNameOf } from "./sender-name.js";
import { FOREIGN_WORDS } from "./words.js";

/** Takes a foreign bot's message as a task, a report, an addition or a notice. Undefined once it is stored. */
export async function receiveForeignMessage(
  { message, words, chat }: ReceivedMessage,
  runtime: BotContext,
): Promise<Ignored | undefined> {
  const { bot, crew, peers } = runtime;
  if (crew.allow.chats.length > 0 && !crew.allow.chats.includes(chat.id))
    return ignoreReason("chat-not-allowed", chat.id);
  const name = await senderNameOf(message, await peers.members(), Object.values(chat.outbox), runtime);
  if (typeof name !== "string") return name;
  const messageType = foreignMessageType(words);
  if (messageType === "acknowledgement") return ignoreReason("foreign-acknowledgement");
  // The mention of this bot only addresses the message, so it is left out of the text.
  const content = words.filter((word) => word.kind !== "bot" || word.id !== bot.id);
  return storeMessage(message, name, runtime.mask(textOf(content)), messageType === "notice", runtime);
}

async function storeMessage(
  message: Message,
  name: string,
  text: string,
  isNotice: boolean,
  runtime: BotContext,
): Promise<Ignored | undefined> {
  const { bot, crew, store, clock } = runtime;
  const { id: messageId, chat, thread, parent, sender, createdAt: sentAt } = message;
  const kind = isNotice
    ? ({ is: "notice" } as const)
    : classifyForeignMessage(await store.read(chat), bot.id, { from: sender.openId, parent, thread, sentAt });
  if (kind.is === "report") {
    const about = { run: kind.run.id, task: kind.task.id, messageId };
    if (
      await runtime.commit(chat, {
        type: "reported",
        ...about,
        text: await storeText(store, about.run, text),
        reason: admitsFailure(text, kind.task.title) ? { kind: "admitted" } : undefined,
      })
    )
      return undefined;
    const state = await store.read(chat);
    const known = posterIn(state, messageId) ?? (await store.archivedByMessage(chat, messageId));
    // If the report was refused and is no duplicate, its task has just ended, so the message is classified again.
    return known || runIdOf(store.storedIdOf(bot.id), messageId) in state.runs
      ? DUPLICATE
      : storeMessage(message, name, text, isNotice, runtime);
  }

  const unionId = sender.unionId ?? sender.openId;
  // A report or an addition follows a task that the crew gave, so it counts whichever company the bot is of.
  const company = kind.is === "addition" ? undefined : await runtime.companies.of(sender, chat);
  const outsider = outsiderReason(crew, { unionId, company });
  if (outsider) return outsider;

  const run = runIdOf(store.storedIdOf(bot.id), messageId);
  const late = clock.now() - sentAt > crew.limits.lateRequestSeconds * 1000;
  const request: Request = {
    run,
    owner: bot.id,
    requester: { unionId, openId: sender.openId, name, company, bot: true },
    origin: { kind: "foreign-bot", as: kind.is },
    place: { chat, direct: false, thread },
    messageId,
    sentAt,
    title: oneLine(text, TITLE_LENGTH_MAX),
    input: await storeText(store, run, text),
    consent: [],
    ...(kind.is === "addition"
      ? {
          requester: kind.requester,
          addedBy: sender.openId,
          answer: await storeText(store, run, `${FOREIGN_WORDS[crew.language].addition(name)}\n\n${text}`),
        }
      : { declined: late ? limitHit(crew.limits, "lateRequestSeconds") : undefined }),
  };
  const after = await runtime.commit(chat, { type: "requested", request });
  if (after === undefined) return DUPLICATE;
  return run in after.runs ? undefined : ignoreReason("too-many-foreign");
}
