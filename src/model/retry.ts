import type { ModelFault } from "../core/report.js";
import { backoffMs, type Clock } from "../support/clock.js";
import type { Log } from "../support/log.js";
import { retry } from "../support/retry.js";
import type { Model, ModelFailure } from "./model.js";

const RETRIES_MAX = 5;
const STALL_RETRIES_MAX = 1; // Each stall has already cost the whole idle limit.
const PAUSE_FIRST_MS = 500;
const PAUSE_MS_MAX = 30_000;
const PAUSES_MS_MAX = 120_000; // A model whose next pause would go past this sum is given up.

const TRANSIENT: ModelFault[] = ["rate", "server", "stalled"];
/** The model loop handles these by sending less, so they are not retried here. */
const FIXED_BY_TRIMMING: ModelFault[] = ["overflow", "filter"];

const NO_MODEL: ModelFailure = {
  ok: false,
  fault: "key",
  detail: {
    zh: "还没有设置模型，请设置 OPENAI_API_KEY 和 OPENAI_MODEL",
    en: "No model is set. Set OPENAI_API_KEY and OPENAI_MODEL.",
  },
};

/** Tries each model in turn. When all fail, the fault is that of the first. */
export function withRetries(models: Model[], { clock, log }: { clock: Clock; log: Log }): Model {
  return async (request, signal) => {
    const ask = (model: Model, waitsOutRate: boolean): ReturnType<Model> => {
      const at = models.indexOf(model);
      return retrying(
        model,
        waitsOutRate,
        clock,
        at === 0 ? log : log.child({ fallback: at }),
      )(request, signal);
    };
    let failure: ModelFailure | undefined;
    let limited: Model | undefined;
    for (const model of models) {
      // A fallback answers sooner than a rate limit ends, so only the last model waits for that.
      const isLast = model === models.at(-1);
      const result = await ask(model, isLast);
      if (result.ok || FIXED_BY_TRIMMING.includes(result.fault)) return result;
      if (result.fault === "rate" && !isLast) limited ??= model;
      failure = failure ? withFallback(failure, result) : result;
    }
    const late = limited && (await ask(limited, true));
    return late && (late.ok || FIXED_BY_TRIMMING.includes(late.fault)) ? late : (failure ?? NO_MODEL);
  };
}

function withFallback(first: ModelFailure, { detail }: ModelFailure): ModelFailure {
  const { zh, en } = first.detail;
  return { ...first, detail: { zh: `${zh}；备用模型：${detail.zh}`, en: `${en}; fallback: ${detail.en}` } };
}

function retrying(model: Model, waitsOutRate: boolean, clock: Clock, log: Log): Model {
  return async (request, signal) => {
    let stalls = 0;
    let pausedMs = 0;
    const pauseAfter = (failure: ModelFailure, attempt: number): number | undefined => {
      const { fault, detail, retryAfterMs = 0 } = failure;
      const pauseMs = Math.max(retryAfterMs, backoffMs(attempt, PAUSE_FIRST_MS, PAUSE_MS_MAX));
      if (fault === "stalled") stalls++;
      pausedMs += pauseMs;
      // Rate limits are mostly per minute, so only the sum of the pauses bounds these retries.
      const isCounted = !(fault === "rate" && waitsOutRate);
      const spent =
        (isCounted && attempt > RETRIES_MAX) || stalls > STALL_RETRIES_MAX || pausedMs > PAUSES_MS_MAX;
      if (spent || !TRANSIENT.includes(fault)) {
        log.warn({ fault, detail, attempt }, "model call failed");
        return undefined;
      }
      log.warn({ fault, detail, attempt, pauseMs }, "model call failed, will retry");
      return pauseMs;
    };
    signal.throwIfAborted();
    const last = await retry(() => model(request, signal), {
      clock,
      signal,
      pauseMs: (result, attempt) => (result.ok ? undefined : pauseAfter(result, attempt)),
    });
    if (!last.ok) signal.throwIfAborted();
    return last;
  };
}
