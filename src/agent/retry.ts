import type { ModelFault } from "../run/report.js";
import { backoffMs, type Clock, sleep } from "../support/clock.js";
import type { Log } from "../support/log.js";
import type { Model, ModelFailure } from "./model.js";

const RETRIES_MAX = 5;
const STALL_RETRIES_MAX = 1; // Each stall has already cost the whole idle limit.
const PAUSE_FIRST_MS = 500;
const PAUSE_MS_MAX = 8_000;
const PAUSES_MS_MAX = 120_000; // A model whose Retry-After would go past this sum is given up.

const PASSING: ModelFault[] = ["rate", "server", "stalled"];
/** The loop mends these by sending less, so they go straight back to it. */
const MENDABLE: ModelFault[] = ["overflow", "filter"];

const NO_MODEL: ModelFailure = {
  ok: false,
  fault: "key",
  detail: "No model is set. Set OPENAI_API_KEY and OPENAI_MODEL.",
};

/** Tries each model in turn. When all fail, the fault is that of the first. */
export function withRetries(models: Model[], o: { clock: Clock; log: Log }): Model {
  const patient = models.map((model, at) =>
    retrying(model, o.clock, at === 0 ? o.log : o.log.child({ fallback: at })),
  );
  return async (request, signal) => {
    let failure: ModelFailure | undefined;
    for (const model of patient) {
      const result = await model(request, signal);
      if (result.ok || MENDABLE.includes(result.fault)) return result;
      failure = failure ? { ...failure, detail: `${failure.detail}; fallback: ${result.detail}` } : result;
    }
    return failure ?? NO_MODEL;
  };
}

function retrying(model: Model, clock: Clock, log: Log): Model {
  return async (request, signal) => {
    let stalls = 0;
    let pausedMs = 0;
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      const result = await model(request, signal);
      if (result.ok) return result;

      const { fault, detail, retryAfterMs = 0 } = result;
      const pauseMs = Math.max(retryAfterMs, backoffMs(attempt, PAUSE_FIRST_MS, PAUSE_MS_MAX));
      if (fault === "stalled") stalls++;
      pausedMs += pauseMs;
      const spent = attempt > RETRIES_MAX || stalls > STALL_RETRIES_MAX || pausedMs > PAUSES_MS_MAX;
      if (spent || !PASSING.includes(fault)) {
        log.warn({ fault, detail, attempt }, "model call failed");
        return result;
      }
      log.warn({ fault, detail, attempt, pauseMs }, "model call failed, will retry");
      await sleep(clock, pauseMs, signal);
    }
  };
}
