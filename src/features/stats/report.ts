// Puts together the parts of all features, for one period.
import type { Crew } from "../../config/crew.js";
import { costOf, type Spending, unpricedModels } from "../../core/cost.js";
import { countText, isPriced } from "../../runtime/extensions/stats-format.js";
import type { StatsView } from "../../runtime/extensions/stats-types.js";
import type { StatsPart, StatsScope, StatsSource } from "../../runtime/extensions/stats.js";
import type { Feature } from "../../runtime/feature.js";
import { fromFeatures } from "../../runtime/hooks.js";
import type { Store } from "../../store/store.js";
import type { Clock } from "../../support/clock.js";
import { periodOf } from "./period.js";
import { type Gaps, readRuns, type RunReading, RUNS_MAX } from "./read-runs.js";
import { requestSource } from "./request-source.js";
import { STATS_WORDS } from "./words.js";

const DAMAGED_RUNS_NAMED_MAX = 5;
const NO_GAPS: Gaps = { damagedRuns: [], damagedSummaries: 0, cut: false };

export interface StatsContext {
  features: readonly Feature[];
  crew: Crew;
  store: Store | undefined;
  clock: Clock;
}

export interface StatsQuery extends Pick<StatsScope, "language" | "chat" | "isBrief"> {
  days: number;
}

export async function statsOf(context: StatsContext, { days, ...query }: StatsQuery): Promise<StatsView> {
  const { crew, store, clock } = context;
  const { timezone, prices } = crew;
  const period = periodOf(days, clock.now(), timezone);
  const { dates, bars } = period;
  const sources: StatsSource[] = [
    requestSource,
    ...(await fromFeatures(context, (feature) => feature.statsSource?.())),
  ];
  const sampled = sources.map((source) => ({ source, samples: bars.map((): unknown[] => []) }));
  const reading: RunReading = {
    since: period.startsAt,
    chat: query.chat,
    needsRecord: (summary) => sources.some((source) => source.needsRecord?.(summary)),
    add(summary, record) {
      const bar = period.barOf(summary.endedAt ?? summary.createdAt);
      if (bar === undefined) return;
      for (const { source, samples } of sampled) {
        const sample = source.sample?.(summary, record);
        if (sample !== undefined) samples[bar]?.push(sample);
      }
    },
  };
  const gaps = store ? await readRuns(store, reading) : NO_GAPS;

  const scope: StatsScope = { ...query, crew, store, dates, bars };
  const parts: StatsPart[] = [];
  for (const { source, samples } of sampled) parts.push(await source.part(scope, samples));

  const spent = parts.flatMap((part) => part.spent);
  const [from = "", to = ""] = [dates[0], dates.at(-1)];
  return {
    stats: {
      period: { days, from, to, timezone },
      ...Object.fromEntries(parts.flatMap(({ json }) => Object.entries(json))),
      priced: isPriced(scope),
      unpriced: unpricedModels(spent, prices),
      runsSearchedMax: RUNS_MAX,
      ...gaps,
    },
    caption: STATS_WORDS[query.language].caption(days, from, to, timezone),
    warnings: [
      ...gapWarnings(gaps, scope),
      ...parts.flatMap(({ warnings = [] }) => warnings),
      ...priceWarnings(spent, scope),
    ],
    sections: parts.flatMap(({ section }) => section ?? []),
  };
}

function gapWarnings({ cut, damagedRuns, damagedSummaries }: Gaps, { language }: StatsScope): string[] {
  const words = STATS_WORDS[language];
  const more = damagedRuns.length - DAMAGED_RUNS_NAMED_MAX;
  return [
    ...(cut ? [words.cut(countText(RUNS_MAX))] : []),
    ...damagedRuns.slice(0, DAMAGED_RUNS_NAMED_MAX).map(words.damagedRun),
    ...(more > 0 ? [words.moreDamaged(more)] : []),
    ...(damagedSummaries > 0 ? [words.damagedSummaries(damagedSummaries)] : []),
  ];
}

/** Why a cost is unknown, if one is. */
function priceWarnings(spent: readonly Spending[], { crew: { prices }, language }: StatsScope): string[] {
  const words = STATS_WORDS[language];
  const unpriced = unpricedModels(spent, prices);
  if (unpriced.length > 0) return [words.unpriced(unpriced)];
  return spent.some(({ tokens }) => tokens > 0) && costOf(spent, prices) === null ? [words.unknownModel] : [];
}
