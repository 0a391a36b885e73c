import { folderOf, tickBoxes } from "./change.js";
import { requireSuccess, delegateOne, hasSucceeded, runTask } from "./delegate.js";
import { type Flow, perform } from "./effects.js";
import {
  updateChange,
  type Conclusion,
  type StageDefinition,
  type StageState,
  advanceHead,
  findChange,
} from "./stage-state.js";
import type { Finding } from "./task-result.js";
import { findWeakenedTests, verdictOfTests } from "./testing/check.js";
import { hasNewFailure, newFailuresOf } from "./testing/test-run.js";

const REWORKS_MAX = 3; // Then the person decides.
const TEST_OUTPUT_LENGTH = 600;

const TEST_FINDING = {
  zh: {
    problem: (exitCode: number | undefined, output: string): string =>
      `项目的测试${exitCode === undefined ? "没有跑完" : `退出码为 ${exitCode}`}：「${output}」`,
    impact: "这个变更无法通过验收。",
    suggestion: "运行测试，并修复原因。",
  },
  en: {
    problem: (exitCode: number | undefined, output: string): string =>
      `The project's tests ${exitCode === undefined ? "did not finish" : `exit with ${exitCode}`}: ${output}`,
    impact: "The change cannot be verified.",
    suggestion: "Run the tests, and fix the cause.",
  },
};

export function routeOf({ kind, smallFix }: Finding): "debug" | "lead" | "apply" | "review" {
  switch (kind) {
    case "spec":
      return "review";
    case "missing":
      return "apply";
    case "structure":
    case "naming":
      return smallFix ? "lead" : "apply";
    case "bug":
    case undefined:
      return "debug";
  }
}

export const verifyStage: StageDefinition = {
  keywords: ["verify", "验收", "验证"],
  subject: "change",
  open: ({ subject }) => findChange(subject),
  refusalFor: (change) => (change.applied ? undefined : { kind: "not-applied" }),
  run: verify,
  next: { passed: "push", failed: "verify" },
};

/** The lead judges, code routes what it finds, and only what it has accepted is tested. */
function* verify(state: StageState): Flow<Conclusion> {
  const { summary, record } = state;
  record.duel = state.change.duel;
  state.brief = { ...state.brief, packet: state.change.packet };
  yield* updateChange(state, { verified: false });
  /** The head that the tester has last seen. */
  let tested: string | undefined;
  for (;;) {
    yield* findWeakenedTests(state);
    const judged = yield* runTask(state, { kind: "judge", findings: summary.findings });
    summary.verdicts = judged.verdicts;
    const isTested = tested === state.change.head;
    const testers = summary.reports.filter(({ role }) => isTested && role === "tester");
    summary.reports = [...testers, { role: "lead", text: judged.summary }];
    if (isTested && judged.findings.length === 0)
      summary.dismissed = summary.findings.filter(({ kind }) => kind === undefined);
    // The lead may dismiss what the tester thinks, but not the tests' exit status.
    const testFailure =
      isTested && !judged.findings.some(({ kind }) => kind === "bug") ? failureOf(state) : [];
    summary.findings = [...judged.findings, ...testFailure];

    if (summary.findings.length === 0) {
      if (!isTested) summary.findings = yield* runTester(state);
      tested = state.change.head;
      if (summary.findings.length === 0) return yield* pass(state);
      continue;
    }
    const routed = (route: string): Finding[] =>
      summary.findings.filter((finding) => routeOf(finding) === route);
    const forOtherStages = [...routed("review"), ...routed("apply")];
    const returned: Conclusion = {
      verdict: { kind: "returned" },
      // A fix has no documents to review.
      next: { stage: routed("review").length > 0 && state.change.wish === undefined ? "review" : "apply" },
    };
    if (forOtherStages.length === summary.findings.length) return returned;
    if (record.reworks === REWORKS_MAX)
      return { verdict: { kind: "rework-spent", rounds: REWORKS_MAX }, next: { stage: "verify" } };
    record.reworks++;
    summary.findings = [...forOtherStages, ...(yield* rework(state, routed("debug"), routed("lead")))];
    if (forOtherStages.length > 0) return returned;
  }
}

/**
 * Has the findings fixed. Gives those that debug has left open or raised against the lead's fix, for the lead to
 * judge.
 */
function* rework(state: StageState, bugs: Finding[], small: Finding[]): Flow<Finding[]> {
  const left: Finding[] = [];
  if (bugs.length > 0) left.push(...(yield* runTask(state, { kind: "fix", findings: bugs })).findings);
  if (small.length > 0) {
    const { summary: context } = yield* runTask(state, { kind: "small-fix", findings: small });
    left.push(...(yield* runTask(state, { kind: "check-fix", context, findings: small })).findings);
  }
  return left;
}

function* runTester(state: StageState): Flow<Finding[]> {
  const { summary, record } = state;
  const done = yield* delegateOne(state, { kind: "test" });
  const failure = failureOf(state);
  // If the tests fail, a tester that gives up adds nothing to that finding. Otherwise giving up fails the stage.
  const gaveUp = !hasSucceeded(done);
  const result = gaveUp && failure.length > 0 ? undefined : requireSuccess(state, done);
  if (result) summary.reports.push({ role: "tester", text: result.summary });
  const found = [...failure, ...(result?.findings ?? [])];
  record.intercepted = record.intercepted === true || found.length > 0;
  return found;
}

/** A failure that the base has too is no finding, since no fix of the change would end it. */
function failureOf({ summary: { test }, language }: StageState): Finding[] {
  if (test === undefined || !hasNewFailure(test)) return [];
  const detail = newFailuresOf(test).join("; ") || test.output;
  const missing = detail.length - TEST_OUTPUT_LENGTH;
  const output = `${missing > 0 ? `… +${missing} ` : ""}${detail.slice(-TEST_OUTPUT_LENGTH)}`;
  const words = TEST_FINDING[language];
  return [
    {
      kind: "bug",
      severity: "critical",
      location: "test",
      problem: words.problem(test.exitCode, output),
      impact: words.impact,
      suggestion: words.suggestion,
    },
  ];
}

function* pass(state: StageState): Flow<Conclusion> {
  const verdict = verdictOfTests(state);
  if (verdict.kind !== "passed") return { verdict };
  const { name, head } = state.change;
  const path = `${folderOf(name)}/tasks.md`;
  const tasks = (yield* perform("readFile", head, path)) ?? "";
  if (tickBoxes(tasks) !== tasks)
    yield* advanceHead(
      state,
      yield* perform("writeFile", head, path, tickBoxes(tasks), `${name}: tick the tasks`),
    );
  yield* updateChange(state, { verified: true });
  return { verdict };
}
