import type { Account, Connection, Link } from "../../feishu/port.js";
import type { Message } from "../../protocol/message.js";
import { backoffMs, type Ms } from "../../support/clock.js";
import { retry } from "../../support/retry.js";
import type { Engine } from "../engine/engine.js";
import type { BotContext } from "../feature.js";
import { catchUp } from "./catch-up.js";
import { Intake } from "./intake.js";
import { receivePress } from "./presses.js";
import type { Reactions } from "./reactions.js";

const UNSTORED_MAX = 1000; // Any more are left to Feishu's own repeats.
const CLOCK_STEP_MS_MIN = 30_000; // The overlap of a catch-up covers a smaller one.

type Receive = (message: Message) => Promise<void>;

/** Keeps the Feishu connection, and fetches the messages that were missed while it was down. */
export class FeishuListener {
  self: Account | undefined;
  #link: Link = { state: "connecting" };
  #connection: Connection | undefined;
  #caughtUp = false;
  /** Aborts the catching up that belongs to the last connection. */
  #catchingUp = new AbortController();
  /** Events that could not be stored. Feishu repeats them only four times, and soon hours apart. */
  readonly #unstored = new Map<string, Message>();
  #receive: Receive | undefined;
  readonly #firstPosition: Ms | undefined;
  #clockReadAt: Ms;
  /** The clock has jumped ahead. `receivedUntil` stands still until a message's time shows the clock to be right. */
  #clockInDoubt = false;

  /** `receivedUntil` is undefined on a bot's very first start, which has nothing to catch up on. */
  constructor(
    private readonly runtime: BotContext,
    private readonly engine: Engine,
    private readonly reactions: Reactions,
    private receivedUntil: Ms | undefined,
    private readonly onLinkChange: (link: Link) => void,
  ) {
    this.#firstPosition = receivedUntil;
    this.#clockReadAt = runtime.clock.now();
  }

  /** Called with each heartbeat. */
  state(): { link: Link; receivedUntil: Ms | undefined } {
    this.#noticeClockStep();
    const link = this.#connection?.link() ?? this.#link;
    if (this.#caughtUp && !this.#clockInDoubt && link.state === "connected" && link.lastFrameAt !== undefined)
      this.receivedUntil = Math.min(link.lastFrameAt, this.#clockReadAt);
    const unstored = [...this.#unstored.values()].map((message) => message.createdAt);
    return { link, receivedUntil: this.receivedUntil && Math.min(this.receivedUntil, ...unstored) };
  }

  async start(): Promise<void> {
    const { feishu, clock, stopping } = this.runtime;
    const found = await retry(() => feishu.identify(), {
      clock,
      signal: stopping,
      pauseMs: (result, tries) => {
        if (result.ok || result.next === "fix-app" || stopping.aborted) return undefined;
        this.#setLink({ state: "connecting", detail: result.detail });
        return backoffMs(tries, 500, 15_000);
      },
    });
    if (stopping.aborted) return;
    if (!found.ok) return this.#setLink({ state: "failed", detail: found.detail });
    this.self = found.value;
    const intake = new Intake(this.runtime, this.engine, this.self.openId);
    const receive: Receive = (message) => intake.receiveMessage(message);
    this.#receive = receive;
    this.#connection = feishu.listen({
      onMessage: (message) => {
        if (Math.abs(clock.now() - message.createdAt) < CLOCK_STEP_MS_MIN) this.#clockInDoubt = false;
        return receive(message).catch((error: unknown) => {
          if (this.#unstored.size < UNSTORED_MAX) this.#unstored.set(message.id, message);
          throw error;
        });
      },
      onChatEvent: (event) => intake.receiveChatEvent(event),
      onReaction: (reaction) => this.reactions.receive(reaction),
      onPress: (press) => receivePress(press, this.runtime),
      onTenant: (tenant) => void (this.runtime.companies.ownTenant = tenant),
      onLink: (link) => {
        this.#restartCatchUp(link);
        this.#setLink(link);
      },
    });
  }

  /** Tries again to store the events that could not be stored. */
  async retryUnstoredEvents(): Promise<void> {
    for (const message of this.#unstored.values()) {
      if (this.runtime.stopping.aborted) return;
      await this.#receive?.(message).then(
        () => this.#unstored.delete(message.id),
        (error: unknown) =>
          this.runtime.log.debug({ err: error, chat: message.chat }, "still cannot store an event"),
      );
    }
  }

  async stop(): Promise<void> {
    this.state();
    this.#caughtUp = false;
    this.#catchingUp.abort();
    await this.#connection?.close();
  }

  #noticeClockStep(): void {
    const now = this.runtime.clock.now();
    const stepMs = now - this.#clockReadAt;
    this.#clockReadAt = now;
    if (stepMs > CLOCK_STEP_MS_MIN) this.#clockInDoubt = true;
    if (stepMs > -CLOCK_STEP_MS_MIN) return;
    // The clock was ahead, so a catch-up in that time asked for too little. With no jump seen, it was so from the start.
    if (!this.#clockInDoubt) this.receivedUntil = this.#firstPosition ?? now;
    this.#clockInDoubt = false;
    this.#restartCatchUp(this.#link);
  }

  #restartCatchUp(link: Link): void {
    this.#caughtUp = false;
    this.#catchingUp.abort();
    this.#catchingUp = new AbortController();
    if (link.state === "connected" && this.#receive)
      void this.#catchUp(this.#receive, this.#catchingUp.signal);
  }

  #setLink(link: Link): void {
    this.#link = link;
    // A first start that cannot connect has a gap like any other.
    if (link.detail !== undefined) this.receivedUntil ??= this.runtime.clock.now();
    const level = link.state === "failed" ? "error" : link.detail === undefined ? "info" : "warn";
    this.runtime.log[level]({ detail: link.detail?.en }, `Feishu link: ${link.state}`);
    this.onLinkChange(link);
  }

  async #catchUp(receive: Receive, signal: AbortSignal): Promise<void> {
    const { clock, log } = this.runtime;
    const since = this.receivedUntil;
    if (since !== undefined) {
      const failed = (err: unknown): void => log.error({ err }, "catching up failed; will try again");
      await retry(() => catchUp(this.runtime, since, receive, signal).catch(failed), {
        clock,
        signal,
        pauseMs: (complete, tries) => (complete ? undefined : backoffMs(tries, 1000, 600_000)),
      });
    }
    if (!signal.aborted) this.#caughtUp = true;
  }
}
