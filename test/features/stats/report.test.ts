import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FEATURES } from "../../../src/features/index.js";
import { localHour, periodOf } from "../../../src/features/stats/period.js";
import { openStats } from "../../../src/features/stats/report.js";
import { requestFigures } from "../../../src/features/stats/requests.js";
import { RunReader } from "../../../src/features/stats/run-reader.js";
import { chatText, terminalText } from "../../../src/features/stats/text.js";
import { percentText } from "../../../src/runtime/extensions/stats-format.js";
import { DatabaseError } from "../../../src/store/store.js";
import { CHAT } from "../../store/samples.js";
import { tempDir } from "../../support/files.js";
import { used } from "../flows/stats/support.js";
import { at, COMMAND, ended, NOW, openCrew, stage, TRIGGERED } from "./support.js";

async function setUp(settings = {}, features = FEATURES) {
  const it = await openCrew(tempDir(), settings);
  onTestFinished(() => it.store.close());
  const report = await openStats({ ...it, features });
  return { ...it, view: (query = {}) => report({ days: 7, language: "en", ...query }) };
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
    period.barOf(localHour(Date.parse(`2030-03-${time}Z`), zone)),
  );
  expect(bars).toEqual([undefined, 0, 1, undefined]);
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

test("a damaged run is named and left out, a deleted one is forgotten, and an outage is no damage", async () => {
  const { archive, runFile, store, view } = await setUp();
  const [good, damaged, deleted] = [1, 2, 3].map(() => ended(NOW, stage()));
  await archive(good, damaged, deleted);
  writeFileSync(runFile(damaged), "{");
  rmSync(runFile(deleted));
  expect(await view()).toMatchObject({
    stats: { requests: { count: 1 }, total: { all: { stages: 1 } }, damagedRuns: [damaged.id] },
    warnings: [`Run ${damaged.id} cannot be read, and is left out.`],
  });
  await store.archive(damaged);
  expect(await view()).toMatchObject({ stats: { requests: { count: 2 } }, warnings: [] });

  vi.spyOn(store, "archived").mockRejectedValue(new DatabaseError({ zh: "断开", en: "unreachable" }));
  await expect(view()).rejects.toThrow("unreachable");
});

test("a refresh reads only the new runs, and in time drops those of a deleted chat", async () => {
  const { archive, clock, store, view } = await setUp();
  await archive(ended(at("03-09 10:00")), ended(at("03-10 08:00"), { chat: "oc_other" }));
  await view();
  const fresh = ended(NOW);
  await archive(fresh);
  const [read, listed] = [vi.spyOn(store, "archived"), vi.spyOn(store, "runs")];
  expect((await view()).stats.requests.count).toBe(3);
  expect(listed.mock.settledResults.flatMap(({ value }) => value.runs.map(({ id }) => id))).toEqual([
    fresh.id,
  ]);
  expect((await view({ days: 1 })).stats.requests.count).toBe(2);
  expect(read.mock.calls).toEqual([[fresh.id]]);

  await store.deleteChat("oc_other", []);
  clock.advance(6 * 60_000);
  expect((await view()).stats.requests.count).toBe(2);
});

test("every page of the archive is read, and a period past the bound says so", async () => {
  const { archive, clock, store } = await setUp();
  const runs = [3, 2, 1].map((ago) => ended(NOW - ago));
  await archive(...runs);
  const paged = { ...store, runs: (query) => store.runs({ ...query, count: 1 }) };
  const read = (runsMax) => new RunReader(paged, clock, ({ id }) => id, runsMax).read(0);
  const ids = runs.map(({ id }) => id);
  expect(await read(3)).toEqual({ digests: ids, damaged: [], isCut: false });
  expect(await read(2)).toEqual({ digests: ids.slice(1), damaged: [], isCut: true });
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
  writeFileSync(runFile(elsewhere[1]), "");
  const own = await view({ chat: CHAT });
  expect(own).toMatchObject({
    stats: { requests: { count: 1 }, total: { all: { stages: 0 } }, spend: { total: { tokens: 400_000 } } },
    warnings: [],
  });
  expect(JSON.stringify(own)).not.toMatch(/oc_other|Bo|secret|lifted|"share"|[56]00,?000/);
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
