import type { ChatId } from "../../core/state.js";
import { kindOf, type Outcome, outcomeOf, summarize, type Summary } from "../../core/summary.js";
import type { FeedbackList, RatedRun } from "../../runtime/extensions/console-types.js";
import { liveRuns } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { countsOn, type Day, dayOf, VOTES } from "./votes.js";

const RUNS_READ_AT_ONCE = 200;
/** A page ends here even if it is not full, so that its cost does not grow with the archive. */
const RUNS_SEARCHED_MAX = 2000;
const BAD_OUTCOMES: readonly Outcome[] = ["failed", "timed-out", "partial"];

export interface FeedbackQuery {
  chat?: ChatId;
  /** Leaves out the runs that only failed. */
  disliked?: boolean;
  cursor?: string;
  count: number;
}

/** The runs that were disliked, failed or left tasks undone, newest first. Live ones come on top, beyond `count`. */
export async function listFeedback(store: Store, query: FeedbackQuery): Promise<FeedbackList> {
  const { chat, count } = query;
  const rate = rater(store);
  const isWanted = (run: RatedRun): boolean => run.down > 0 || (!query.disliked && wentBadly(run));

  const live = (query.cursor === undefined ? await liveRuns(store) : []).filter(
    ({ place }) => chat === undefined || place.chat === chat,
  );
  const onTop = (await rate(live.map(summarize))).filter(isWanted);

  const found: RatedRun[] = [];
  let { cursor } = query;
  for (let searched = 0, size = RUNS_READ_AT_ONCE; ;) {
    const page = await store.runs({ chat, cursor, count: size });
    const rated = await rate(page.runs);
    const wanted = rated.filter((run) => isWanted(run) && !onTop.some(({ id }) => id === run.id));
    const surplus = wanted[count - found.length];
    // The store gives a cursor only for the end of what it has read, so this reads up to the first run that does not fit.
    if (surplus) {
      size = rated.indexOf(surplus);
      continue;
    }
    found.push(...wanted);
    cursor = page.next;
    searched += size;
    if (cursor === undefined || found.length === count || searched >= RUNS_SEARCHED_MAX)
      return { runs: [...onTop, ...found], cursor };
  }
}

function wentBadly(run: Summary): boolean {
  return BAD_OUTCOMES.includes(outcomeOf(run)) && ["request", "trigger"].includes(kindOf(run));
}

/** Adds their votes to runs, and reads each document once. */
function rater(store: Store): (runs: Summary[]) => Promise<RatedRun[]> {
  const days = new Map<string, Day>();
  return async (runs) => {
    const rated: RatedRun[] = [];
    for (const run of runs) {
      const key = `${dayOf(run)}/${run.place.chat}`;
      const day = days.get(key) ?? (await store.readDocument(run.place.chat, VOTES, dayOf(run)));
      days.set(key, day);
      rated.push({ ...run, outcome: outcomeOf(run), ...countsOn(day, run.id) });
    }
    return rated;
  };
}
