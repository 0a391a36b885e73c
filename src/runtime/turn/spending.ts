// Where features learn of the tokens that turns spend, and can refuse further spending.
import type { Step } from "../../core/events.js";
import type { Reason } from "../../core/report.js";
import { addUsage } from "../../core/summary.js";
import { tokensIn } from "../../model/images.js";
import type { EndpointResult, Model, Usage } from "../../model/model.js";
import { quoted } from "../../support/language.js";
import type { ModelCall, Spender } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import type { PendingOutput } from "./pending-output.js";

/** Why no more tokens may be spent on this run now. Undefined if they may. */
export async function spendingRefusal(spender: Spender, call?: ModelCall): Promise<Reason | undefined> {
  const [reason] = await fromFeatures(spender.runtime, (feature) => feature.checkSpending?.(spender, call));
  return reason;
}

/** The model, with each call checked first and counted afterwards, also if it fails or is aborted. */
export function meteredModel(model: Model, spender: Spender, pending: PendingOutput): Model {
  const count = (name: string, usage: Usage): void => {
    pending.usage = addUsage(pending.usage, name, usage);
    reportSpend(name, usage, spender, pending);
  };
  const onExtraUsage = (name: string, usage: Usage): void => {
    pending.tokens += usage.total; // The model loop counts only the tokens of replies.
    count(name, usage);
  };
  const onEndpointResult = (result: EndpointResult): void => {
    for (const feature of spender.runtime.features) feature.onEndpointResult?.(result, spender.runtime);
  };
  return async (request, signal) => {
    let end: (() => void) | undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    try {
      const inputTokens = tokensIn([request.system, request.messages]);
      const refusal = await spendingRefusal(spender, { inputTokens, ended });
      if (refusal) return { ok: false, fault: "balance", detail: quoted(""), refusal };
      const reply = await model({ ...request, onExtraUsage, onEndpointResult }, signal);
      if (reply.ok) count(reply.model ?? "", reply.usage);
      return reply;
    } finally {
      end?.();
    }
  };
}

/**
 * Readies a step for its save, by waiting until its tokens are recorded. A runner with a model of its own, such
 * as a coding agent, gives its tokens in `step.usage`. If it may not go on, the step gets a failed report.
 */
export async function meterStep(step: Step, spender: Spender, pending: PendingOutput): Promise<Step> {
  for (const [name, used] of Object.entries(step.usage ?? {}))
    reportSpend(name, { ...used, total: used.input + used.output }, spender, pending);
  await Promise.all(pending.recordings.splice(0));
  const goesOn = step.usage !== undefined && step.report === undefined && step.waits === undefined;
  const reason = goesOn ? await spendingRefusal(spender) : undefined;
  return reason ? { ...step, report: { status: "failed", reason } } : step;
}

function reportSpend(model: string, usage: Usage, spender: Spender, pending: PendingOutput): void {
  pending.recordings.push(
    fromFeatures(spender.runtime, (feature) => feature.onSpend?.(model, usage, spender)),
  );
}
