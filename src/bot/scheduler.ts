import type { ChatId } from "../run/state.js";
import type { Commit } from "./ledger.js";
import type { Parts } from "./parts.js";

/** Starts a run for each occurrence of this bot's schedules. */
export class Scheduler {
  constructor(
    private readonly parts: Parts,
    private readonly commit: Commit,
  ) {}

  /** Goes on until the bot stops. */
  async start(): Promise<void> {}

  /** The chat's schedules may have changed. */
  wake(_chat: ChatId): void {}

  /** The bot has been removed from the chat. */
  async leave(_chat: ChatId): Promise<void> {}
}
