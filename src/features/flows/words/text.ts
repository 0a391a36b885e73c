import { fenced } from "../../../protocol/markdown/code.js";
import { joinParagraphs } from "../../../protocol/markdown/split.js";
import { clip, oneLine } from "../../../support/text.js";
import { folderOf } from "../stages/change.js";
import type { SetupRequest } from "../stages/effects.js";
import type { Stage } from "../stages/index.js";
import type { StageSummary, Next, Outcome, Refusal, Verdict } from "../stages/outcome.js";
import type { Rollback } from "../stages/rollback.js";
import { STAGE_TASKS, type TaskDescription, type UnapprovedSetup } from "../stages/stage-tasks.js";
import { type TaskResult, DIMENSIONS, type Finding, HAZARDS, worstFirst } from "../stages/task-result.js";
import { newFailuresOf, oldFailuresOf, type TestRun } from "../stages/testing/test-run.js";
import type { Weakening } from "../stages/testing/weakened.js";
import { routeOf } from "../stages/verify.js";
import type { Advice } from "../stats/advice.js";
import { rateText } from "../stats/figures.js";
import type { ByKind, FlowWords } from "./words.js";

const FILES_LISTED_MAX = 50;
const ITEMS_LISTED_MAX = 3; // For each file whose tests were weakened.
const OUTPUT_LENGTH_MAX = 2000;
const FIELD_LENGTH_MAX = 1000;

type Piece = string | false | undefined;

function paragraphs(pieces: Piece[]): string {
  return joinParagraphs(pieces.filter((piece): piece is string => Boolean(piece)));
}

function section(label: string, lines: readonly string[] = []): Piece {
  return lines.length > 0 && [`**${label}**`, ...lines].join("\n");
}

function wordingOf<T extends { kind: string }>(table: ByKind<T>, value: T, subject: string): string {
  return table[value.kind as T["kind"]](value as Extract<T, { kind: T["kind"] }>, subject);
}

/** Whether a text of this file lacks something. Each cut shows as an ellipsis and how much is missing. */
export function isShortened(text: string): boolean {
  return /… \+\d/.test(text);
}

function startOf(text: string, length: number): string {
  return text.length <= length ? text : `${clip(text, length)} +${text.length - length + 1}`;
}

function field(text: string, length = FIELD_LENGTH_MAX): string {
  return startOf(oneLine(text, Infinity), length);
}

function outputBlock(output: string): string {
  const missing = output.length - OUTPUT_LENGTH_MAX;
  return fenced(`${missing > 0 ? `… +${missing}\n` : ""}${output.slice(-OUTPUT_LENGTH_MAX).trim()}`);
}

function asCode(text: string): string {
  return `\`${field(text, 200).replaceAll("`", "'")}\``;
}

/** The first lines of a list, and how many more there are. */
function listed(lines: readonly string[], max = FILES_LISTED_MAX, bullet = "- "): string[] {
  return [...lines.slice(0, max), ...(lines.length > max ? [`${bullet}… +${lines.length - max}`] : [])];
}

function pathLines(paths: readonly string[] = []): string[] {
  return listed(paths.map((path) => `- ${asCode(path)}`));
}

export function weakenedText(weakened: readonly Weakening[] | undefined, words: FlowWords): Piece {
  return section(words.label.weakened, weakenedLines(weakened, words));
}

function weakenedLines(weakened: readonly Weakening[] = [], { weakening, colon }: FlowWords): string[] {
  const entries = weakened.map(({ kind, path, items }) =>
    [
      `- ${asCode(path)}${colon}${weakening[kind]}`,
      ...listed(
        items.map((item) => `    - ${asCode(item)}`),
        ITEMS_LISTED_MAX,
        "    - ",
      ),
    ].join("\n"),
  );
  return listed(entries);
}

function findingLines(findings: readonly Finding[] = [], words: FlowWords): string[] {
  const { severity, findingKind, label, colon } = words;
  const routes = { ...words.role, ...words.stage };
  return worstFirst(findings).map((finding) => {
    const route =
      finding.kind === undefined ? "" : ` (${findingKind[finding.kind]} → ${routes[routeOf(finding)]})`;
    return [
      `- [${severity[finding.severity]}] ${field(finding.location)}${route}${colon}${field(finding.problem)}`,
      `    - ${label.impact}${colon}${field(finding.impact)}`,
      `    - ${label.suggestion}${colon}${field(finding.suggestion)}`,
    ].join("\n");
  });
}

