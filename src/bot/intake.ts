import { createHash } from "node:crypto";
import { judge } from "../a2a/address.js";
import { type Consent, withdraws } from "../a2a/consent.js";
import { textOf, wordsOf } from "../a2a/members.js";
import type { BotId, Message } from "../a2a/message.js";
import { stageWordsIn } from "../a2a/stages.js";
import type { Crew } from "../config/crew.js";
import { barredBy } from "../config/rights.js";
import type { Request } from "../run/events.js";
import { limitHit } from "../run/limits.js";
import { openQuestions } from "../run/questions.js";
import type { Reason } from "../run/report.js";
import { type Chat, type Command, isFlow, type Run, type RunId } from "../run/state.js";
import { findRun, keepText } from "../store/texts.js";
import { type Ms, within } from "../support/clock.js";
import { oneLine } from "../support/text.js";
import { flowBots } from "../tools/flows.js";
import { TITLE_LENGTH_MAX } from "../tools/plans.js";
import type { Engine } from "./engine.js";
import { meaningOf, settledChat } from "./meaning.js";
import type { Parts } from "./parts.js";

const NAME_WAIT_MS = 1000; // Feishu wants its acknowledgement within three seconds.

/** A copy of a message makes the same id, which is how duplicates are known. */
export function runIdOf(bot: BotId, messageId: string): RunId {
  return createHash("sha256").update(`${bot}/${messageId}`).digest("hex").slice(0, 16);
}

/** Turns messages into runs. */
export class Intake {
  /** When each person's requests of the last minute were sent. */
  readonly #recent = new Map<string, { id: string; at: Ms }[]>();

  constructor(
    private readonly parts: Parts,
    private readonly engine: Engine,
    private readonly openId: string,
  ) {}

  /** Resolves once the message is stored or found to need nothing. It makes no model call. */
  async hear(message: Message): Promise<void> {
    const { chat, id: messageId, sender } = message;
    const log = this.parts.log.child({ chat, messageId, sender: sender.unionId });
    const outcome = sender.kind === "bot" ? this.#fromBot(message) : await this.#fromPerson(message);
    if (typeof outcome === "string") log.info({ reason: outcome }, "message ignored");
    else log.info({ run: outcome.run, declined: outcome.declined }, "request stored");
  }

