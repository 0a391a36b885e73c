import type { Message } from "../a2a/message.js";
import type { Failure } from "../feishu/port.js";
import type { Place } from "../run/state.js";
import type { Ms } from "../support/clock.js";
import type { Parts } from "./parts.js";

/** An event may have been on its way, or not yet stored, when the last frame came. */
const OVERLAP_MS = 60_000;
const GAP_MS_MAX = 24 * 3_600_000;
const RUNS_CONSULTED = 500;

/**
 * Reads what was said since `heardUntil`, because Feishu may drop events while no connection is
 * open. False if a passing fault left a part unread.
 */
export async function catchUp(
  parts: Parts,
  heardUntil: Ms,
  hear: (message: Message) => Promise<void>,
): Promise<boolean> {
  const { feishu, clock, crew, log, stopping } = parts;
  const since = Math.max(heardUntil - OVERLAP_MS, clock.now() - GAP_MS_MAX);
  const { catchUpChats } = crew.limits;
  let whole = true;
  const passing = (failure: Failure): boolean => failure.next === "retry" || failure.next === "wait";

  const groups = await feishu.groups(catchUpChats);
  if (!groups.ok && passing(groups)) whole = false;
  const listed = (groups.ok ? groups.value : []).map((chat) => ({ chat, direct: false }));
  const queue = distinct(inTurns(distinct(await knownPlaces(parts)), listed)).slice(0, catchUpChats);

  // Groups and direct chats need different scopes; one refusal speaks for its whole kind.
  const denied = new Set<boolean>();
  for (const place of queue) {
    if (stopping.aborted) return false;
    if (denied.has(place.direct)) continue;
    const history = await feishu.history(place, since);
    if (!history.ok) {
      if (history.next === "grant-scope") denied.add(place.direct);
      if (passing(history)) whole = false;
      log.warn(
        { chat: place.chat, detail: history.detail },
        "cannot catch up on messages sent while offline",
      );
      continue;
    }
    for (const message of history.value) {
      try {
        if (message.sender.kind === "person") await hear(message);
      } catch (error) {
        whole = false;
        log.error(
          { err: error, chat: place.chat, messageId: message.id },
          "could not take a message from history",
        );
      }
      // A chat lists only the roots of its threads.
      const thread = { ...place, thread: message.thread };
      if (queue.length < 2 * catchUpChats && !queue.some((other) => keyOf(other) === keyOf(thread)))
        queue.push(thread);
    }
  }
  return whole;
}

/** Where people have lately talked to the crew, the latest first. */
async function knownPlaces({ store, bot }: Parts): Promise<Place[]> {
  // A chat that cannot be read must not cost the others. The engine logs it.
  const chats = await Promise.allSettled((await store.liveChats()).map((chat) => store.read(chat)));
  const runs = [
    ...chats.flatMap((chat) => (chat.status === "fulfilled" ? Object.values(chat.value.runs) : [])),
    ...(await store.recent(RUNS_CONSULTED)),
  ];
  return runs
    .filter(({ owner, place }) => owner === bot.id || !place.direct)
    .flatMap(({ place }) => [{ chat: place.chat, direct: place.direct }, place]);
}

/** One of each in turn, so that neither old threads nor busy groups take up the whole limit. */
function inTurns(first: Place[], second: Place[]): Place[] {
  return first
    .flatMap((place, at) => [place, ...second.slice(at, at + 1)])
    .concat(second.slice(first.length));
}

function distinct(places: Place[]): Place[] {
  return [...new Map(places.map((place) => [keyOf(place), place])).values()];
}

function keyOf({ chat, thread }: Place): string {
  return `${chat}/${thread ?? ""}`;
}
