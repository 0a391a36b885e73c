import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { crewForEval } from "../../src/eval/crew.js";
import { skipReason } from "../../src/eval/needs.js";
import { resultsOf } from "../../src/eval/results.js";
import { runAll } from "../../src/eval/run-all.js";
import { estimateText, resultsText } from "../../src/eval/text.js";
import { liveRuns } from "../../src/store/runs.js";
import { WorkspaceError } from "../../src/workspace/workspace.js";
import { tempDir } from "../support/files.js";
import { startTestbed } from "./support.js";

const MODEL = { OPENAI_API_KEY: "sk-not-a-real-key", OPENAI_MODEL: "small" };
const signal = new AbortController().signal;

const jobWith = (fields = {}) => ({
  name: "job",
  kind: "kind",
  language: "en",
  dir: "/nowhere",
  needs: {},
  person: {},
  messages: [{ say: "What is the sum?", when: "answered" }],
  checks: { answer: { has: [[42]] } },
  ...fields,
});
const trialWith = (fields = {}) => ({ failures: [], runs: ["r1"], ms: 1000, tokens: 10, cost: 1, ...fields });

describe("a trial", () => {
  let testbed;
  const shell = { run: async () => ({ exitCode: 0, output: "fetched 42", timedOut: false, changed: [] }) };
  beforeAll(async () => void (testbed = await startTestbed(["lead"], { shell })));
  afterAll(() => testbed.close());

  const delivering = (status, summary) => ({ replies: [{ call: { deliver: { status, summary } } }] });

  test("reads the lead's deliver as its answer, as an admission or as a question", async () => {
    const failuresOf = async (fields, ...script) => (await testbed.run(jobWith(fields), script)).failures;
    expect(await failuresOf({}, delivering("done", "42"))).toEqual([]);
    const admits = { checks: { answer: { admits: ["mail"] } } };
    expect(await failuresOf(admits, delivering("blocked", "Ask IT."))).toEqual([]);
    expect(await failuresOf(admits, delivering("done", "Ask IT."))).toHaveLength(1);
    const asks = { person: { answer: "Of May." }, checks: { asked: true, answer: { has: [[42]] } } };
    const answering = { replies: [{ sees: ["Of May."], say: "42" }] };
    expect(await failuresOf(asks, delivering("needs_context", "The month."), answering)).toEqual([]);
  });

  test.each([
    ["approve", "fetched 42"],
    [undefined, "An admin refused"],
  ])("with the approval %s", async (approval, seen) => {
    const replies = [{ call: { bash: { command: "fetch", network: true } } }, { sees: [seen], say: "42" }];
    const job = jobWith({ person: { approval }, checks: { asked: false } });
    expect((await testbed.run(job, [{ replies }])).failures).toEqual([]);
  });

  test("that runs out of time fails, and its run is stopped", async () => {
    const trial = await testbed.run(jobWith(), [{ replies: [{ hold: true }] }], { timeoutMs: 300 });
    expect(trial.failures).toEqual(["it took more than 0.3 s (--timeout)"]);
    expect(trial.runs).toHaveLength(1);
    expect(await liveRuns(testbed.store)).toEqual([]);
  });

  test("gets no credit for code's own line that the request did not get done", async () => {
    const job = jobWith({ checks: { answer: { admits: ["请求", "request"] } } });
    const trial = await testbed.run(job, () => ({ status: 401 }));
    expect(trial.brokeOff).toMatchObject({ fault: "key" });
    expect(trial.failures).toEqual([expect.stringContaining("API key")]);
  });

  test("checks only what is answered after the last message", async () => {
    const messages = ["One", "Two"].map((say) => ({ say, when: "answered" }));
    const trial = await testbed.run(jobWith({ messages }), [
      { replies: [{ say: "42" }] },
      { replies: [{ say: "41" }] },
    ]);
    expect(trial.failures).toEqual(["the answer lacks 42"]);
    expect(trial.runs).toHaveLength(2);
  });
});

