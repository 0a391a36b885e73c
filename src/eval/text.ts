// What the command says to a person.
import type { Crew } from "../config/crew.js";
import { costOf, costText } from "../core/cost.js";
import { durationText, indent, table } from "../support/terminal.js";
import { modelsOf } from "./crew.js";
import type { Job } from "./job.js";
import { type Figures, figuresOf, type JobResult, type Results } from "./results.js";
import type { Trial } from "./run-job.js";

/** A guess: eight calls of 4,000 tokens, of which a tenth is output. */
const TOKENS_PER_JOB = 32_000;
const OUTPUT_SHARE = 0.1;

export function jobList(jobs: readonly Job[]): string {
  const rows = jobs.map(({ name, kind, language, dir }) => [name, kind, language, dir]);
  return table([["JOB", "KIND", "LANGUAGE", "FOLDER"], ...rows]);
}

/** What the eval may cost, at the price of the dearest of the crew's models. */
export function estimateText(crew: Crew, jobs: readonly Job[], repeat: number): string {
  const models = modelsOf(crew);
  const spending = (tokens: number): string => {
    const used = { input: tokens * (1 - OUTPUT_SHARE), output: tokens * OUTPUT_SHARE, cached: 0 };
    const costs = models.map((model) => costOf([{ tokens, usage: { [model]: used } }], crew.prices));
    const cost = costs.includes(null) ? null : Math.max(...costs.map(Number));
    return `${countText(tokens)} tokens (cost: ${costText(cost)})`;
  };
  const requests = jobs.reduce(
    (sum, { messages, person }) => sum + messages.length + (person.answer ? 1 : 0),
    0,
  );
  const { tokensPerRun } = crew.limits;
  const unpriced = models.filter((model) => !Object.hasOwn(crew.prices, model));
  return [
    `Jobs: ${jobs.length}${repeat > 1 ? `, ${repeat} times each` : ""}. Model: ${models.join(", ")}. Your provider bills its calls.`,
    `A rough guess is ${spending(jobs.length * repeat * TOKENS_PER_JOB)}.`,
    `A request is stopped at ${countText(tokensPerRun)} tokens, so the worst case is about ${spending(requests * repeat * tokensPerRun)}.`,
    ...(unpriced.length > 0 ? [`To see the cost, add ${unpriced.join(", ")} to prices in crew.yaml.`] : []),
  ].join("\n");
}

export function trialText({ name }: Job, trial: Trial): string {
  const { passes, tokens } = figuresOf([trial]);
  const head = `${passes ? "passed" : "FAILED"} ${name} (${durationText(trial.ms)}, ${countText(tokens)} tokens)`;
  return passes ? head : `${head}: ${trial.failures[0]}`;
}

export function resultsText({ jobs, kinds, total, passed, passMark }: Results): string {
  const columns = ["PASSED", "TIME", "TOKENS", "COST"];
  const percent = Math.floor((total.passes * 100) / total.tries);
  const verdict = [
    total.tries === 0 ? "No job was run." : `${total.passes} of ${total.tries} passed (${percent} %).`,
    ...(total.skipped > 0 ? [`Skipped, and not counted: ${total.skipped}.`] : []),
    `The pass mark is ${passMark} %: ${passed ? "passed" : "not passed"}.`,
  ];
  return [
    table([["JOB", "KIND", ...columns], ...jobs.map((job) => [job.name, job.kind, ...cellsOf(job)])]),
    table([
      ["KIND", ...columns],
      ...kinds.map((each) => [each.kind, ...cellsOf(each)]),
      ["all", ...cellsOf(total)],
    ]),
    jobs.flatMap(detailsOf).join("\n"),
    verdict.join(" "),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function cellsOf({ passes, tries, seconds, tokens, cost }: Figures): string[] {
  if (tries === 0) return ["skipped", "-", "-", "-"];
  return [`${passes}/${tries}`, durationText(seconds * 1000), countText(tokens), costText(cost)];
}

function detailsOf({ name, skipped, failed }: JobResult): string[] {
  if (skipped !== null) return [`${name} was skipped: ${skipped}`];
  return failed.flatMap(({ reasons, runs }) => [
    `${name} failed, in run ${runs.join(", ")}:`,
    indent(reasons.join("\n")),
  ]);
}

function countText(count: number): string {
  return Math.round(count).toLocaleString("en");
}
