import type { Event } from "../../core/events.js";
import type { ChatId, Run } from "../../core/state.js";
import type { Reaction } from "../../feishu/port.js";
import { lruCache } from "../../support/cache.js";
import type { BotContext } from "../feature.js";
import { tellFeatures } from "../hooks.js";

const POSTS_REMEMBERED = 2000;

/**
 * Finds the run whose message someone has reacted to. The event names no chat, and the store's index of messages has
 * only archived runs. So this remembers where the bot has lately posted, and any other message costs one look-up.
 */
export class Reactions {
  /** By message id. */
  readonly #chats = lruCache<ChatId>(POSTS_REMEMBERED);
  #knowsEarlierPosts = false;

  constructor(private readonly runtime: BotContext) {}

  noteCommit(chat: ChatId, event: Event): void {
    if ((event.type === "posted" || event.type === "drawn") && event.messageId)
      this.#chats.set(event.messageId, chat);
  }

  /** Resolves once the reaction is stored or found to need nothing. */
  async receive(reaction: Reaction): Promise<void> {
    const { runtime } = this;
    const { messageId } = reaction;
    // A run is archived before it leaves its chat's state, so this order misses none.
    const run =
      (await this.#liveRunOf(messageId)) ?? (await runtime.store.archivedByMessage(undefined, messageId));
    if (run) await tellFeatures(runtime, (feature) => feature.onReaction?.(reaction, run, runtime));
  }

  async #liveRunOf(messageId: string): Promise<Run | undefined> {
    if (!this.#knowsEarlierPosts) await this.#readEarlierPosts();
    const chat = this.#chats.get(messageId);
    if (chat === undefined) return undefined;
    const { runs } = await this.runtime.store.read(chat);
    return Object.values(runs).find(({ messages }) => Object.hasOwn(messages, messageId));
  }

  /** A run may have posted before this process started. */
  async #readEarlierPosts(): Promise<void> {
    const { store } = this.runtime;
    for (const chat of await store.busyChats()) {
      for (const { messages } of Object.values((await store.read(chat)).runs))
        for (const messageId of Object.keys(messages)) this.#chats.set(messageId, chat);
    }
    this.#knowsEarlierPosts = true;
  }
}
