import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { capsOf, SPEND } from "../../../src/features/budget/day.js";
import { FEATURES } from "../../../src/features/index.js";
import { periodOf } from "../../../src/features/stats/period.js";
import { readRuns } from "../../../src/features/stats/read-runs.js";
import { statsOf } from "../../../src/features/stats/report.js";
import { requestFigures } from "../../../src/features/stats/requests.js";
import { chatText, terminalText } from "../../../src/features/stats/text.js";
import { deleteChat } from "../../../src/runtime/delete-chat.js";
import { percentText } from "../../../src/runtime/extensions/stats-format.js";
import { DatabaseError } from "../../../src/store/store.js";
import { CHAT } from "../../store/samples.js";
import { tempDir } from "../../support/files.js";
import { used } from "../flows/stats/support.js";
import { at, COMMAND, ended, NOW, openCrew, stage, TRIGGERED } from "./support.js";

async function setUp(settings = {}, features = FEATURES) {
  const it = await openCrew(tempDir(), settings);
  onTestFinished(() => it.store.close());
  const today = join(it.crew.dataDir, "days", "2030-03-10.jsonl");
  return {
    ...it,
    view: (query = {}) => statsOf({ ...it, features }, { days: 7, language: "en", ...query }),
    /** Replaces the run's line in today's list of summaries. */
    rewrite: ({ id }, change) => {
      const lines = readFileSync(today, "utf8").split("\n");
      writeFileSync(today, lines.map((line) => (line.includes(id) ? change(line) : line)).join("\n"));
    },
  };
}

const sectionOf = ({ sections }, id) => sections.find((section) => section.id === id);
const linesOf = (view, id) => sectionOf(view, id).tables.map((rows) => rows.map((row) => row.join(" | ")));

test.each([
  [[], null, null],
  [[7], 7, 7],
  [[4000, 1000], 2500, 3850],
  [[9000, 1000, 2000], 2000, 8300],
  [[100_000, 20_000, 1000, 10_000], 15_000, 88_000],
])("the times %j have the median %s and the p95 %s", (times, medianMs, p95Ms) => {
  const samples = times.map((wallMs) => ({ outcome: "done", wallMs, spent: [] }));
  expect(requestFigures(samples, {})).toMatchObject({ medianMs, p95Ms });
});

test("a period is whole calendar days, also where the clocks change in it", () => {
  const zone = "America/New_York";
  const period = periodOf(2, Date.parse("2030-03-11T03:30Z"), zone);
  expect([period.dates, period.startsAt]).toEqual([
    ["2030-03-09", "2030-03-10"],
    Date.parse("2030-03-09T05:00Z"),
  ]);
  const bars = ["09T04:59", "09T05:00", "11T03:59", "11T04:00"].map((time) =>
    period.barOf(Date.parse(`2030-03-${time}Z`)),
  );
  expect(bars).toEqual([undefined, 0, 1, undefined]);
  const day = periodOf(1, Date.parse("2030-03-11T03:30Z"), zone);
  expect(["06:59", "07:00"].map((time) => day.barOf(Date.parse(`2030-03-10T${time}Z`)))).toEqual([1, 3]);
});

test("requests, stages and spend are all over the same days", async () => {
  const { archive, spend, view } = await setUp();
  const times = ["03-03 23:59", "03-04 00:00", "03-09 23:59", "03-10 00:00"];
  await archive(...times.map((time) => ended(at(time), stage())));
  for (const time of times) await spend(`2030-${time.slice(0, 5)}`, [[CHAT, "on_ann", "big", 1, 0]]);
  for (const [days, count] of [
    [1, 1],
    [7, 3],
    [8, 4],
  ]) {
    const { stats, sections } = await view({ days });
    expect([stats.requests.count, stats.total.all.stages, stats.spend.total.tokens]).toEqual([
      count,
      count,
      count,
    ]);
    expect(new Set(sections.flatMap(({ charts }) => charts.map(({ labels }) => labels.length)))).toEqual(
      new Set([days === 1 ? 24 : days]),
    );
  }
  const week = await view();
  expect(week.caption).toBe("7 days, 2030-03-04 to 2030-03-10 (Asia/Shanghai)");
  expect(sectionOf(week, "requests").charts[0].series[0].values).toEqual([1, 0, 0, 0, 0, 1, 1]);
});

