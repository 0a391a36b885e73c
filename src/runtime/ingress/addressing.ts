import { denialReason } from "../../config/rights.js";
import { openQuestions } from "../../core/questions.js";
import type { Company, Run } from "../../core/state.js";
import { type AddressingInput, type Contact, resolveAddressing } from "../../protocol/address.js";
import type { Consent } from "../../protocol/consent.js";
import { ignoreReason } from "../../protocol/ignored.js";
import { wordsOf } from "../../protocol/members.js";
import type { Message } from "../../protocol/message.js";
import { findRun } from "../../store/runs.js";
import type { BotContext, Ignored, Meaning, PersonMessage } from "../feature.js";
import { runIdOf } from "../run-id.js";
import { DUPLICATE } from "./bot-messages.js";
import { earlierRunOf, lookUpSender, namesakesIn } from "./look-ups.js";
import { meaningOf, personMessageOf } from "./meaning.js";
import { settledChat } from "./settled-chat.js";

/** A person's message that is for this bot. */
export interface AddressedMessage extends Pick<Meaning, "call"> {
  input: PersonMessage;
  company: Company;
  contact: Contact;
  /** The bots that its words allow the owner to @. */
  consent: Consent;
  /** The run that it quotes, or that began its thread. */
  earlier: Run | undefined;
}

/** Works out whether a person's message is for this bot, and whether it is a command. */
export async function readPersonMessage(
  message: Message,
  ownOpenId: string,
  runtime: BotContext,
): Promise<AddressedMessage | Ignored> {
  const { bot, crew, store, peers } = runtime;
  const [members, chat] = await Promise.all([peers.members(), settledChat(message.chat, runtime)]);
  if (await findRun(store, chat, runIdOf(store.storedIdOf(bot.id), message.id))) return DUPLICATE;
  const namesakes = await namesakesIn(message, members, ownOpenId, runtime);
  const words = wordsOf(message.parts ?? [], { id: bot.id, openId: ownOpenId }, members, namesakes);
  const earlier = await earlierRunOf(message, chat, runtime);
  // Looking up the sender is metered, so until the message is known to be for this bot it is done only where it matters.
  const isAsking = Object.values(chat.runs).some((run) => openQuestions(run).length > 0);
  const sender =
    message.sender.unionId ?? (isAsking || message.direct ? await lookUpSender(message, runtime) : undefined);
  const meaning = await meaningOf(personMessageOf({ message, words, chat }, sender ?? "", crew), runtime);
  if (meaning.ignored) return meaning.ignored;
  const addressing = resolveAddressing({
    words,
    direct: message.direct,
    self: bot.id,
    members,
    extraKeywords: crew.keywords,
    talkingTo:
      meaning.talkingTo?.contact === "addressed"
        ? meaning.talkingTo
        : ((earlier && talkingTo(message, earlier, runtime)) ?? meaning.talkingTo),
  });
  if (!addressing.takes) return addressing;

  const person = sender ?? (await lookUpSender(message, runtime));
  if (person === undefined) return ignoreReason("unknown-sender");
  const company = await runtime.companies.of(message.sender, message.chat);
  const barred = denialReason(crew, message, { unionId: person, company });
  if (barred && !meaning.call?.command.isReport) return barred;
  const input = personMessageOf({ message, words, chat }, person, crew);
  if (meaning.call?.stops && !input.isExplicit && earlier && earlier.requester.unionId !== person)
    return ignoreReason("stop-without-mention");
  const { contact, consent } = addressing;
  return { input, company, call: meaning.call, contact, consent, earlier };
}

function talkingTo(
  { thread, parent, root, sender }: Message,
  earlier: Run,
  { store }: BotContext,
): AddressingInput["talkingTo"] {
  const poster = earlier.messages[parent ?? ""];
  if (thread === undefined) return poster === undefined ? undefined : { bot: poster, contact: "addressed" };
  // In a thread the parent is always its root, so nothing there counts as a quotation.
  const opened =
    earlier.id === runIdOf(store.storedIdOf(earlier.owner), root ?? "") &&
    earlier.requester.openId === sender.openId;
  return opened ? { bot: earlier.owner, contact: "thread" } : undefined;
}
