import type { BotId } from "../a2a/message.js";
import { isLive } from "../run/state.js";
import { sleep } from "../support/clock.js";
import type { Engine } from "./engine.js";
import type { Parts } from "./parts.js";

/** Runs `chore` every `periodMs` until the bot stops. A failure costs that round only. */
export async function repeat(
  parts: Parts,
  periodMs: number,
  what: string,
  chore: () => Promise<unknown>,
): Promise<void> {
  for (;;) {
    await sleep(parts.clock, periodMs, parts.stopping);
    if (parts.stopping.aborted) return;
    await chore().catch((error: unknown) => parts.log.error({ err: error }, `could not ${what}`));
  }
}

/** Looks at every live chat, since a signal can be lost, and tells requesters which bots are down. */
export async function sweep(parts: Parts, engine: Engine): Promise<void> {
  const { store, bot, log } = parts;
  const chats = await store.liveChats();
  if (chats.length === 0) return;
  for (const chat of chats) engine.wake(chat);
  const down = await botsDown(parts);
  for (const chat of chats) {
    try {
      // A crash can leave a chat listed that has nothing live; an empty update takes it off.
      if (!isLive(await store.read(chat))) await store.update(chat, (current) => current);
      for (const other of down) await engine.commit(chat, { type: "down", bot: other, seenBy: bot.id });
    } catch (error) {
      log.error({ err: error, chat }, "could not sweep the chat");
    }
  }
}

async function botsDown({ store, crew, clock }: Parts): Promise<BotId[]> {
  const presences = await store.presences();
  const since = clock.now() - crew.limits.downAfterSeconds * 1000;
  return crew.bots
    .filter(
      ({ id, app }) => app && !presences.some((presence) => presence.bot === id && presence.at >= since),
    )
    .map(({ id }) => id);
}

export async function prune({ store, crew, clock, log }: Parts): Promise<void> {
  if (crew.retentionDays === 0) return;
  const runs = await store.prune(clock.now() - crew.retentionDays * 24 * 3_600_000);
  if (runs > 0) log.info({ runs }, "pruned the steps of old runs");
}