test("only requests count, by how they ended, and triggered runs are apart", async () => {
  const { archive, view } = await setUp();
  const partial = ended(NOW);
  partial.tasks.t1 = {
    ...partial.tasks.t0,
    id: "t1",
    parent: "t0",
    via: "mention",
    report: { status: "failed" },
  };
  await archive(
    ended(NOW, { root: used(10_000, 1000, 10_000) }),
    partial,
    ended(NOW, { status: "timed-out", seconds: 4 }),
    ended(NOW, { status: "cancelled", seconds: 24 }),
    ended(NOW, { ...TRIGGERED, seconds: 90 }),
    ended(NOW, COMMAND),
    ended(NOW, { ...COMMAND, ...TRIGGERED }),
    ended(NOW, { chat: "crew" }),
  );
  expect(linesOf(await view(), "requests")).toEqual([
    [
      "Kind | Count | Done | Not done | Stopped | Median | p95 | Tokens | Cached | Cost",
      "Requests | 4 | 1 | 2 | 1 | 2.5s | 21s | 55,000 | 20% | 0.14",
      "Schedules and webhooks | 1 | 1 | 0 | 0 | 1m30s | 1m30s | 11,000 | 0% | 0.03",
    ],
  ]);
});

test("a model without a price is named, and makes every sum that it is part of unknown", async () => {
  const { archive, spend, view } = await setUp();
  await archive(ended(at("03-09 12:00")), ended(NOW), ended(NOW, { root: used(5, 5, 0, "other") }));
  await spend("2030-03-10", [
    [CHAT, "on_ann", "big", 10_000, 1000],
    [CHAT, "on_bo", "other", 5, 5],
  ]);
  const week = await view();
  const { requests, spend: spent, unpriced } = week.stats;
  expect([requests.cost, spent.total.cost, spent.byChat[0].cost, unpriced]).toEqual([
    null,
    null,
    null,
    ["other"],
  ]);
  expect(spent.byPerson.map(({ cost }) => cost)).toEqual([0.03, null]);
  expect(sectionOf(week, "requests").charts.at(-1).series[0].values.slice(-3)).toEqual([0, 0.03, null]);
  expect(week.warnings).toEqual([expect.stringContaining("Add other to prices")]);
});

test.each([
  [{ prices: {} }, {}, /Add big to prices/],
  [{}, { root: { tokens: 5, usage: undefined } }, /recorded without their model/],
])("with %j and %j the cost is unknown, and a line says why", async (settings, fields, why) => {
  const { archive, view } = await setUp(settings);
  await archive(ended(NOW, fields));
  const week = await view();
  expect(sectionOf(week, "requests").tiles.at(-1)).toEqual({ name: "Cost", value: "unknown" });
  expect(week.warnings).toEqual([expect.stringMatching(why)]);
});

test("a stage with a damaged record is named and left out, a deleted one is forgotten, and an outage is no damage", async () => {
  const { archive, runFile, store, view } = await setUp();
  const [good, damaged, deleted] = [1, 2, 3].map(() => ended(NOW, stage()));
  await archive(good, damaged, deleted);
  writeFileSync(runFile(damaged), "{");
  rmSync(runFile(deleted));
  expect(await view()).toMatchObject({
    stats: { requests: { count: 3 }, total: { all: { stages: 1 } }, damagedRuns: [damaged.id] },
    warnings: [`Run ${damaged.id} cannot be read, so some figures leave it out.`],
  });
  await store.archive(damaged);
  expect(await view()).toMatchObject({ stats: { total: { all: { stages: 2 } } }, warnings: [] });

  vi.spyOn(store, "archived").mockRejectedValue(new DatabaseError({ zh: "断开", en: "unreachable" }));
  await expect(view()).rejects.toThrow("unreachable");
});

test("only the records of stages and of older summaries are read", async () => {
  const { archive, rewrite, store, view } = await setUp();
  const [plain, staged, older] = [ended(NOW), ended(NOW, stage()), ended(NOW, TRIGGERED)];
  await archive(plain, staged, older, ended(NOW, COMMAND));
  rewrite(older, (line) => {
    const entry = JSON.parse(line);
    for (const field of ["spent", "kind", "outcome"]) delete entry.data.run[field];
    return JSON.stringify(entry);
  });
  const read = vi.spyOn(store, "archived");
  expect((await view()).stats).toMatchObject({
    requests: { count: 2, cost: 0.06 },
    triggered: { cost: 0.03 },
  });
  expect(read.mock.calls).toEqual([[older.id], [staged.id]]);
});