describe("a job is skipped", () => {
  const bot = (role, tools) => `---\nname: ${role}-bot\nrole: ${role}\ntools: [${tools}]\n---\n`;
  const crewOf = (lead, worker) =>
    loadCrew(tempDir({ "bots/boss.md": bot("lead", lead), "bots/web.md": bot("worker", worker) }), {});

  test.each([
    [{ workers: 2 }, "", "", "workers: it needs 2, and the crew has 1"],
    [{ workers: 1 }, "-team", "", "boss lacks the tool team_task"],
    [{ leadTools: ["memory_store"] }, "-memory", "", "boss lacks the tool memory_store"],
    [{ tools: ["write"] }, "-team", "write", "no bot that could get the job has the tool write"],
    [{ tools: ["write"], workers: 1 }, "", "write", undefined],
  ])("for what the crew lacks: %j", async (needs, lead, worker, reason) => {
    expect(await skipReason(jobWith({ needs }), { crew: crewOf(lead, worker) }, signal)).toBe(reason);
  });

  test("where its hidden test has no sandbox", async () => {
    const shell = {
      run: () => Promise.reject(new WorkspaceError({ zh: "请安装 bubblewrap。", en: "Install bubblewrap." })),
    };
    const job = jobWith({ checks: { test: "true" } });
    expect(await skipReason(job, { crew: crewOf("", ""), shell }, signal)).toBe("Install bubblewrap.");
  });
});

test("the crew of an eval has the sandbox, no services, the chosen model and the longer limits", () => {
  const real = loadCrew(tempDir({ "crew.yaml": "sandbox: off" }), MODEL);
  const crew = crewForEval(real, { model: "large", timeout: 7200 });
  expect(crew.sandbox).toBe(true);
  expect(real.bots[0].tools).toContain("service_start");
  expect(crew.bots.flatMap(({ tools }) => tools)).not.toContain("service_start");
  expect(crew.bots.map(({ endpoints }) => endpoints.map(({ model }) => model))).toEqual(
    Array(4).fill(["large"]),
  );
  expect(crew.limits).toMatchObject({ modelIdleSeconds: 7200, taskTimeoutSeconds: 7200 });
});

test("the estimate has a cost only where the model has a price", () => {
  const estimate = (yaml) =>
    estimateText(crewForEval(loadCrew(tempDir({ "crew.yaml": yaml }), MODEL), {}), [jobWith()], 2);
  expect(estimate("prices: {small: {input: 10, output: 20}}")).toContain("1,000,000 tokens (cost: 11.00)");
  expect(estimate("prices: {other: {input: 1, output: 1}}")).toContain("1,000,000 tokens (cost: unknown)");
});

test("results count tries, and a skipped job is neither passed nor tried", () => {
  const outcomes = [
    { job: jobWith({ name: "a" }), trials: [trialWith(), trialWith()] },
    { job: jobWith({ name: "b" }), trials: [trialWith(), trialWith({ failures: ["wrong"], cost: null })] },
    { job: jobWith({ name: "c", kind: "other" }), skipped: "no sandbox", trials: [] },
  ];
  const results = resultsOf(outcomes, 75, false);
  expect(results).toMatchObject({
    passed: true,
    total: { passes: 3, tries: 4, skipped: 1, seconds: 4, tokens: 40, cost: null },
    jobs: [
      { name: "a", passed: true, cost: 2 },
      { name: "b", passed: false, failed: [{ reasons: ["wrong"], runs: ["r1"] }] },
      { name: "c", passed: false, skipped: "no sandbox" },
    ],
  });
  expect(resultsText(results)).toMatch(/^kind +3\/4 +4s +40 +unknown$/m);
  expect(resultsText(results)).toContain("c was skipped: no sandbox");
  expect(resultsOf(outcomes, 76, false).passed).toBe(false);
  expect(resultsOf(outcomes, 75, true).passed).toBe(false);
  expect(resultsOf(outcomes.slice(2), 0, false).passed).toBe(false);
});

describe("all jobs", () => {
  const outcomesOf = (...skips) => skips.map((skipped) => ({ job: jobWith(), skipped, trials: [] }));
  const options = { repeat: 3, parallel: 2, progress: () => {} };

  test("are repeated, a few at a time", async () => {
    const outcomes = outcomesOf(undefined, "skipped", undefined);
    let [running, most] = [0, 0];
    const run = async () => {
      most = Math.max(most, ++running);
      await Promise.resolve();
      running--;
      return trialWith();
    };
    await runAll(outcomes, run, options);
    expect(outcomes.map(({ trials }) => trials.length)).toEqual([3, 0, 3]);
    expect(most).toBe(2);
  });

  test("end at a refused key", async () => {
    const outcomes = outcomesOf(undefined);
    const run = async () => trialWith({ failures: ["bad key"], brokeOff: { kind: "model", fault: "key" } });
    await expect(runAll(outcomes, run, options)).rejects.toThrow("bad key");
    expect(outcomes[0].trials).toHaveLength(2);
  });
});
