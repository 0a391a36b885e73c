// The figures of requests, and apart from them those of runs that a schedule or a webhook started.
import { type Prices, type Spending, type Totals, totalsOf } from "../../core/cost.js";
import { kindOf, type Outcome, outcomeOf, type Summary } from "../../core/summary.js";

export interface RequestSample {
  isTriggered: boolean;
  outcome: "done" | "notDone" | "stopped";
  wallMs: number;
  spent: Spending[];
}

export interface RequestFigures extends Totals, Record<RequestSample["outcome"], number> {
  count: number;
  /** Null with no runs. */
  medianMs: number | null;
  p95Ms: number | null;
}

const OUTCOMES: Record<Outcome, RequestSample["outcome"]> = {
  done: "done",
  partial: "notDone",
  failed: "notDone",
  "timed-out": "notDone",
  running: "notDone",
  stopped: "stopped",
};

export function requestSampleOf(summary: Summary): RequestSample {
  const { createdAt, endedAt = createdAt, tokens, spent = [{ tokens }] } = summary;
  return {
    isTriggered: kindOf(summary) === "trigger",
    outcome: OUTCOMES[outcomeOf(summary)],
    // The clock may have been set back meanwhile.
    wallMs: Math.max(endedAt - createdAt, 0),
    spent,
  };
}

export function requestFigures(samples: readonly RequestSample[], prices: Prices): RequestFigures {
  const times = samples.map(({ wallMs }) => wallMs).toSorted((a, b) => a - b);
  const counted = (wanted: RequestSample["outcome"]): number =>
    samples.filter(({ outcome }) => outcome === wanted).length;
  return {
    count: samples.length,
    done: counted("done"),
    notDone: counted("notDone"),
    stopped: counted("stopped"),
    medianMs: quantile(times, 0.5),
    p95Ms: quantile(times, 0.95),
    ...totalsOf(
      samples.flatMap(({ spent }) => spent),
      prices,
    ),
  };
}

/** Interpolates between the two nearest values, so the median of an even number is halfway between the middle two. */
function quantile(sorted: readonly number[], share: number): number | null {
  const rank = (sorted.length - 1) * share;
  const [low, high] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return low === undefined || high === undefined ? null : Math.round(low + (high - low) * (rank % 1));
}
