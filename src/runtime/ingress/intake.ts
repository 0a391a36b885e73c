import { predatesDeletion } from "../../core/deletion.js";
import { type ChatId, isInProgress, ROOT, taskOf } from "../../core/state.js";
import type { ChatEvent } from "../../feishu/port.js";
import { ignoreReason } from "../../protocol/ignored.js";
import { type Message, resourcesIn } from "../../protocol/message.js";
import { KeyedMutex } from "../../support/mutex.js";
import { Engine } from "../engine/engine.js";
import type { BotContext, Ignored } from "../feature.js";
import { tellFeatures } from "../hooks.js";
import { AckReaction } from "./ack-reaction.js";
import { readPersonMessage } from "./addressing.js";
import { DUPLICATE, receiveBotMessage } from "./bot-messages.js";
import { RequestLimits } from "./request-limits.js";
import { requestOf } from "./request.js";

const RECALLS_KEPT = 200;

/** Turns Feishu's events into runs, and into changes of runs. */
export class Intake {
  /** Recently recalled message ids, since a recall's event can arrive before its message. */
  #recalls: string[] = [];
  /** Files that are sent together arrive at once, and each must see whether the one before it is an answer. */
  readonly #fileOrder = new KeyedMutex();
  readonly #limits: RequestLimits;
  readonly #reaction: AckReaction;

  constructor(
    private readonly runtime: BotContext,
    private readonly engine: Engine,
    private readonly openId: string,
  ) {
    this.#limits = new RequestLimits(runtime);
    this.#reaction = new AckReaction(runtime);
  }

  /** Resolves once the message is stored or found to need nothing. It makes no model call. */
  async receiveMessage(message: Message): Promise<void> {
    const { runtime } = this;
    const { chat, id: messageId, sender } = message;
    const ignored = await this.#dispatch(message);
    const fields = { chat, messageId, sender: sender.unionId };
    if (ignored === undefined) return runtime.log.info(fields, "message stored");
    runtime.log.info({ ...fields, reason: ignored.reason }, "message ignored");
    if (!ignored.usual) runtime.recentErrors.ignored(chat, messageId, ignored);
  }

  async receiveChatEvent(event: ChatEvent): Promise<void> {
    const { runtime } = this;
    const { chat, at } = event;
    if (event.kind === "recalled") await this.#stopRecalled(chat, event.messageId);
    if (event.kind === "left") await runtime.commit(chat, { type: "removed", bot: runtime.bot.id, at });
    // Feishu does not say which bot has joined, but tells only those that are in the group.
    if (event.kind === "joined") await runtime.commit(chat, { type: "present", bot: runtime.bot.id, at });
    await tellFeatures(runtime, (feature) => feature.onChatEvent?.(event, runtime));
    if (event.kind === "left") runtime.log.info({ chat }, "removed from the group");
  }

  async #dispatch(message: Message): Promise<Ignored | undefined> {
    const { runtime } = this;
    if (predatesDeletion(await runtime.store.read(message.chat), message.createdAt, runtime.clock.now()))
      return ignoreReason("before-deletion");
    await tellFeatures(runtime, (feature) => feature.onMessage?.(message, runtime));
    if (message.sender.kind === "bot") {
      this.engine.wake(message.chat);
      return receiveBotMessage(message, this.openId, this.runtime);
    }
    if (resourcesIn(message).length === 0) return this.#fromPerson(message);
    return this.#fileOrder.runExclusive(message.chat, () => this.#fromPerson(message));
  }

  async #stopRecalled(chat: ChatId, messageId: string): Promise<void> {
    this.#recalls = [...this.#recalls, messageId].slice(-RECALLS_KEPT);
    for (const run of Object.values((await this.runtime.store.read(chat)).runs)) {
      if (isInProgress(run) && run.origin.kind !== "trigger" && taskOf(run, ROOT).messageId === messageId)
        await this.runtime.commit(chat, { type: "stopped", run: run.id, reason: { kind: "recalled" } });
    }
  }

  async #fromPerson(message: Message): Promise<Ignored | undefined> {
    const addressed = await readPersonMessage(message, this.openId, this.runtime);
    if ("reason" in addressed) return addressed;
    const { input, call, contact } = addressed;
    // A stop is never declined for being late or over the rate limit.
    const declined = call?.stops
      ? undefined
      : this.#limits.check(message, input.person, call?.command.isReport);
    if (declined && contact === "overheard") return ignoreReason("for-no-bot");

    const request = { ...(await requestOf(addressed, this.runtime)), declined };
    if (!(await this.runtime.commit(message.chat, { type: "requested", request }))) return DUPLICATE;
    const takesTime = call === undefined || call.command.isJob || call.command.answersLater;
    if (this.#recalls.includes(message.id)) await this.#stopRecalled(message.chat, message.id);
    else if (takesTime && !declined && contact !== "overheard") this.#reaction.mark(message.id);
    return undefined;
  }
}
