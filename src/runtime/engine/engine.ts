import type { Redraw } from "../../core/cards.js";
import { type Due, due } from "../../core/due.js";
import { personOf } from "../../core/people.js";
import { subjectOf } from "../../core/posts.js";
import { type Chat, type ChatId, type Post, type Run, taskOf } from "../../core/state.js";
import { type Ms, sleep } from "../../support/clock.js";
import { explain } from "../../support/language.js";
import { drawCard } from "../delivery/draw.js";
import { sendPost } from "../delivery/send.js";
import { dueTimesOf } from "../due-times.js";
import type { BotContext } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import { retryWrite } from "./commit.js";
import { Slots } from "./slots.js";

const POSTS_IN_FLIGHT_MAX = 4; // Per chat. Feishu takes five a second from all bots together.
const PAUSE_AFTER_ERROR_MS = 1000;
const READ_AGAIN_MS = 5000;
const BUSY_OWNER_MS = 10_000;

/** Does whatever the store says is due for this bot. Starting after a crash is no different. */
export class Engine {
  readonly slots: Slots;
  /** Chats being read, and whether each has changed meanwhile. */
  readonly #reading = new Map<ChatId, boolean>();
  readonly #timers = new Map<ChatId, { at: Ms; cancel: () => void }>();
  /** Posts, cards, ticks and archiving under way, so that none is started twice. */
  readonly #inFlight = new Map<ChatId, Map<string, Promise<unknown>>>();
  readonly #due = new WeakMap<Chat, { due: Due; since: Ms }>();

  constructor(private readonly runtime: BotContext) {
    this.slots = new Slots(runtime, (chat) => this.wake(chat));
  }

