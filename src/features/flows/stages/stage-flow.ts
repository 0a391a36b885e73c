import type { Language } from "../../../support/language.js";
import type { StageRecord } from "../stage-record.js";
import { type Flow, perform } from "./effects.js";
import { type Stage, STAGES } from "./index.js";
import type { Outcome, Verdict } from "./outcome.js";
import { type Conclusion, GateFailed, type StageArgs, type StageState, updateChange } from "./stage-state.js";
import { worstFirst } from "./task-result.js";
import { findWeakenedTests } from "./testing/check.js";

const OUTCOMES: Record<Verdict["kind"], StageRecord["outcome"]> = {
  passed: "passed",
  returned: "returned",
  "rework-spent": "undecided",
  "tests-fail-on-base": "undecided",
  untested: "undecided",
  conflict: "undecided",
  failed: "failed",
};

/** The change that a stage works on. Undefined for a proposal, whose lead chooses the name. */
export function changeNameOf(stage: Stage, { subject, name }: StageArgs): string | undefined {
  return STAGES[stage].subject === "wish" ? name : subject;
}

/** `record` is kept up to date as the flow goes, and says "failed" until it has ended. */
export function stageFlow(
  stage: Stage,
  args: StageArgs,
  language: Language,
): { flow: Flow<Outcome>; record: StageRecord } {
  const change = changeNameOf(stage, args) ?? "";
  const record: StageRecord = { stage, change, duel: args.duel, outcome: "failed", reworks: 0 };
  return { flow: run(stage, args, record, language), record };
}

/** Runs one stage. It only suggests the next one, which a person has to start. */
function* run(stage: Stage, args: StageArgs, record: StageRecord, language: Language): Flow<Outcome> {
  const definition = STAGES[stage];
  const change = yield* definition.open(args);
  if ("kind" in change) return { refused: change };
  const refused = definition.refusalFor?.(change);
  if (refused) return { refused };

  const state: StageState = {
    language,
    change,
    record,
    summary: { reports: [], findings: change.carried, dropped: [], litter: [], hazards: [] },
    brief: { note: args.note, wish: change.wish },
    trees: 0,
    tests: { lastTree: 0, failedAt: [] },
  };
  let conclusion: Conclusion;
  try {
    conclusion = yield* definition.run(state, args.subject);
  } catch (error) {
    if (!(error instanceof GateFailed)) throw error;
    conclusion = { verdict: { kind: "failed", gate: error.gate } };
  }

  // The code of a task that failed stays on the branch, so the person must hear what it did to the tests.
  if (state.change.name !== "") yield* findWeakenedTests(state);
  state.summary.findings = worstFirst(state.summary.findings);
  if (state.change.name !== "") yield* updateChange(state, { carried: state.summary.findings });
  const files = yield* perform("changed", change.head, state.change.head);
  const { verdict } = conclusion;
  record.outcome = OUTCOMES[verdict.kind];
  const next =
    verdict.kind === "failed"
      ? { stage: definition.next.failed, duel: stage === "apply" && record.duel }
      : { stage: definition.next.passed, ...conclusion.next };
  return { verdict, next, summary: state.summary, files };
}