  /** The crew's tasks and reports are read from the store, so their events only wake this bot. */
  #fromBot({ id, chat, sender }: Message): string {
    if (sender.openId.startsWith("ou_")) this.parts.peers.sawMessage(id, sender.openId);
    this.engine.wake(chat);
    return "it is from a bot: the crew's tasks and reports come through the store, and other bots are not answered";
  }

  async #fromPerson(message: Message): Promise<Request | string> {
    const { bot, crew, store, peers, feishu, clock, mask, voice } = this.parts;
    const place = { chat: message.chat, direct: message.direct, thread: message.thread };
    const [members, state] = await Promise.all([peers.members(), settledChat(message.chat, this.parts)]);
    const words = wordsOf(message.parts ?? [], { id: bot.id, openId: this.openId }, members);
    const id = runIdOf(bot.id, message.id);
    if (await findRun(store, state, id)) return "it is a duplicate";

    const earlier = await this.#earlierRun(message, state);
    // History leaves the union_id out. The look-up is metered, so it is made only where it matters.
    const asking = Object.values(state.runs).some((run) => openQuestions(run).length > 0);
    const sender =
      message.sender.unionId ?? (asking || message.direct ? await this.#lookUpSender(message) : undefined);
    const meaning = await meaningOf(message, words, sender ?? "", state, this.parts);
    const verdict = judge({
      words,
      direct: message.direct,
      self: bot.id,
      members,
      extraKeywords: crew.keywords,
      talkingTo: meaning?.askedBy ?? (earlier && talkingTo(message, earlier)),
    });
    if (!verdict.takes) return verdict.reason;
    const unionId = sender ?? (await this.#lookUpSender(message));
    if (unionId === undefined) return "Feishu does not say who sent it";
    const barred = barredBy(crew, place, unionId);
    if (barred) return barred;

    for (const word of words)
      if (word.kind === "bot" && word.id) peers.sawMention(message.chat, word.id, word.openId);
    const name = await within(clock, NAME_WAIT_MS, feishu.personName(place, message.sender.openId));
    const text = mask(textOf(words));
    const command = isFlow(meaning?.command)
      ? { ...meaning.command, subject: mask(meaning.command.subject) }
      : meaning?.command;
    const request: Request = {
      run: id,
      owner: bot.id,
      requester: {
        unionId,
        openId: message.sender.openId,
        // Two people without names must still be told apart.
        name: (name?.ok && oneLine(name.value, 60)) || `${voice.words.someone} ${unionId.slice(-4)}`,
      },
      place,
      messageId: message.id,
      sentAt: message.createdAt,
      follows: earlier?.id,
      enclosed: enclosedIn(message, earlier),
      title: oneLine(text, TITLE_LENGTH_MAX) || `[${message.type}]`,
      input: await keepText(store, id, text),
      consent: consentOf(verdict.consent, command, crew),
      withdraws: withdraws(words, members, crew.keywords),
      stageWords: crew.projects[place.chat] && stageWordsIn(words),
      alwaysDelegates: bot.delegation === "always",
      command,
      declined: this.#declined(message, unionId),
    };
    return (await this.engine.commit(message.chat, { type: "heard", request }))
      ? request
      : "it is a duplicate";
  }

  /** The run that posted the message which this one quotes, or that its thread began with. */
  async #earlierRun(message: Message, state: Chat): Promise<Run | undefined> {
    const { store, bot } = this.parts;
    const target = message.thread === undefined ? message.parent : message.root;
    if (target === undefined) return undefined;
    return (
      Object.values(state.runs).find((run) => target in run.messages) ??
      // A damaged record must not cost the new message.
      (await findRun(store, state, runIdOf(bot.id, target)).catch(() => undefined)) ??
      (await store.archivedByMessage(message.chat, target))
    );
  }

  async #lookUpSender(message: Message): Promise<string | undefined> {
    const found = await this.parts.feishu.senderOf(message.id);
    if (found.ok) return found.value;
    if (found.next === "retry" || found.next === "wait") throw new Error(found.detail);
    return undefined;
  }

  #declined({ id, parts, type, createdAt }: Message, person: string): Reason | undefined {
    const { limits } = this.parts.crew;
    const now = this.parts.clock.now();
    if (now - createdAt > limits.lateRequestSeconds * 1000) return limitHit(limits, "lateRequestSeconds");
    if (parts === undefined) return { kind: "unreadable", type };

    // Counted by when they were sent, so that a backlog after an outage is not taken for a flood.
    for (const [other, sent] of this.#recent)
      if (sent.every(({ at }) => now - at > 60_000)) this.#recent.delete(other);
    const others = (this.#recent.get(person) ?? []).filter(
      (sent) => sent.id !== id && createdAt - sent.at < 60_000,
    );
    if (others.length >= limits.requestsPerMinute) return limitHit(limits, "requestsPerMinute");
    this.#recent.set(person, [...others, { id, at: createdAt }]);
    return undefined;
  }
}

/** Starting a stage is consent to @ the bots that play its parts. */
function consentOf(typed: Consent, command: Command | undefined, crew: Crew): Consent {
  const starts = isFlow(command) && command.name !== "rollback";
  return starts && typed !== "all" ? [...new Set([...typed, ...flowBots(crew)])] : typed;
}

function enclosedIn(
  { parts = [], parent, thread, type }: Message,
  earlier: Run | undefined,
): Run["enclosed"] {
  const resources = parts.flatMap((part) => (part.kind === "inset" ? (part.resource ?? []) : []));
  // The start of a thread that holds a run is in its conversation already.
  const quote = thread !== undefined && earlier ? undefined : parent;
  const unopened = type === "merge_forward" || type === "interactive";
  return resources.length > 0 || quote !== undefined || unopened ? { quote, unopened, resources } : undefined;
}

function talkingTo({ thread, parent, root, sender }: Message, earlier: Run): BotId | undefined {
  if (thread === undefined) return earlier.messages[parent ?? ""];
  // In a thread the parent is always its root, so nothing there counts as a quotation.
  const opened =
    earlier.id === runIdOf(earlier.owner, root ?? "") && earlier.requester.openId === sender.openId;
  return opened ? earlier.owner : undefined;
}
