// What a feature needs to add a section to `stats`, `/stats` and the console's Figures page.
import type { Crew } from "../../config/crew.js";
import type { Spending } from "../../core/cost.js";
import type { ChatId, Run } from "../../core/state.js";
import type { Summary } from "../../core/summary.js";
import type { Store } from "../../store/store.js";
import type { LocalDate } from "../../support/time.js";
import type { StatsSection } from "./stats-types.js";

export interface StatsScope {
  crew: Crew;
  /** Undefined for a crew that has never run. */
  store: Store | undefined;
  language: Crew["language"];
  /** The period, in the crew's time zone. The last is today. */
  dates: LocalDate[];
  /** The labels of a chart's bars: the days, or the hours if the period is one day. */
  bars: string[];
  /** If set, nothing of another chat may show, not even in a sum: the result may be posted in this one. */
  chat?: ChatId;
  /** The result is posted in the chat, where there is no room for a row for each day. */
  isBrief?: boolean;
}

export interface StatsPart {
  /** Added to the top level of `stats --json`. */
  json: Record<string, unknown>;
  /** Undefined if there is nothing to show. */
  section?: StatsSection;
  /** The tokens that it has priced, so that models without a price can be named. */
  spent: readonly Spending[];
  warnings?: string[];
}

export interface StatsSource<Sample = unknown> {
  /** Whether `sample` needs more than this summary. Reading a record takes many times as long. */
  needsRecord?(summary: Summary): boolean;
  /**
   * What it needs of a finished request or triggered run, if anything. The samples of a whole period are kept in memory.
   * `record` is undefined if nobody needs it, or if it cannot be read.
   */
  sample?(summary: Summary, record: Run | undefined): Sample | undefined;
  /** `samples` has a list for each of the scope's bars. */
  part(scope: StatsScope, samples: Sample[][]): StatsPart | Promise<StatsPart>;
}