test.each([3132, 0])("a schedule's run of format 1, with %i tokens, counts as triggered", async (tokens) => {
  const { crew, runFile, view } = await setUp();
  const id = "ee7e291d0eab3ae4";
  const fixture = (path) => readFileSync(new URL(`../../fixtures/format-1/${path}`, import.meta.url), "utf8");
  const record = JSON.parse(fixture(`runs/ee/${id}.json`));
  record.data.schedule = "s1";
  Object.assign(record.data.tasks.t0, { tokens, endedAt: NOW });
  record.data.createdAt = NOW - 300;
  mkdirSync(dirname(runFile({ id })));
  writeFileSync(runFile({ id }), JSON.stringify(record));
  const line = JSON.parse(fixture("days/2026-01-05.jsonl").trim().split("\n")[0]);
  line.data = { archivedAt: NOW, run: { ...line.data.run, tokens, createdAt: NOW - 300, endedAt: NOW } };
  writeFileSync(join(crew.dataDir, "days", "2030-03-10.jsonl"), `${JSON.stringify(line)}\n`);
  expect((await view()).stats).toMatchObject({ requests: { count: 0 }, triggered: { count: 1 } });
});

test("a run's reasoning is priced by the model of the task that did it", async () => {
  const { archive, view } = await setUp({
    prices: { big: { input: 0, output: 10 }, small: { input: 0, output: 1 } },
  });
  const run = ended(NOW, { root: { ...used(0, 1000), tokens: 3000 } });
  for (const id of ["t1", "t2"])
    run.tasks[id] = { ...run.tasks.t0, id, parent: "t0", via: "inside", ...used(0, 5000, 0, "small") };
  await archive(run);
  expect((await view()).stats.requests).toMatchObject({ tokens: 13_000, cost: 0.04 });
});

test("a run with a damaged summary is counted from its record, once, or else a line says so", async () => {
  const { archive, rewrite, store, view } = await setUp();
  const [cut, torn, lost, elsewhere] = [ended(NOW), ended(NOW), ended(NOW), ended(NOW, { chat: "oc_other" })];
  await archive(cut, torn, lost, elsewhere);
  for (const run of [cut, torn, elsewhere]) rewrite(run, (line) => line.slice(0, line.indexOf("createdAt")));
  await store.archive(torn);
  expect(await view()).toMatchObject({ stats: { requests: { count: 4, cost: 0.12 } }, warnings: [] });
  expect((await view({ chat: CHAT })).stats.requests.count).toBe(3);

  await store.deleteChat("oc_other", []);
  rewrite(lost, (line) => "\0".repeat(line.length));
  expect(await view()).toMatchObject({
    stats: { requests: { count: 2 }, damagedSummaries: 1 },
    warnings: ["Damaged entries in the list of runs: 1. The figures may lack that many runs."],
  });
});

test("every page of the archive is read, and a period past the bound says so", async () => {
  const { archive, store } = await setUp();
  const runs = [3, 2, 1].map((ago) => ended(NOW - ago));
  await archive(...runs, ended(NOW, COMMAND));
  const paged = { ...store, runs: (query) => store.runs({ ...query, count: 1 }) };
  const read = async (runsMax) => {
    const ids = [];
    const reading = { since: 0, needsRecord: () => false, add: ({ id }) => ids.unshift(id) };
    return [(await readRuns(paged, reading, runsMax)).cut, ids];
  };
  const ids = runs.map(({ id }) => id);
  expect(await read(3)).toEqual([false, ids]);
  expect(await read(2)).toEqual([true, ids.slice(1)]);
});

test.each([
  [0, /^This is 22,000 tokens less .* upgrade/],
  [21_000, /^This is 1,000 tokens less/],
  [22_000, /^The daily caps/],
  [22_500, /^This is 500 tokens more .* unfinished runs/],
])("a spend of %i is set against the 22,000 tokens of finished runs", async (tokens, note) => {
  const { archive, spend, view } = await setUp();
  await archive(ended(NOW), ended(NOW, TRIGGERED), ended(NOW, COMMAND));
  if (tokens > 0) await spend("2030-03-10", [[CHAT, "on_ann", "big", tokens, 0]]);
  expect(sectionOf(await view(), "spend").notes[1]).toMatch(note);
});

async function withSpend() {
  const it = await setUp();
  await it.name(CHAT, "产品研发群");
  await it.spend(
    "2030-03-08",
    [
      [CHAT, "on_ann", "big", 300_000, 0],
      ["oc_other", "on_ann", "big", 200_000, 0],
    ],
    ["on_ann"],
  );
  await it.spend(
    "2030-03-10",
    [
      [CHAT, "on_ann", "big", 100_000, 0, 50_000],
      ["oc_other", "on_bo", "secret", 50_000, 0],
    ],
    ["crew"],
  );
  return it;
}