  /** The chats for which this process may be about to write. */
  get busyChats(): ChatId[] {
    return [...new Set([...this.#inFlight.keys(), ...this.slots.chats])];
  }

  /** Reads a chat and starts what is due there. A needless call costs only a read. */
  wake(chat: ChatId): void {
    void this.look(chat);
  }

  /** As `wake`. It resolves once the chat has been read, or at once if a read is under way. It never rejects. */
  async look(chat: ChatId): Promise<void> {
    const { log, clock, stopping } = this.runtime;
    if (stopping.aborted) return;
    const busy = this.#reading.has(chat);
    this.#reading.set(chat, busy);
    if (busy) return;
    try {
      await this.#runDue(chat);
    } catch (error) {
      log.error({ err: error, chat }, "could not read the chat");
      // No sweep reads a chat that waits for people, so its due times would be lost.
      if (!stopping.aborted) this.#wakeAt(chat, clock.now() + READ_AGAIN_MS);
    }
    const changed = this.#reading.get(chat);
    this.#reading.delete(chat);
    if (changed) this.wake(chat);
  }

  /** Wakes the chats whose time has come by the clock. Their timers lag after a suspension, or a step of the clock. */
  wakeOverdue(): void {
    const now = this.runtime.clock.now();
    for (const [chat, { at }] of this.#timers) if (at <= now) this.wake(chat);
  }

  /** Puts running tasks back, and lets posts in flight be recorded. */
  async stop(): Promise<void> {
    for (const { cancel } of this.#timers.values()) cancel();
    await Promise.all([
      this.slots.stop(),
      ...[...this.#inFlight.values()].flatMap((operations) => [...operations.values()]),
    ]);
  }

  async #runDue(chat: ChatId): Promise<void> {
    const { store, stopping } = this.runtime;
    const offer = this.slots.prepare(chat);
    const state = await store.read(chat);
    if (stopping.aborted) return;
    const { work, posts, redraws, finished, tick, nextAt } = this.#dueIn(state);
    this.#wakeAt(chat, nextAt);

    // Deadlines come first, so that nothing is started for a task that is overdue.
    if (tick) return this.#startOnce(chat, "tick", () => this.runtime.commit(chat, { type: "tick" }));
    offer(work);
    this.#send(state, posts);
    for (const redraw of redraws)
      this.#startOnce(chat, `${redraw.run.id}/card/${redraw.card}`, () => this.#draw(chat, redraw));
    for (const run of finished) this.#startOnce(chat, run.id, () => this.#archive(run));
  }

  /**
   * Starts work for a state that is not written yet. Each piece begins with a commit, which is refused if that
   * state is lost.
   */
  lookAhead(state: Chat): void {
    const { work, posts, tick } = this.#dueIn(state);
    if (tick || this.runtime.stopping.aborted) return;
    this.slots.add(work.filter(({ task }) => task.state === "ready"));
    this.#send(state, posts);
  }

  /** A chat is woken several times for one change. What is due stays the same until `nextAt`. */
  #dueIn(state: Chat): Due {
    const { clock, bot } = this.runtime;
    const [known, now] = [this.#due.get(state), clock.now()];
    if (known && known.since <= now && now < (known.due.nextAt ?? Infinity)) return known.due;
    const found = due(state, bot.id, now);
    this.#due.set(state, { due: found, since: now });
    return found;
  }

  #wakeAt(chat: ChatId, at: Ms | undefined): void {
    const { clock } = this.runtime;
    this.#timers.get(chat)?.cancel();
    if (at === undefined) this.#timers.delete(chat);
    else this.#timers.set(chat, { at, cancel: clock.after(at - clock.now(), () => this.wake(chat)) });
  }

  #send({ id: chat, outbox, runs }: Chat, posts: readonly Post[]): void {
    for (const post of posts) {
      const inFlight = [...(this.#inFlight.get(chat)?.keys() ?? [])].filter((key) => key in outbox);
      if (inFlight.length >= POSTS_IN_FLIGHT_MAX) break;
      this.#startOnce(chat, post.key, () => this.#post(chat, post, runs[post.run]));
    }
  }

  #startOnce(chat: ChatId, key: string, operation: () => Promise<unknown>): void {
    const operations = this.#inFlight.get(chat) ?? new Map<string, Promise<unknown>>();
    if (operations.has(key)) return;
    const { log, clock, stopping } = this.runtime;
    const done = operation()
      .catch(async (error: unknown) => {
        this.runtime.recentErrors.failed(explain(error)[this.runtime.crew.language]);
        if (!stopping.aborted) log.error({ err: error, chat, operation: key }, "failed; will try again");
        await sleep(clock, PAUSE_AFTER_ERROR_MS, stopping);
      })
      .finally(() => {
        operations.delete(key);
        if (operations.size === 0) this.#inFlight.delete(chat);
        this.wake(chat);
      });
    this.#inFlight.set(chat, operations.set(key, done));
  }

  /** Records the try, sends, and records the result. The first commit also gives the post's current state. */
  async #post(chat: ChatId, { key, run: runId, content }: Post, known: Run | undefined): Promise<void> {
    const { crew, clock } = this.runtime;
    const person = known && content.kind === "task" ? personOf(taskOf(known, content.task)) : undefined;
    const times = known && person && dueTimesOf(person.dueAt, known, crew, clock.now());
    const state = await this.runtime.commit(chat, { type: "sending", post: key, times });
    const [post, run] = [state?.outbox[key], state?.runs[runId]];
    if (post === undefined || run === undefined) return;
    const log = this.runtime.log.child({ chat, run: runId, task: subjectOf(post) });
    const event = await sendPost(post, run, { ...this.runtime, log });
    if (event.type === "abandoned")
      this.runtime.recentErrors.failed(event.detail[this.runtime.crew.language]);
    await retryWrite(() => this.runtime.commit(chat, event), this.runtime.stopping, this.runtime, log);
  }

  /** Draws a card from a fresh read, since the state that made it due may predate its last drawing. */
  async #draw(chat: ChatId, { run: { id }, card }: Redraw): Promise<void> {
    const redraw = this.#dueIn(await this.runtime.store.read(chat)).redraws.find(
      (each) => each.run.id === id && each.card === card,
    );
    if (redraw === undefined) return;
    const { triedAt, messageId, stream } = redraw.run.cards?.[card] ?? {};
    if (triedAt === undefined && !(await this.runtime.commit(chat, { type: "drawing", run: id, card })))
      return;
    const log = this.runtime.log.child({ chat, run: id, card });
    const isRepeat = triedAt !== undefined && messageId === undefined && stream === undefined;
    const event = await drawCard(redraw, isRepeat, { ...this.runtime, log });
    await retryWrite(() => this.runtime.commit(chat, event), this.runtime.stopping, this.runtime, log);
  }

  async #archive(run: Run): Promise<void> {
    const { store, log, bot, clock, stopping } = this.runtime;
    // An owner that is running is only behind, and would fall further behind if every bot did its work as well.
    if (run.owner !== bot.id && (await store.isOccupied(run.owner)))
      await sleep(clock, BUSY_OWNER_MS, stopping);
    // The read that found the run finished may be older than a deletion of the chat's data.
    if (!(run.id in (await store.read(run.place.chat)).runs)) return;
    await Promise.all([
      store.archive(run),
      fromFeatures(this.runtime, (feature) => feature.onArchive?.(run, this.runtime)),
    ]);
    if (await this.runtime.commit(run.place.chat, { type: "archived", run: run.id })) {
      log.info({ chat: run.place.chat, run: run.id }, "run ended");
    }
  }
}
