import {
  costIn,
  countText,
  isPriced,
  lengthText,
  percentText,
  USAGE_WORDS,
} from "../../../runtime/extensions/stats-format.js";
import type { StatsChart, StatsSection, StatsTable } from "../../../runtime/extensions/stats-types.js";
import type { StatsScope, StatsSource } from "../../../runtime/extensions/stats.js";
import { flowDataOf } from "../stage-record.js";
import { type Figures, isFirstPass, rateText, type Split, type Stats, statsFrom } from "./figures.js";
import { type Sample, sampleOf } from "./samples.js";

const RATES = ["firstPass", "rework", "debugRescue", "testerIntercept"] as const;

const en = {
  title: "Flow stages",
  by: { stage: "Stage", role: "Role", type: "Task type" },
  stages: "Stages",
  rates: {
    firstPass: "First pass",
    rework: "Rework",
    debugRescue: "Debug rescue",
    testerIntercept: "Tester intercept",
  },
  times: ["Time", "Mean", "Saved"],
  withDuel: "with duel",
  withoutDuel: "without duel",
  passedAtOnce: "Passed at once",
  notAtOnce: "Reworked or not passed",
};

const zh: typeof en = {
  title: "流程阶段",
  by: { stage: "阶段", role: "角色", type: "任务类型" },
  stages: "阶段数",
  rates: {
    firstPass: "一次通过率",
    rework: "返工率",
    debugRescue: "排错挽救率",
    testerIntercept: "测试拦截率",
  },
  times: ["总耗时", "平均耗时", "并行节省"],
  withDuel: "有对决",
  withoutDuel: "无对决",
  passedAtOnce: "一次通过",
  notAtOnce: "返工或未通过",
};

const WORDS = { zh, en };

export const stageSource: StatsSource<Sample> = {
  needsRecord: (summary) => flowDataOf(summary).stage !== undefined,
  sample: (_, record) => record && sampleOf(record),
  part(scope, bars) {
    const samples = bars.flat();
    const stats = statsFrom(samples, scope.crew.prices);
    return {
      json: { ...stats },
      section: samples.length === 0 ? undefined : sectionOf(stats, bars, scope),
      spent: samples.flatMap(({ tasks }) => tasks),
    };
  },
};

function sectionOf(stats: Stats, bars: Sample[][], scope: StatsScope): StatsSection {
  const words = WORDS[scope.language];
  const { all } = stats.total;
  return {
    id: "stages",
    title: words.title,
    notes: [],
    tiles: RATES.map((name) => ({
      name: words.rates[name],
      value: percentText(all[name].rate),
      note: `${all[name].count}/${all[name].of}`,
    })),
    charts: [chartOf(bars, scope)],
    tables: [
      tableOf(words.by.stage, { ...stats.byStage, [USAGE_WORDS[scope.language].total]: stats.total }, scope),
      tableOf(words.by.role, stats.byRole, scope),
      tableOf(words.by.type, stats.byType, scope),
    ].filter((rows) => rows.length > 1),
  };
}

function chartOf(bars: Sample[][], scope: StatsScope): StatsChart {
  const words = WORDS[scope.language];
  const counts = (atOnce: boolean): number[] =>
    bars.map((samples) => samples.filter(({ record }) => isFirstPass(record) === atOnce).length);
  return {
    title: words.stages,
    unit: "count",
    labels: scope.bars,
    series: [
      { name: words.passedAtOnce, tone: "good", values: counts(true) },
      { name: words.notAtOnce, tone: "warn", values: counts(false) },
    ],
  };
}

function tableOf(title: string, splits: Record<string, Split>, scope: StatsScope): StatsTable {
  const [words, usage] = [WORDS[scope.language], USAGE_WORDS[scope.language]];
  const ifPriced = (cell: string): string[] => (isPriced(scope) ? [cell] : []);
  const rates = RATES.map((name) => words.rates[name]);
  return [
    [title, words.stages, ...rates, ...words.times, usage.tokens, ...ifPriced(usage.cost)],
    ...Object.entries(splits)
      .flatMap(([name, split]) => linesOf(name, split, words))
      .map(([name, figures]) => [name, ...cellsOf(figures), ...ifPriced(costIn(scope, figures.cost))]),
  ];
}

/** With no duel at all, the two rows would only repeat the total. */
function linesOf(name: string, { all, withDuel, withoutDuel }: Split, words: typeof en): [string, Figures][] {
  const lines: [string, Figures][] = [[name, all]];
  if (withDuel.stages > 0)
    lines.push([`· ${words.withDuel}`, withDuel], [`· ${words.withoutDuel}`, withoutDuel]);
  return lines.filter(([, figures]) => figures.stages > 0);
}

function cellsOf(figures: Figures): string[] {
  const { stages, wallMs, savedMs, tokens } = figures;
  return [
    countText(stages),
    ...RATES.map((name) => rateText(figures[name])),
    ...[wallMs, wallMs / stages, savedMs].map(lengthText),
    countText(tokens),
  ];
}
