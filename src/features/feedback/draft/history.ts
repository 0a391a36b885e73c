import type { Crew } from "../../../config/crew.js";
import { ROOT, type Run, taskOf } from "../../../core/state.js";
import { leadKeywordIn } from "../../../protocol/consent.js";
import { markedBlocks } from "../../../runtime/extensions/playground.js";
import { readSteps } from "../../../runtime/turn/history.js";
import type { Store } from "../../../store/store.js";
import { dateOf } from "../../../support/time.js";
import { wordsIn } from "./consent.js";

const DAY_MS = 24 * 3_600_000;
const DAYS_AGO_MAX = 999; // A job's `on` takes no more.

/** The messages that the run's owner read with chat_history, as a job's `history`. None once its steps are pruned. */
export async function historyOf(
  run: Run,
  { crew, store }: { crew: Crew; store: Store },
): Promise<{ from: string; on: string; say: string }[]> {
  const steps = await readSteps(taskOf(run, ROOT), { store, run }).catch(() => []);
  const results = steps.flatMap(({ entries }) =>
    entries.flatMap((entry) => (entry.role === "tool" ? entry.content : [])),
  );
  const today = Date.parse(dateOf(run.createdAt, crew.timezone));
  const messages = results.flatMap((result) =>
    markedBlocks("message", result).flatMap(({ origin: { from, sent }, text }) => {
      // `sent` reads "Mon 2030-01-07 09:00".
      const time = sent?.slice(4);
      return from && time && text.trim() !== "" && !addressesBot(text, crew)
        ? { from, time, say: text.trim() }
        : [];
    }),
  );
  const distinct = new Map(messages.map((message) => [JSON.stringify(message), message]));
  return [...distinct.values()]
    .toSorted((a, b) => a.time.localeCompare(b.time))
    .map(({ from, time, say }) => {
      // Counted back from the run's day, so that "yesterday" in the request finds the same messages.
      const days = Math.min((today - Date.parse(time.slice(0, 10))) / DAY_MS, DAYS_AGO_MAX);
      return { from, on: days > 1 ? `${days} days ago` : days === 1 ? "yesterday" : "today", say };
    });
}

/** In a job's history, such a message would start a run of its own. */
function addressesBot(text: string, crew: Crew): boolean {
  const words = wordsIn(text, crew);
  return words.some(({ kind }) => kind === "bot") || leadKeywordIn(words) !== undefined;
}