/** The output of tests that pass is shown only `withOutput`. */
function testText(test: TestRun | undefined, words: FlowWords, withOutput = false): Piece {
  if (test === undefined) return undefined;
  const { exitCode, onBase, output } = test;
  return [
    words.tests(exitCode),
    onBase && words.onBase[onBase.isSame ? "same" : "other"],
    section(words.label.failing, pathLines(newFailuresOf(test))),
    section(words.label.stillFailing, pathLines(oldFailuresOf(test))),
    (exitCode !== 0 || withOutput) && output.trim() !== "" && outputBlock(output),
  ]
    .filter(Boolean)
    .join("\n");
}

function unapprovedText(setup: UnapprovedSetup | undefined, explanation: string): Piece {
  return setup && [explanation, ...pathLines(setup.files), outputBlock(setup.output)].join("\n");
}

/** What an admin is shown. Its parts are cut so that the whole stays short enough for an approval. */
export function setupRequestText(
  { change, files, patch, failure }: SetupRequest,
  line: string,
  { setup }: FlowWords,
): string {
  return [
    `# ${setup.request(change)}`,
    startOf(line, 700),
    `# ${setup.changedFiles}${field(files.join(" "), 400)}`,
    patch.trimEnd(),
    `# ${setup.withoutNetwork}${field(failure, 400)}`,
  ].join("\n");
}

export function taskTitle({ kind, subject, group }: TaskDescription, words: FlowWords): string {
  return `${words.task[kind][0]} ${subject}${group ? ` (${group.own.join(", ")})` : ""}`;
}

export function taskText(description: TaskDescription, words: FlowWords): string {
  const {
    kind,
    subject,
    note,
    wish,
    group,
    context,
    packet,
    redLines,
    setupFailure,
    claims = [],
  } = description;
  const { label } = words;
  const sections =
    packet &&
    (["goal", "boundaries", "risks", "acceptance"] as const).map((part) =>
      section(label[part], [packet[part]]),
    );
  const [, instruction] = words.task[kind];
  const weakened = weakenedLines(description.weakened, words);
  const setupLabel = STAGE_TASKS[kind].setup === "required" ? label.setupFailure : label.setupFailureIgnored;
  return paragraphs([
    wish === undefined ? instruction(`\`${folderOf(subject)}\``) : words.aboutWish(instruction),
    kind === "propose" && subject,
    wish !== undefined && section(label.wish, [wish]),
    note !== undefined && section(label.note, [note]),
    group && words.group(group.own.join(", "), group.others.join(", ")),
    ...(sections ?? []),
    redLines && section(label.redLines, redLines.length > 0 ? pathLines(redLines) : [words.none]),
    context !== undefined && section(label.context, [context]),
    section(label.taken, pathLines(description.taken)),
    setupFailure !== undefined && section(setupLabel, [outputBlock(setupFailure)]),
    unapprovedText(description.setupUnapproved, words.setup.unapprovedForTask),
    section(label.missing, pathLines(description.missing)),
    section(label.conflicts, pathLines(description.conflicts)),
    section(label.findings, findingLines(description.findings, words)),
    section(
      label.claims,
      claims.map(({ id, location, problem, check }) =>
        field(
          `- (${id}) ${location}: ${problem}${check ? ` ${label.checked}: ${check}` : ""}`,
          2 * FIELD_LENGTH_MAX,
        ),
      ),
    ),
    weakened.length > 0 && section(label.weakened, [words.checkWeakened, ...weakened]),
    testText(description.test, words, kind === "test"),
  ]);
}

export function resultText({ summary, findings, rulings = [] }: TaskResult, words: FlowWords): string {
  return paragraphs([
    summary,
    section(words.label.findings, findingLines(findings, words)),
    rulings
      .map(({ id, verdict, reason }) => `- (${id}) ${words.ruling[verdict]}${words.colon}${field(reason)}`)
      .join("\n"),
  ]);
}

export function refusalText(refusal: Refusal, subject: string, words: FlowWords): string {
  return `⚠️ ${wordingOf(words.refusal, refusal, subject)}`;
}

