import { decide } from "../../core/decide.js";
import { botsToWake } from "../../core/due.js";
import type { Event } from "../../core/events.js";
import type { Chat, ChatId, RunId } from "../../core/state.js";
import { backoffMs } from "../../support/clock.js";
import { BilingualError } from "../../support/language.js";
import type { Log } from "../../support/log.js";
import { retryOnError } from "../../support/retry.js";
import { DELETION_LOCK } from "../delete-chat.js";
import type { BotContext } from "../feature.js";
import { savedMode } from "../saved-mode.js";

/** Without `bot`, as for the console, every bot that has new work is signalled. */
type Writer = Pick<BotContext, "store" | "clock" | "crew"> & Partial<Pick<BotContext, "bot">>;

/**
 * The only way that a chat is changed. `onChanged` is called after each write. `beforeWrite` is called with the
 * new state while it may still be lost, and commits that it starts share the write.
 */
export function createCommit(
  { store, clock, crew, bot }: Writer,
  onChanged: (chat: ChatId, event: Event) => void,
  beforeWrite?: (state: Chat) => void,
): BotContext["commit"] {
  /** Runs under the chat's lock, since another bot may be archiving this very run. */
  async function stateForRequest(state: Chat, run: RunId): Promise<Chat | "refused"> {
    if (await store.archived(run)) return "refused";
    // The request is not acknowledged, so it comes again.
    if (state.deleted?.runs && (await store.isOccupied(DELETION_LOCK)))
      throw new BilingualError({
        zh: `会话 ${state.id} 的数据正在删除。`,
        en: `The data of chat ${state.id} is being deleted.`,
      });
    const { mode = state.mode } = await savedMode(store, state.id);
    if (mode === undefined || mode === state.mode) return state;
    return decide(state, { type: "modeChanged", mode }, clock.now(), crew.limits);
  }

  /** For each chat, the last event that is waiting for its write. */
  const latest = new Map<ChatId, Event>();

  return async (chat, event) => {
    let before: Chat | undefined;
    latest.set(chat, event);
    const after = await store
      .update(chat, async (current) => {
        before = undefined;
        const state =
          event.type === "requested" ? await stateForRequest(current, event.request.run) : current;
        const next = state === "refused" ? state : decide(state, event, clock.now(), crew.limits);
        if (next === "refused") return current;
        before = current;
        // Of the events that share a write, only the last needs it.
        if (next !== current && latest.get(chat) === event) beforeWrite?.(next);
        return next;
      })
      .finally(() => latest.get(chat) === event && latest.delete(chat));
    if (before === undefined) return undefined;
    if (before !== after) {
      for (const other of botsToWake(before, after)) if (other !== bot?.id) store.signal(other, chat);
      onChanged(chat, event);
    }
    return after;
  };
}

/** Repeats a write until the store takes it, so that a full disk costs time and not work. */
export function retryWrite<T>(
  write: () => Promise<T>,
  signal: AbortSignal,
  runtime: Pick<BotContext, "clock">,
  log: Log,
): Promise<T> {
  return retryOnError(write, {
    clock: runtime.clock,
    signal,
    pauseMs(err, tries) {
      log.error({ err }, "the store did not take a write; will try again");
      return backoffMs(tries, 200, 10_000);
    },
  });
}
