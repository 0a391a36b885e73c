import { expect, test } from "vitest";
import { FAULTS, simulate } from "./world.js";

// `npm run simulate` sets these.
const FIRST = Number(process.env.SIMULATE_FROM ?? 1);
const SEEDS = Number(process.env.SIMULATE_SEEDS ?? 2000);
const trace = process.env.SIMULATE_TRACE ? (...what) => console.log(what.map(shown).join("  ")) : undefined;

function shown(value) {
  return typeof value === "object" ? JSON.stringify(value) : value;
}

async function expectPromisesKept(seed, options) {
  const outcome = await simulate(seed, options);
  expect(outcome.broken, `replay with: npm run simulate -- --seed ${seed}`).toEqual([]);
  return outcome;
}

test(
  `the promises hold under faults, for ${SEEDS} seeds from ${FIRST}`,
  { timeout: 60_000 + SEEDS * 200 },
  async () => {
    const seen = new Set();
    for (let seed = FIRST; seed < FIRST + SEEDS; seed++) {
      const { bitten, runs } = await expectPromisesKept(seed, { trace });
      for (const fault of bitten) seen.add(fault);
      for (const { text } of runs.flatMap((run) => run.log)) seen.add(/^\d{4}: (\S+)/.exec(text)?.[1]);
      for (const { via, report, item, profile } of runs.flatMap((run) => Object.values(run.tasks))) {
        seen
          .add(via)
          .add(item && "item")
          .add(profile && "subagent")
          .add(report.status)
          .add(report.reason?.setting ?? report.reason?.kind);
      }
    }
    // A simulation in which nothing goes wrong would prove nothing.
    const ways = ["mention", "notice", "inside", "done", "failed", "timed-out", "cancelled"];
    const reasons = ["model", "dependency", "parent-ended", "crashed", "unreadable"];
    const limits = [
      "taskTimeoutSeconds",
      "stepsPerTurn",
      "tokensPerRun",
      "queuedTasks",
      "requestsPerMinute",
      "lateRequestSeconds",
    ];
    const answers = [
      "text",
      "approved",
      "approved-for-run",
      "refused",
      "expired",
      "not-posted",
      "item",
      "subagent",
    ];
    const wanted = SEEDS >= 2000 ? [...Object.keys(FAULTS), ...ways, ...reasons, ...limits, ...answers] : [];
    expect(wanted.filter((each) => !seen.has(each))).toEqual([]);
  },
);

test.skipIf(trace)("a seed replays exactly", async () => {
  for (const seed of [7, 8, 9]) {
    const transcript = async () =>
      (await simulate(seed)).messages.map(({ createdAt, sender, text }) => [createdAt, sender, text]);
    expect(await transcript()).toEqual(await transcript());
  }
});
