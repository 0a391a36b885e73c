import { ROOT, type Run } from "../core/state.js";
import { kindOf, type Outcome, outcomeOf, type Summary } from "../core/summary.js";
import { foldText, hasAllWords } from "../support/search.js";
import { DatabaseError, type RunQuery } from "./store.js";

/** What a search looks through, as `foldText` gives it. `long` has the texts that are pruned with a run's steps. */
export type SearchedTexts = Record<"short" | "long", string>;

/** All that can be searched of a run whose texts are erased, or whose record is damaged. */
export function textsOfSummary({ id, title, requester }: Summary): SearchedTexts {
  return { short: foldText([id, title, requester].join(" ")), long: "" };
}

/** Adds the run's request and its answer. `getStep` reads one that is stored by key, which may have been pruned. */
export async function textsOfRun(
  summary: Summary,
  run: Run | undefined,
  getStep: (key: string) => Promise<unknown>,
): Promise<SearchedTexts> {
  const root = run?.erased ? undefined : run?.tasks[ROOT];
  const short = [textsOfSummary(summary).short];
  const long: string[] = [];
  for (const text of [root?.input, root?.report?.text]) {
    if (typeof text === "string") short.push(foldText(text));
    const stored = typeof text === "object" && (await getStep(text.key).catch(throwIfDatabaseError));
    if (typeof stored === "string") long.push(foldText(stored));
  }
  return { short: short.join(" "), long: long.join(" ") };
}

function throwIfDatabaseError(error: unknown): void {
  if (error instanceof DatabaseError) throw error;
}

/** Without `texts`, a query's `text` is searched only in the summary. */
export function matches(
  run: Summary,
  { text, status, kinds, chat }: Omit<RunQuery, "count">,
  texts?: SearchedTexts,
): boolean {
  return (
    (status === undefined || outcomeOf(run) === status) &&
    (kinds === undefined || kinds.includes(kindOf(run))) &&
    (chat === undefined || run.place.chat === chat) &&
    (text === undefined || hasAllWords(Object.values(texts ?? textsOfSummary(run)), text))
  );
}

/** The `status` of those summaries with this outcome that were stored without one. */
export function statusBehind(outcome: Outcome): Summary["status"] {
  return outcome === "stopped" ? "cancelled" : outcome === "partial" ? "done" : outcome;
}
