import { expect, test } from "vitest";
import { statsFrom } from "../../../../src/features/flows/stats/figures.js";
import { sampleOf } from "../../../../src/features/flows/stats/samples.js";
import { stageSource } from "../../../../src/features/flows/stats/section.js";
import { stageTaskFor, PRICES, RUNS, stageRun, used } from "./support.js";

const statsOfRuns = (runs, prices = PRICES) =>
  statsFrom(
    runs.flatMap((run) => sampleOf(run) ?? []),
    prices,
  );
const stats = statsOfRuns(RUNS);

/** The rows of the first table, which is by stage. */
function lines(runs, prices = PRICES, language = "en") {
  const samples = runs.flatMap((run) => sampleOf(run) ?? []);
  const { section } = stageSource.part({ crew: { prices }, language, bars: ["01-01"] }, [samples]);
  return section?.tables[0].map((cells) => cells.join(" | "));
}

/** First pass, rework, rescue and intercept; then seconds, seconds saved, tokens and cost. */
function row({ firstPass, rework, debugRescue, testerIntercept, wallMs, savedMs, tokens, cost }) {
  const rates = [firstPass, rework, debugRescue, testerIntercept].map(({ count, of }) => `${count}/${of}`);
  return [rates.join(" "), wallMs / 1000, savedMs / 1000, tokens, cost];
}

test.each([
  ["total.all", "3/6 2/6 1/2 1/1", 750, 70, 511_000, 1],
  ["total.withDuel", "1/2 1/2 1/1 1/1", 390, 40, 235_000, 0.47],
  ["total.withoutDuel", "2/4 1/4 0/1 0/0", 360, 30, 276_000, 0.53],
  ["byStage.propose.all", "0/0 0/0 0/0 0/0", 0, 0, 0, 0],
  ["byStage.review.all", "1/1 0/1 0/0 0/0", 100, 30, 71_000, 0.19],
  ["byStage.apply.all", "2/3 0/3 1/2 0/0", 540, 40, 430_000, 0.79],
  ["byStage.apply.withoutDuel", "1/2 0/2 0/1 0/0", 240, 0, 205_000, 0.34],
  ["byStage.verify.all", "0/2 2/2 0/0 1/1", 110, 0, 10_000, 0.02],
  ["byRole.lead.all", "1/3 2/3 0/0 1/1", 100, 0, 33_000, 0.09],
  ["byRole.coder.all", "3/4 0/4 1/2 0/0", 320, 0, 288_000, 0.53],
  ["byRole.debug.all", "2/2 0/2 1/2 0/0", 250, 40, 175_000, 0.35],
  ["byRole.debug.withDuel", "1/1 0/1 1/1 0/0", 190, 40, 125_000, 0.25],
  ["byRole.tester.all", "0/1 1/1 0/0 1/1", 60, 0, 10_000, 0.02],
  ["byType.REVIEW.all", "3/5 2/5 1/2 1/1", 280, 70, 205_000, 0.45],
  ["byType.DEVELOPMENT.all", "2/3 0/3 1/2 0/0", 350, 0, 280_000, 0.49],
])("%s has the values worked out beforehand", (path, ...expected) => {
  expect(row(path.split(".").reduce((value, key) => value[key], stats))).toEqual(expected);
});

test("there is no rate without a denominator", () => {
  expect(stats.byStage.apply.all.debugRescue).toEqual({ count: 1, of: 2, rate: 0.5 });
  expect(stats.byStage.apply.all.testerIntercept).toEqual({ count: 0, of: 0, rate: null });
});

test.each([
  [
    "in a chain",
    [
      [20, 50],
      [0, 30],
      [40, 60],
    ],
    20,
  ],
  [
    "within a longer one",
    [
      [0, 60],
      [10, 20],
      [30, 40],
    ],
    20,
  ],
  [
    "all at once",
    [
      [0, 10],
      [0, 10],
      [0, 10],
    ],
    20,
  ],
  [
    "with a gap",
    [
      [0, 10],
      [50, 60],
    ],
    0,
  ],
  [
    "under a clock that was set back",
    [
      [0, 10],
      [30, 5],
    ],
    0,
  ],
])("the time saved by tasks %s", (_, spans, seconds) => {
  const run = stageRun(
    1,
    { stage: "apply" },
    60,
    spans.map(([from, to]) => stageTaskFor("debug", "REVIEW", from, to)),
  );
  expect(statsOfRuns([run]).total.all.savedMs).toBe(seconds * 1000);
});

test("a model without a price takes the cost from the rows that used it, and from no other", () => {
  const { total, byRole } = statsOfRuns(RUNS, { big: PRICES.big });
  expect([total.all, total.withDuel, byRole.coder.all, byRole.debug.all].map(({ cost }) => cost)).toEqual([
    null,
    0.47,
    null,
    0.35,
  ]);
  expect(lines(RUNS, { big: PRICES.big })).toContainEqual(expect.stringMatching(/511,000 \| unknown$/));
});

test.each([
  { tokens: 5 },
  { tokens: 5, usage: { ...used(1, 1).usage, ...used(1, 1, 0, "org/small:1.5b").usage } },
  used(1, 1, 0, "constructor"),
])("%j has no cost", (spent) => {
  const run = stageRun(1, { stage: "apply" }, 1, [stageTaskFor("coder", "DEVELOPMENT", 0, 1, spent)]);
  expect(statsOfRuns([run]).total.all.cost).toBeNull();
});

test("tokens that a provider counts only in its total are priced as output", () => {
  const run = stageRun(1, { stage: "propose" }, 1, [], {
    request: { ...used(10_000, 1000), tokens: 15_000 },
  });
  expect(statsOfRuns([run]).total.all.cost).toBe(0.07);
});

test("rates come with their counts, and the split only where there was a duel", () => {
  expect(lines(RUNS).slice(0, 5)).toEqual([
    "Stage | Stages | First pass | Rework | Debug rescue | Tester intercept | Time | Mean | Saved | Tokens | Cost",
    "review | 1 | 100% (1/1) | 0% (0/1) | - | - | 1m40s | 1m40s | 30s | 71,000 | 0.19",
    "apply | 3 | 67% (2/3) | 0% (0/3) | 50% (1/2) | - | 9m0s | 3m0s | 40s | 430,000 | 0.79",
    "· with duel | 1 | 100% (1/1) | 0% (0/1) | 100% (1/1) | - | 5m0s | 5m0s | 40s | 225,000 | 0.45",
    "· without duel | 2 | 50% (1/2) | 0% (0/2) | 0% (0/1) | - | 4m0s | 2m0s | 0s | 205,000 | 0.34",
  ]);
});

test("without prices there is no column for the cost, and without stages no section", () => {
  const rows = lines(RUNS, {}, "zh");
  expect(rows).toContain(
    "合计 | 6 | 50% (3/6) | 33% (2/6) | 50% (1/2) | 100% (1/1) | 12m30s | 2m5s | 1m10s | 511,000",
  );
  expect(rows[0]).not.toContain("费用");
  expect(lines([])).toBeUndefined();
});

test("hours and fractions of a cent are shown", () => {
  const run = stageRun(1, { stage: "propose" }, 7190, [], { request: used(600, 0) });
  expect(lines([run])[1]).toContain("| 2h0m | 2h0m | 0s | 600 | 0.0012");
});
