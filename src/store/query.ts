import { kindOf, outcomeOf, type Summary } from "../core/summary.js";
import type { RunQuery } from "./store.js";

/** The text in which a query's `text` is searched. */
export function searchedText({ id, title, requester }: Summary): string {
  return [id, title, requester].join("\n").toLowerCase();
}

export function matches(run: Summary, { text, status, kinds, chat }: Omit<RunQuery, "count">): boolean {
  return (
    (status === undefined || outcomeOf(run) === status) &&
    (kinds === undefined || kinds.includes(kindOf(run))) &&
    (chat === undefined || run.place.chat === chat) &&
    (text === undefined || searchedText(run).includes(text.toLowerCase()))
  );
}