/** A stage's result, its changed files and the suggested next step. */
export function outcomeText(
  outcome: Exclude<Outcome, { refused: Refusal }>,
  { stage, change, subject, advice }: { stage: Stage; change: string; subject: string; advice: Advice[] },
  words: FlowWords,
): string {
  const { verdict, summary, files, next } = outcome;
  const { label } = words;
  const headline =
    verdict.kind === "rework-spent" ? words.reworkSpent(verdict.rounds, change) : words.verdict[verdict.kind];
  // No review need follow a fix, so its tick would be read as ready to push.
  const isUnsettled = stage === "fix" && verdict.kind === "passed" && summary.findings.length > 0;
  const hazards = HAZARDS.filter((hazard) => summary.hazards.includes(hazard)).map(
    (hazard) => words.hazard[hazard],
  );
  return paragraphs([
    `**${words.stage[stage]}${change && ` \`${change}\``}**${words.colon}${isUnsettled ? words.findingsOpen : headline}`,
    ...causeOf(verdict, words),
    weakenedText(summary.weakened, words),
    groupsText(summary, words),
    ...summary.reports.map(({ role, text }) => `**${words.role[role]}**${words.colon}${text}`),
    verdictsLine(summary, words),
    summary.duel && words.duel(summary.duel),
    summary.sentBack !== undefined && words.sentBack(summary.sentBack),
    testText(summary.test, words),
    verdict.kind === "passed" && !summary.test && ["apply", "fix"].includes(stage) && words.noTest,
    unapprovedText(summary.setupUnapproved, words.setup.unapproved),
    section(label.settled, pathLines(summary.conflicts)),
    section(label.resolved, pathLines(summary.resolved)),
    section(label.dismissed, findingLines(summary.dismissed, words)),
    section(label.open, findingLines(summary.findings, words)),
    section(label.files, files.length > 0 ? pathLines(files) : [words.none]),
    section(label.dropped, pathLines([...new Set(summary.dropped)])),
    section(label.litter, pathLines([...new Set(summary.litter)])),
    hazards.length > 0 && words.duelAdvised(hazards.join(", "), change),
    ...advice.map((each) => adviceText(each, words)),
    words.next(nextCommand(next, change || oneLine(subject, 60).replaceAll("`", "'"))),
  ]);
}

function groupsText({ groups, groupProblem }: StageSummary, words: FlowWords): Piece {
  if (groupProblem) return words.groupProblem[groupProblem.kind](asCode(groupProblem.tasks.join(", ")));
  return groups && words.groups(groups.map((tasks) => asCode(tasks.join(", "))));
}

function adviceText(advice: Advice, { advice: words }: FlowWords): string {
  if (advice.kind === "duel")
    return words.duel[advice.by](rateText(advice.withDuel), rateText(advice.without));
  return `${words.rework(advice.stage, rateText(advice.rate))} ${words.remedy[advice.stage] ?? ""}`.trim();
}

export function nextCommand({ stage, duel }: Next, subject: string): string {
  return `/${stage} ${subject}${duel ? " --duel" : ""}`;
}

function causeOf(verdict: Verdict, words: FlowWords): Piece[] {
  if (verdict.kind === "untested") return [wordingOf(words.gate, { kind: "setup-unapproved" }, "")];
  if (verdict.kind === "failed") {
    const { gate } = verdict;
    return [wordingOf(words.gate, gate, ""), gate.kind === "setup" && outputBlock(gate.output)];
  }
  if (verdict.kind !== "conflict") return [];
  const sides = ({ path, text }: { path: string; text: string }): string => {
    const hunks = text.match(/^<{7}[^]*?^>{7}.*$/gm) ?? [];
    return [
      ...pathLines([path]),
      ...(hunks.length > 0 ? [fenced(startOf(hunks.join("\n…\n"), 2 * OUTPUT_LENGTH_MAX))] : []),
    ].join("\n");
  };
  return [words.decideConflict, ...verdict.files.map(sides)];
}

function verdictsLine({ verdicts }: StageSummary, words: FlowWords): Piece {
  return (
    verdicts &&
    DIMENSIONS.map((each) => `${words.dimension[each]} ${verdicts[each] === "pass" ? "✓" : "✗"}`).join(" · ")
  );
}

export function rollbackText(outcome: Rollback, name: string, words: FlowWords): string {
  if ("refused" in outcome) return refusalText(outcome.refused, name, words);
  const { to, left, files, checkpoints } = outcome;
  const titleOf = (kind: string): string =>
    Object.entries(words.task).find(([known]) => known === kind)?.[1][0] ?? kind;
  return paragraphs([
    to === undefined ? words.noCheckpoint(name) : words.rolledBack(name, to, left.slice(0, 10)),
    section(words.label.files, pathLines(files)),
    section(
      words.checkpoints,
      checkpoints.map(({ number, before, head }) =>
        words.checkpoint(name, number, titleOf(before), head.slice(0, 10)),
      ),
    ),
  ]);
}