test("spend is summed by day, chat, person and model, against the caps", async () => {
  const week = await (await withSpend()).view();
  expect(linesOf(week, "spend")).toEqual([
    [
      "Day | Tokens | Cached | Cost | Of the cap",
      "2030-03-10 | 150,000 | 33% | unknown | 15% (lifted)",
      "2030-03-08 | 500,000 | 0% | 1.00 | 50%",
      "total | 650,000 | 8% | unknown | -",
    ],
    [
      "Chat | Tokens | Cached | Cost | Id",
      "产品研发群 | 400,000 | 13% | 0.72 | oc_team",
      "oc_other | 250,000 | 0% | unknown | oc_other",
    ],
    [
      "Person | Tokens | Cached | Cost | Busiest day | Of the cap | Cap lifted on",
      "安然 | 600,000 | 8% | 1.13 | 2030-03-08 | 125% (lifted) | 2030-03-08",
      "Bo | 50,000 | 0% | unknown | 2030-03-10 | 13% | -",
    ],
    ["Model | Tokens | Cached | Cost", "big | 600,000 | 8% | 1.13", "secret | 50,000 | 0% | unknown"],
  ]);
  expect(sectionOf(week, "spend").tiles.at(-1)).toMatchObject({ value: "25%", note: "安然 100,000" });
  // A Chinese character takes two columns.
  expect(terminalText(week)).toContain(
    "  产品研发群  400,000  13%     0.72     oc_team\n  oc_other    250,000",
  );
});

test("one chat's figures hold nothing of another chat", async () => {
  const { archive, runFile, view } = await withSpend();
  const elsewhere = [ended(NOW, { chat: "oc_other", ...stage() }), ended(NOW, { chat: "oc_other" })];
  await archive(ended(NOW), ...elsewhere);
  writeFileSync(runFile(elsewhere[0]), "");
  const own = await view({ chat: CHAT });
  expect(own).toMatchObject({
    stats: { requests: { count: 1 }, total: { all: { stages: 0 } }, spend: { total: { tokens: 400_000 } } },
    warnings: [],
  });
  expect(JSON.stringify(own)).not.toMatch(/oc_other|Bo|secret|lifted|"share"|[56]00,?000/);
});

test("a deleted chat's tokens still count, without its id or the names of those who spent only there", async () => {
  const { crew, store, clock, name, spend, view } = await withSpend();
  await name("oc_other", "Secret group");
  await spend("2021-01-01", [["oc_other", "on_bo", "big", 1, 0]]);
  await deleteChat({ features: FEATURES, store, clock }, "oc_other", async () => {});
  const dates = ["2021-01-01", "2030-03-08", "2030-03-10"];
  const days = await Promise.all(dates.map((date) => store.readDocument("crew", SPEND, date)));
  expect(capsOf(days[2], "on_bo", crew.limits).map(({ spent }) => spent)).toEqual([50_000, 150_000]);
  const week = await view();
  expect(JSON.stringify([days, week])).not.toMatch(/oc_other|Bo|Secret/);
  expect(linesOf(week, "spend")[1]).toContain("Deleted chats | 250,000 | 0% | unknown | -");
  expect(week.stats.spend.byPerson[0]).toMatchObject({ name: "安然", tokens: 600_000 });
});

test("a damaged day of spend gives the other days, and a line on every later look too", async () => {
  const { crew, view } = await withSpend();
  const folder = join(crew.dataDir, "chats", "crew");
  writeFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => /^spend.*08\.json$/.test(name)),
    ),
    "{",
  );
  for (const { stats, warnings } of [await view(), await view()]) {
    expect(stats.spend).toMatchObject({ total: { tokens: 150_000 }, damagedDays: ["2030-03-08"] });
    expect(warnings[0]).toMatch(/spend for 2030-03-08 is damaged/);
  }
  expect((await view({ days: 1 })).stats.spend.damagedDays).toEqual([]);
});

test("a name stays text in the chat's tables", async () => {
  const { spend, view } = await setUp();
  await spend("2030-03-10", [[CHAT, "on_ann", "a|*b*", 1, 0]]);
  expect(chatText(await view({ chat: CHAT }))).toContain("| a\\|\\*b\\* | 1 |");
});

test("without flows and budget, the requests are still shown", async () => {
  const { archive, view } = await setUp({}, []);
  await archive(ended(NOW, stage()));
  expect(await view()).toMatchObject({ stats: { requests: { count: 1 } }, sections: [{ id: "requests" }] });
});

test("a share is rounded neither to nothing nor to the whole", () => {
  expect([0, 0.001, 0.999, 1, 1.25].map(percentText)).toEqual(["0%", "<1%", ">99%", "100%", "125%"]);
});
