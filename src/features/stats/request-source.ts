import {
  costIn,
  countText,
  isPriced,
  lengthText,
  percentText,
  USAGE_WORDS,
  usageCells,
  usageHeader,
} from "../../runtime/extensions/stats-format.js";
import type { StatsChart, StatsTable, StatsTile } from "../../runtime/extensions/stats-types.js";
import type { StatsScope, StatsSource } from "../../runtime/extensions/stats.js";
import { type RequestFigures, requestFigures, type RequestSample, requestSampleOf } from "./requests.js";
import { STATS_WORDS } from "./words.js";

const TONES = { done: "good", notDone: "bad", stopped: "idle" } as const;
const OUTCOMES = ["done", "notDone", "stopped"] as const;

export const requestSource: StatsSource<RequestSample> = {
  sample: requestSampleOf,
  part(scope, samples) {
    const words = STATS_WORDS[scope.language];
    const figuresOf = (some: RequestSample[], isTriggered: boolean): RequestFigures =>
      requestFigures(
        some.filter((sample) => sample.isTriggered === isTriggered),
        scope.crew.prices,
      );
    const all = samples.flat();
    const [requests, triggered] = [figuresOf(all, false), figuresOf(all, true)];
    const bars = samples.map((some) => figuresOf(some, false));
    return {
      json: { requests, triggered },
      section: {
        id: "requests",
        title: words.requests,
        notes: requests.count === 0 ? [words.noRequests] : [],
        tiles: requests.count === 0 ? [] : tilesOf(requests, triggered, scope),
        charts: requests.count === 0 ? [] : chartsOf(bars, scope),
        tables: all.length === 0 ? [] : [tableOf(requests, triggered, scope)],
      },
      spent: all.flatMap(({ spent }) => spent),
    };
  },
};

function tilesOf(figures: RequestFigures, triggered: RequestFigures, scope: StatsScope): StatsTile[] {
  const [words, usage] = [STATS_WORDS[scope.language], USAGE_WORDS[scope.language]];
  const outcomes = OUTCOMES.map((outcome) => `${words.outcomes[outcome]} ${countText(figures[outcome])}`);
  const apart = triggered.tokens > 0 ? ` · ${words.withoutTriggered}` : "";
  return [
    { name: words.requests, value: countText(figures.count), note: outcomes.join(" · ") },
    {
      name: words.medianTime,
      value: lengthText(figures.medianMs),
      note: `${words.p95} ${lengthText(figures.p95Ms)}`,
    },
    {
      name: usage.tokens,
      value: countText(figures.tokens),
      note: `${usage.cached} ${percentText(figures.cachedShare)}${apart}`,
    },
    { name: usage.cost, value: costIn(scope, figures.cost) },
  ];
}

function chartsOf(bars: RequestFigures[], scope: StatsScope): StatsChart[] {
  const [words, usage] = [STATS_WORDS[scope.language], USAGE_WORDS[scope.language]];
  const chartOf = (title: string, unit: StatsChart["unit"], field: keyof RequestFigures): StatsChart => ({
    title,
    unit,
    labels: scope.bars,
    series: [{ name: title, tone: "busy", values: bars.map((bar) => bar[field]) }],
  });
  const series = OUTCOMES.map((outcome) => ({
    name: words.outcomes[outcome],
    tone: TONES[outcome],
    values: bars.map((bar) => bar[outcome]),
  }));
  return [
    { title: words.requests, unit: "count", labels: scope.bars, series },
    chartOf(words.medianTime, "ms", "medianMs"),
    chartOf(usage.tokens, "count", "tokens"),
    ...(isPriced(scope) ? [chartOf(usage.cost, "cost", "cost")] : []),
  ];
}

function tableOf(requests: RequestFigures, triggered: RequestFigures, scope: StatsScope): StatsTable {
  const words = STATS_WORDS[scope.language];
  const rowOf = (name: string, figures: RequestFigures): string[] => [
    name,
    ...[figures.count, ...OUTCOMES.map((outcome) => figures[outcome])].map(countText),
    ...[figures.medianMs, figures.p95Ms].map(lengthText),
    ...usageCells(scope, figures),
  ];
  const outcomes = OUTCOMES.map((outcome) => words.outcomes[outcome]);
  return [
    [words.kind, words.count, ...outcomes, words.median, words.p95, ...usageHeader(scope)],
    rowOf(words.requests, requests),
    ...(triggered.count > 0 ? [rowOf(words.triggered, triggered)] : []),
  ];
}
