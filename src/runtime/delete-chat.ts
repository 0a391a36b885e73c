import { beginDeletion, SKEW_MS_MAX } from "../core/deletion.js";
import type { ChatId } from "../core/state.js";
import type { BotId } from "../protocol/message.js";
import type { Store } from "../store/store.js";
import type { Ms } from "../support/clock.js";
import { CommandError } from "../support/command-error.js";
import { pollUntil } from "../support/poll.js";
import type { BotDependencies } from "./feature.js";
import { tellFeatures } from "./hooks.js";

/** Held, like a bot's lock, by the process that deletes. No bot's id has a dot. */
export const DELETION_LOCK = "crew.deletion";

const BOTS_WAIT_MS = 60_000;
const RUNS_CONSULTED = 20;

/**
 * Deletes a chat's data from the store, and calls `deleteFiles` while no bot works in the chat. The chat's new
 * requests wait until the store is closed or this returns. Gives the number of runs. It can be repeated after a kill.
 */
export async function deleteChat(
  context: Pick<BotDependencies, "features" | "store" | "clock">,
  chat: ChatId,
  deleteFiles: () => Promise<void>,
): Promise<number> {
  const { store, clock } = context;
  if (!(await store.occupy(DELETION_LOCK)))
    throw new CommandError("Another `feishu-crew delete-chat` is running. Try again when it has ended.");
  const archivedTimes = await latestRequestTimes(store, chat);
  const { deleted } = await store.update(chat, (state) => {
    const now = clock.now();
    const liveTimes = Object.values(state.runs).map(({ sentAt }) => sentAt);
    const times = [...archivedTimes, ...liveTimes, state.deleted?.until].map((at) => at ?? now);
    return beginDeletion(state, Math.max(now, ...times.filter((at) => at <= now + SKEW_MS_MAX)));
  });

  const began = clock.now();
  const busy = await pollUntil(
    () => botsStillBusy(store, chat, began),
    (bots) => bots.length === 0,
    BOTS_WAIT_MS,
  );
  if (busy.length > 0) {
    throw new CommandError(
      `The chat's runs have been ended, but these bots may still be working in it: ${busy.join(", ")}. ` +
        "Stop or restart them, and run this command again.",
    );
  }
  await deleteFiles();
  await tellFeatures(context, (feature) => feature.onDeleteChat?.(chat, store));
  const count = await store.deleteChat(chat, deleted?.runs ?? []);
  await store.update(chat, (state) => ({ ...state, deleted: deleted && { until: deleted.until } }));
  return count;
}

/** A request's time is by Feishu's clock, which may be ahead of the crew's. */
async function latestRequestTimes(store: Store, chat: ChatId): Promise<(Ms | undefined)[]> {
  const { runs } = await store.runs({ chat, count: RUNS_CONSULTED });
  // A damaged record must not prevent its own deletion.
  const records = await Promise.all(runs.map(({ id }) => store.archived(id).catch(() => undefined)));
  return records.map((run) => run?.sentAt);
}

/** The running bots that have not said, since `began`, that they are done with the chat. Each is woken to abort its work. */
async function botsStillBusy(store: Store, chat: ChatId, began: Ms): Promise<BotId[]> {
  const busy: BotId[] = [];
  for (const { bot, at, busyChats = [] } of await store.presences()) {
    if (!(await store.isOccupied(bot))) continue;
    if (busyChats.includes(chat) || at <= began) busy.push(bot);
    store.signal(bot, chat);
  }
  return busy;
}
