import { isBusy } from "../../core/due.js";
import type { BotId } from "../../protocol/message.js";
import { backoffMs } from "../../support/clock.js";
import { retryOnError } from "../../support/retry.js";
import { pruneInboxes } from "../../workspace/retention.js";
import type { BotContext } from "../feature.js";
import { tellFeatures } from "../hooks.js";
import { settledTime } from "../settled-time.js";
import { removeFromConversation } from "../turn/conversation.js";
import type { Engine } from "./engine.js";
import type { StallDetector } from "./stall-detector.js";

/** At the start, reads each chat that waits for people, which sets its timer. One at a time, since there may be thousands. */
export async function readWaitingChats(
  { store, clock, log, stopping }: BotContext,
  engine: Engine,
): Promise<void> {
  const chats = await retryOnError(() => store.liveChats(), {
    clock,
    signal: stopping,
    pauseMs(err, tries) {
      log.error({ err }, "could not list the live chats; will try again");
      return backoffMs(tries, 1000, 30_000);
    },
  }).catch(() => []); // It rejects only once the bot is stopping.
  for (const chat of chats) await engine.look(chat);
}

/**
 * Wakes every busy chat, since a signal can be lost, and tells requesters which bots are down. A chat that only waits
 * for people is not read: the change that gives a bot work there also lists it as busy.
 */
export async function sweepBusyChats(
  runtime: BotContext,
  engine: Engine,
  stalls: StallDetector,
): Promise<void> {
  const { store, bot, log } = runtime;
  engine.wakeOverdue();
  const chats = await store.busyChats();
  if (chats.length === 0) return;
  for (const chat of chats) engine.wake(chat);
  const silent = await botsDown(runtime);
  const down = stalls.steady ? silent : [];
  for (const chat of chats) {
    try {
      // A crash can leave a chat listed that is not busy; an empty update takes it off.
      if (!isBusy(await store.read(chat))) await store.update(chat, (current) => current);
      for (const other of down) await runtime.commit(chat, { type: "down", bot: other, seenBy: bot.id });
    } catch (error) {
      log.error({ err: error, chat }, "could not sweep the chat");
    }
  }
}

async function botsDown({ store, crew, clock }: BotContext): Promise<BotId[]> {
  const presences = await store.presences();
  const since = clock.now() - crew.limits.downAfterSeconds * 1000;
  return crew.bots
    .filter(
      ({ id, app }) => app && !presences.some((presence) => presence.bot === id && presence.at >= since),
    )
    .map(({ id }) => id);
}

export async function applyRetention(runtime: BotContext): Promise<void> {
  const { store, crew, log } = runtime;
  if (crew.retentionDays === 0) return;
  const before = (await settledTime(runtime)) - crew.retentionDays * 24 * 3_600_000;
  const pruned = await store.prune(before);
  if (pruned > 0) log.info({ runs: pruned }, "pruned the steps of old runs");
  if (crew.retentionScope !== "all") return;

  const erased = await store.eraseTexts(before, async (run) => {
    await removeFromConversation(run, store);
    await tellFeatures(runtime, (feature) => feature.onErase?.(run, runtime));
  });
  if (erased > 0) log.info({ runs: erased }, "erased the texts of old runs");
  for (const chat of await store.chats()) {
    await pruneInboxes(crew, chat, before).catch((err: unknown) =>
      log.error({ err, chat }, "could not remove the chat's old files"),
    );
  }
}
