import { cpSync, readFileSync, rmSync, truncateSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kindOf, outcomeOf, summarize } from "../../src/core/summary.js";
import { openStore } from "../../src/store/lowdb/index.js";
import { openLog } from "../../src/support/log.js";
import { tempDir } from "../support/files.js";
import { listing, watchedStore } from "./disk.js";
import { DATA } from "./format-1.js";
import { runId, sampleRun } from "./samples.js";
import { searchContract } from "./search-contract.js";

const filesIn = (dir) =>
  listing(dir)
    .map((path) => join(dir, path))
    .filter((path) => statSync(path).isFile());

searchContract(async (clock) => {
  const dir = tempDir();
  return {
    store: await openStore(dir, { log: openLog("silent", []), clock }),
    dump: () =>
      filesIn(dir)
        .map((path) => readFileSync(path, "utf8"))
        .join("\n"),
    forgetIndex: () => filesIn(join(dir, "search")).forEach((path) => rmSync(path)),
    spoil(id, change) {
      const list = filesIn(join(dir, "days")).find((path) => path.endsWith(".jsonl"));
      writeFileSync(list, readFileSync(list, "utf8").replace(new RegExp(`.*${id}.*`), change));
    },
  };
});

test("the index is not synced, and a search mends a torn line once", async () => {
  const { store, dir, spy } = await watchedStore();
  await store.archive(sampleRun(runId(1)));
  expect(
    spy.calls.filter((call) => call.includes("search/")).map((call) => call.split(" ")[0]),
  ).not.toContain("sync");
  const [index] = filesIn(join(dir, "search"));
  truncateSync(index, statSync(index).size - 8);
  for (const recordsRead of [1, 0]) {
    spy.calls.length = 0;
    expect((await store.runs({ count: 5, text: "功能" })).runs).toHaveLength(1);
    expect(spy.calls.filter((call) => call.startsWith("readFile runs/"))).toHaveLength(recordsRead);
  }
});

test("the release's runs are found by their answers, and their summaries give a kind and an outcome", async () => {
  const dir = tempDir();
  cpSync(DATA, dir, { recursive: true });
  const { store } = await watchedStore(dir);
  const { runs } = await store.runs({ count: 99 });
  expect(new Set(runs.map(kindOf))).toEqual(new Set(["request", "command"]));
  let answers = 0;
  for (const summary of runs) {
    const run = await store.archived(summary.id);
    const { kind, outcome } = summarize(run);
    expect([kindOf(summary), outcomeOf(summary)], summary.title).toEqual([
      kind === "trigger" ? "request" : kind,
      outcome,
    ]);
    const text = run.tasks.t0.report.text;
    if (typeof text !== "string") continue;
    answers++;
    expect(
      (await store.runs({ count: 99, text, status: outcome, kinds: [kindOf(summary)] })).runs,
    ).toContainEqual(summary);
  }
  expect(answers).toBeGreaterThan(5);
});
