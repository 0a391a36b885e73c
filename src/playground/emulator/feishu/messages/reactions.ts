import type { Ms } from "../../../../support/clock.js";
import { type Event, reactionEvents } from "../events/envelopes.js";
import type { Posted } from "../types.js";
import type { Message } from "./body.js";

/** Adds or removes a reaction, and gives the events to push. There are none if nothing changes. */
export function changeReaction(
  message: Message,
  reaction: Posted["reactions"][number],
  change: "created" | "deleted",
  now: Ms,
): Event[] {
  const { reactions } = message.posted;
  const at = reactions.findIndex(({ by, emoji }) => by === reaction.by && emoji === reaction.emoji);
  if (change === "created" ? at >= 0 : at < 0) return [];
  if (change === "created") reactions.push(reaction);
  else reactions.splice(at, 1);
  return reactionEvents(message, reaction, change, now);
}
