import { costOf, type Prices } from "../../../core/cost.js";
import { type StageTask, TASK_TYPES } from "../../../core/state.js";
import { NONE, percentText } from "../../../runtime/extensions/stats-format.js";
import { type FlowRole, FLOW_ROLES, type StageRecord } from "../stage-record.js";
import { type Stage, STAGE_NAMES } from "../stages/index.js";
import { type Sample, type Measurement, measureTasks, measureStage } from "./samples.js";

export interface Rate {
  count: number;
  of: number;
  /** From 0 to 1. Null when `of` is 0. */
  rate: number | null;
}

/** docs/stats.md defines each. */
export interface Figures {
  stages: number;
  firstPass: Rate;
  rework: Rate;
  debugRescue: Rate;
  testerIntercept: Rate;
  wallMs: number;
  savedMs: number;
  tokens: number;
  cost: number | null;
}

export interface Split {
  all: Figures;
  withDuel: Figures;
  withoutDuel: Figures;
}

export interface Stats {
  total: Split;
  byStage: Record<Stage, Split>;
  byRole: Record<FlowRole, Split>;
  byType: Record<StageTask["type"], Split>;
}

export function statsFrom(samples: readonly Sample[], prices: Prices): Stats {
  const stages = samples.map(measureStage);
  const by = <Key extends string>(
    keys: readonly Key[],
    measurementsOf: (key: Key) => Measurement[],
  ): Record<Key, Split> =>
    Object.fromEntries(keys.map((key) => [key, splitOf(measurementsOf(key), prices)])) as Record<Key, Split>;
  const byStageTask =
    (field: "role" | "type") =>
    (key: string): Measurement[] =>
      samples.flatMap((sample) => measureTasks(sample, (stageTask) => stageTask[field] === key) ?? []);
  return {
    total: splitOf(stages, prices),
    byStage: by(STAGE_NAMES, (stage) => stages.filter(({ record }) => record.stage === stage)),
    byRole: by(FLOW_ROLES, byStageTask("role")),
    byType: by(TASK_TYPES, byStageTask("type")),
  };
}

function splitOf(measurements: readonly Measurement[], prices: Prices): Split {
  const where = (duel: boolean): Measurement[] => measurements.filter(({ record }) => record.duel === duel);
  return {
    all: figuresOf(measurements, prices),
    withDuel: figuresOf(where(true), prices),
    withoutDuel: figuresOf(where(false), prices),
  };
}

function figuresOf(measurements: readonly Measurement[], prices: Prices): Figures {
  const records = measurements.map(({ record }) => record);
  const spent = measurements.flatMap((measurement) => measurement.spent);
  return {
    stages: measurements.length,
    firstPass: rateOf(records, isFirstPass),
    rework: rateOf(records, isReworked),
    debugRescue: rateOf(records, ({ rescued }) => rescued),
    testerIntercept: rateOf(records, ({ intercepted }) => intercepted),
    wallMs: sum(measurements.map(({ wallMs }) => wallMs)),
    savedMs: sum(measurements.map(({ savedMs }) => savedMs)),
    tokens: sum(spent.map(({ tokens }) => tokens)),
    cost: costOf(spent, prices),
  };
}

export function isFirstPass({ outcome, reworks }: StageRecord): boolean {
  return outcome === "passed" && reworks === 0;
}

export function isReworked({ outcome, reworks }: StageRecord): boolean {
  return outcome === "returned" || reworks > 0;
}

/** A stage for which `isCounted` gives undefined is left out. */
export function rateOf(
  records: readonly StageRecord[],
  isCounted: (record: StageRecord) => boolean | undefined,
): Rate {
  const known = records.map(isCounted).filter((answer) => answer !== undefined);
  const count = known.filter(Boolean).length;
  return { count, of: known.length, rate: known.length === 0 ? null : count / known.length };
}

export function rateText({ count, of, rate }: Rate): string {
  return rate === null ? NONE : `${percentText(rate)} (${count}/${of})`;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
