import { z } from "zod";
import type { Run } from "../../core/state.js";
import type { DocumentKind } from "../../store/store.js";

/** Reactions beyond these are not recorded. A chat's day is written whole with each of its votes. */
export const REACTIONS_MAX = { run: 500, day: 5000 };

/** The latest that is known of one person's 👍 or 👎 on one message. A removed one stays, to outrank its late copies. */
const reactionSchema = z.object({
  run: z.string(),
  person: z.string(),
  messageId: z.string(),
  thumb: z.enum(["up", "down"]),
  removed: z.boolean(),
  at: z.number(),
});
export type StoredReaction = z.infer<typeof reactionSchema>;

const daySchema = z.object({ reactions: z.array(reactionSchema) });
export type Day = z.infer<typeof daySchema>;

/** The reactions on the runs that began in one chat on one day. */
export const VOTES: DocumentKind<Day> = {
  name: "votes",
  schema: daySchema,
  empty: () => ({ reactions: [] }),
};

/** The key of a run's document. It is the date in UTC, so that a change of the crew's time zone loses no vote. */
export function dayOf({ createdAt }: Pick<Run, "createdAt">): string {
  return new Date(createdAt).toISOString().slice(0, 10);
}

/** The day after an event, in whichever order events come. The same object if the event is a copy or out of date. */
export function withReaction(day: Day, reaction: StoredReaction): Day | "full" {
  const { reactions } = day;
  const ofRun = reactions.filter(({ run }) => run === reaction.run);
  const known = ofRun.find(
    ({ person, messageId, thumb }) =>
      person === reaction.person && messageId === reaction.messageId && thumb === reaction.thumb,
  );
  if (known === undefined) {
    if (ofRun.length >= REACTIONS_MAX.run || reactions.length >= REACTIONS_MAX.day) return "full";
    return { reactions: [...reactions, reaction] };
  }
  // A removal wins a tie, since Feishu's docs leave open whether it carries its own time or that of the reaction.
  const isLater = reaction.at > known.at || (reaction.at === known.at && reaction.removed && !known.removed);
  return isLater ? { reactions: reactions.with(reactions.indexOf(known), reaction) } : day;
}

/** Each person's vote on a run: the latest of their reactions that still stands. 👎 wins a tie. */
export function votesOn({ reactions }: Day, id: string): Map<string, StoredReaction["thumb"]> {
  const standing = reactions
    .filter(({ run, removed }) => run === id && !removed)
    .toSorted((a, b) => a.at - b.at || Number(a.thumb === "down") - Number(b.thumb === "down"));
  return new Map(standing.map(({ person, thumb }) => [person, thumb]));
}

export function countsOn(day: Day, run: string): { up: number; down: number } {
  const thumbs = [...votesOn(day, run).values()];
  const up = thumbs.filter((thumb) => thumb === "up").length;
  return { up, down: thumbs.length - up };
}
