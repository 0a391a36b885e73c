// Keeps the end of a task's steps, time and tokens for a summary.
import { limitHit } from "../../core/limits.js";
import { ROOT, taskOf } from "../../core/state.js";
import { tokensOf } from "../../core/summary.js";
import type { LimitWarning, TurnUsage } from "../../model/turn.js";
import type { TurnContext } from "../feature.js";
import { DELIVER } from "./structured-result.js";

const SUMMARY_TIME = { msMax: 120_000, shareMax: 0.2 };
const WARNED_STEPS = 5;
/** The tokens that are left, in model calls like the task's latest. The summary is one, and the owner's answer another. */
const CALLS_LEFT = { warned: 8, last: 3 };

const SPENT = { stepsPerTurn: "steps are", taskTimeoutSeconds: "time is", tokensPerRun: "tokens are" };

/** Asks for the summary with which a task ends at a limit. */
export function summaryRequest(setting: keyof typeof SPENT): string {
  return `[Your ${SPENT[setting]} used up. This is your last step, and no tool will run. Write what you have so far: the results themselves, what is left to do, and how to go on.]`;
}

/** How long the task may go on working, before the time that is kept for its summary. */
export function workMsLeft(turn: TurnContext): number {
  const run = turn.latestRun();
  const { deadline = Infinity, parent = ROOT } = taskOf(run, turn.task.id);
  const summaryMs = summaryMsOf(turn);
  // A worker's time runs while it waits for its subagent, and it needs a summary of its own afterwards.
  const callers = parent === ROOT ? Infinity : (taskOf(run, parent).deadline ?? Infinity) - summaryMs;
  return Math.min(deadline, callers) - summaryMs - turn.clock.now();
}

function summaryMsOf({ crew }: TurnContext): number {
  return Math.min(SUMMARY_TIME.msMax, crew.limits.taskTimeoutSeconds * 1000 * SUMMARY_TIME.shareMax);
}

/** What the model is told before its next step, if a limit is near. */
export function limitWarning({ steps, lastTokens }: TurnUsage, turn: TurnContext): LimitWarning | undefined {
  // The first step has nothing to sum up, and may well be the whole answer.
  if (steps === 0) return undefined;
  const { limits } = turn.crew;
  const stepsLeft = limits.stepsPerTurn - steps;
  const msLeft = workMsLeft(turn);
  const callsLeft =
    lastTokens > 0 ? (limits.tokensPerRun - tokensOf(turn.latestRun())) / lastTokens : Infinity;

  const last = (setting: keyof typeof SPENT): LimitWarning => ({
    text: summaryRequest(setting),
    last: {
      reason: limitHit(limits, setting),
      tool: DELIVER,
      mayAskTwice: msLeft > 0 && callsLeft >= CALLS_LEFT.last + 1,
    },
  });
  if (stepsLeft <= 1) return last("stepsPerTurn");
  if (msLeft <= 0) return last("taskTimeoutSeconds");
  if (callsLeft < CALLS_LEFT.last) return last("tokensPerRun");

  const near = [
    stepsLeft - 1 <= Math.min(WARNED_STEPS, limits.stepsPerTurn / 3) &&
      `${stepsLeft - 1} step(s), this one included`,
    msLeft <= 2 * summaryMsOf(turn) && `${Math.ceil(msLeft / 1000)} seconds`,
    callsLeft < CALLS_LEFT.warned && "tokens for a few steps",
  ].filter(Boolean);
  if (near.length === 0) return undefined;
  return { text: `[A limit is near. Left to finish and report: ${near.join("; ")}. Do what matters most.]` };
}
