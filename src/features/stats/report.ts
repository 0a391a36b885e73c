// Puts together the parts of all features, for one period.
import type { Crew } from "../../config/crew.js";
import { costOf, type Spending, unpricedModels } from "../../core/cost.js";
import { ROOT, type Run, type RunId, taskOf } from "../../core/state.js";
import { countText, isPriced } from "../../runtime/extensions/stats-format.js";
import type { StatsView } from "../../runtime/extensions/stats-types.js";
import type { StatsPart, StatsScope, StatsSource } from "../../runtime/extensions/stats.js";
import type { Feature } from "../../runtime/feature.js";
import { fromFeatures } from "../../runtime/hooks.js";
import type { Store } from "../../store/store.js";
import type { Clock } from "../../support/clock.js";
import { groupBy } from "../../support/group-by.js";
import { type LocalHour, localHour, periodOf } from "./period.js";
import { requestSource } from "./request-source.js";
import { RunReader, RUNS_MAX } from "./run-reader.js";
import { STATS_WORDS } from "./words.js";

const DAMAGED_RUNS_NAMED_MAX = 5;

export interface StatsContext {
  features: readonly Feature[];
  crew: Crew;
  store: Store | undefined;
  clock: Clock;
}

export interface StatsQuery extends Pick<StatsScope, "language" | "chat" | "isBrief"> {
  days: number;
}

interface Digest {
  endedIn: LocalHour;
  /** One for each source. */
  samples: unknown[];
}

/** Gives a function that reports on a period. It remembers the runs that it has read. */
export async function openStats(context: StatsContext): Promise<(query: StatsQuery) => Promise<StatsView>> {
  const { crew, store, clock } = context;
  const { timezone, prices } = crew;
  const sources: StatsSource[] = [
    requestSource,
    ...(await fromFeatures(context, (feature) => feature.statsSource?.())),
  ];
  const digestOf = (run: Run): Digest => ({
    endedIn: localHour(taskOf(run, ROOT).endedAt ?? run.createdAt, timezone),
    samples: sources.map((source) => source.sample?.(run)),
  });
  const reader = store && new RunReader(store, clock, digestOf);

  return async ({ days, ...query }) => {
    const period = periodOf(days, clock.now(), timezone);
    const { dates, bars } = period;
    const {
      digests = [],
      damaged = [],
      isCut = false,
    } = (await reader?.read(period.startsAt, query.chat)) ?? {};
    const byBar = groupBy(digests, ({ endedIn }) => period.barOf(endedIn));

    const scope: StatsScope = { ...query, crew, store, dates, bars };
    const parts: StatsPart[] = [];
    for (const [at, source] of sources.entries()) {
      const samples = bars.map(
        (_, bar) => byBar.get(bar)?.flatMap((digest) => digest.samples[at] ?? []) ?? [],
      );
      parts.push(await source.part(scope, samples));
    }

    const words = STATS_WORDS[query.language];
    const spent = parts.flatMap((part) => part.spent);
    const [from = "", to = ""] = [dates[0], dates.at(-1)];
    return {
      stats: {
        period: { days, from, to, timezone },
        ...Object.fromEntries(parts.flatMap(({ json }) => Object.entries(json))),
        priced: isPriced(scope),
        unpriced: unpricedModels(spent, prices),
        damagedRuns: damaged,
        runsSearchedMax: RUNS_MAX,
        cut: isCut,
      },
      caption: words.caption(days, from, to, timezone),
      warnings: [
        ...(isCut ? [words.cut(countText(RUNS_MAX))] : []),
        ...damageWarnings(damaged, scope),
        ...parts.flatMap(({ warnings = [] }) => warnings),
        ...priceWarnings(spent, scope),
      ],
      sections: parts.flatMap(({ section }) => section ?? []),
    };
  };
}

function damageWarnings(damaged: RunId[], { language }: StatsScope): string[] {
  const words = STATS_WORDS[language];
  const more = damaged.length - DAMAGED_RUNS_NAMED_MAX;
  return [
    ...damaged.slice(0, DAMAGED_RUNS_NAMED_MAX).map(words.damagedRun),
    ...(more > 0 ? [words.moreDamaged(more)] : []),
  ];
}

/** Why a cost is unknown, if one is. */
function priceWarnings(spent: readonly Spending[], { crew: { prices }, language }: StatsScope): string[] {
  const words = STATS_WORDS[language];
  const unpriced = unpricedModels(spent, prices);
  if (unpriced.length > 0) return [words.unpriced(unpriced)];
  return spent.some(({ tokens }) => tokens > 0) && costOf(spent, prices) === null ? [words.unknownModel] : [];
}
