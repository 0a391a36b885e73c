import { setImmediate } from "node:timers/promises";
import type { ChatId, Run, RunId } from "../../core/state.js";
import { kindOf, summarize, type Summary } from "../../core/summary.js";
import { DatabaseError, type Store } from "../../store/store.js";
import type { Ms } from "../../support/clock.js";

/** Bounds the memory that one period takes. Past it, the figures say that older runs are left out. */
export const RUNS_MAX = 100_000;

const PAGE_RUNS = 2000;

export interface RunReading {
  since: Ms;
  chat?: ChatId;
  needsRecord(summary: Summary): boolean;
  add(summary: Summary, record: Run | undefined): void;
}

/** What could not be read. */
export interface Gaps {
  /** The runs whose records were needed, and are damaged. */
  damagedRuns: RunId[];
  /** How many damaged summaries lead to no record. */
  damagedSummaries: number;
  /** There were more than `runsMax`, and the oldest are left out. */
  cut: boolean;
}

/** Calls `add` for each request and triggered run that was archived at `since` or later. */
export async function readRuns(store: Store, reading: RunReading, runsMax = RUNS_MAX): Promise<Gaps> {
  const { since, chat } = reading;
  const gaps: Gaps = { damagedRuns: [], damagedSummaries: 0, cut: false };
  const seen = new Set<RunId>();
  let added = 0;

  async function recordOf(id: RunId): Promise<Run | undefined> {
    await setImmediate(); // A long read must not hold up the rest of the process.
    return store.archived(id).catch((error: unknown) => {
      if (error instanceof DatabaseError) throw error;
      return void gaps.damagedRuns.push(id);
    });
  }

  function add(listed: Summary, record: Run | undefined): void {
    const summary = record ? summarize(record) : listed;
    if (!isCounted(summary) || summary.place.chat !== (chat ?? summary.place.chat)) return;
    if (++added > runsMax) gaps.cut = true;
    else reading.add(summary, record);
  }

  const damaged: (RunId | undefined)[] = [];
  let cursor: string | undefined;
  do {
    // A filter by kind would hide the summaries that have lost theirs to damage.
    const page = await store.runs({ since, chat, cursor, count: PAGE_RUNS });
    for (const summary of page.runs) {
      if (seen.has(summary.id)) continue;
      seen.add(summary.id);
      // An older summary has no tokens by model, and its kind is only a guess.
      const isRead = summary.spent === undefined || (isCounted(summary) && reading.needsRecord(summary));
      add(summary, isRead ? await recordOf(summary.id) : undefined);
    }
    damaged.push(...(page.damaged ?? []));
    cursor = page.next;
  } while (cursor !== undefined && !gaps.cut);

  for (const id of damaged) {
    // A summary that a crash has torn is written again.
    if (id !== undefined && seen.has(id)) continue;
    const record = id === undefined ? undefined : await recordOf(id);
    if (id !== undefined) seen.add(id);
    if (record) add(summarize(record), record);
    else if (id === undefined || !gaps.damagedRuns.includes(id)) gaps.damagedSummaries++;
  }
  return gaps;
}

function isCounted(summary: Summary): boolean {
  return kindOf(summary) === "request" || kindOf(summary) === "trigger";
}
