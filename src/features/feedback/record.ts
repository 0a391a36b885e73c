import { STREAM_CARD } from "../../core/cards.js";
import { predatesDeletion } from "../../core/deletion.js";
import type { Run } from "../../core/state.js";
import type { Reaction } from "../../feishu/port.js";
import type { BotContext } from "../../runtime/feature.js";
import { dayOf, VOTES, withReaction } from "./votes.js";

/** Stores a reaction on a run's answer. One on a task or a question means "seen" or "yes", and is no vote. */
export async function recordReaction(
  { person: { openId, unionId }, ...reaction }: Reaction,
  run: Run,
  { store, bot, clock, log }: BotContext,
): Promise<void> {
  const { messageId } = reaction;
  if (!run.resultMessages?.includes(messageId) && run.cards?.[STREAM_CARD]?.messageId !== messageId) return;
  // Each app has another open_id for a person, so without a union_id only the message's sender counts them.
  const person = unionId ?? (run.messages[messageId] === bot.id ? openId : undefined);
  if (person === undefined) return;
  const { chat } = run.place;
  // The run can still be found while delete-chat is at work, which may have removed the votes by now.
  if (predatesDeletion(await store.read(chat), run.sentAt ?? run.createdAt, clock.now())) return;

  await store.updateDocument(chat, VOTES, dayOf(run), (day) => {
    const next = withReaction(day, { run: run.id, person, ...reaction });
    if (next !== "full") return next;
    log.warn({ chat, run: run.id }, "a vote was not recorded: the run or the chat's day has too many");
    return day;
  });
}

export async function eraseVotes(
  run: Pick<Run, "id" | "place" | "createdAt">,
  { store }: BotContext,
): Promise<void> {
  const [chat, key] = [run.place.chat, dayOf(run)];
  // Most runs have no votes, and an update would take the chat's lock for each.
  if (!(await store.readDocument(chat, VOTES, key)).reactions.some((each) => each.run === run.id)) return;
  await store.updateDocument(chat, VOTES, key, ({ reactions }) => ({
    reactions: reactions.filter((each) => each.run !== run.id),
  }));
}
