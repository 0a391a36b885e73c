import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { nonInteractiveDialog } from "../../../src/cli/init/dialog.js";
import { CrewFolder } from "../../../src/cli/init/folder.js";
import { offerService } from "../../../src/cli/init/services.js";
import { searchWeb } from "../../../src/features/search/client.js";
import { search } from "../../../src/features/search/index.js";
import { systemClock } from "../../../src/support/clock.js";
import { crewOf, errorsOf } from "../../config/support.js";
import { tempDir } from "../../support/files.js";
import { startStandIn } from "../../support/stand-in.js";
import { asProviders, SEARCH_KEY } from "./providers.js";

const HITS = [
  { title: "价格", url: "HTTPS://Example.com/价格#top", text: "每月 99 元" },
  { title: "no link", url: "", text: "" },
  { title: "a script", url: "javascript:alert(1)", text: null },
];
const scope = {
  clock: { ...systemClock, after: (ms, action) => systemClock.after(ms / 10, action) },
  mask: String,
};

let provider;
beforeAll(async () => void (provider = await startStandIn()));
afterAll(() => provider.close());

const settingsOf = (name, apiKey = SEARCH_KEY) => ({ provider: name, apiKey, baseUrl: provider.url });
const doctorSays = async (settings) =>
  (await search.doctorChecks(crewOf({ "crew.yaml": JSON.stringify({ search: settings }) })))[0];

test.each(["bocha", "zhipu", "tavily", "searxng"])(
  "%s is asked in its own words, and its results are read",
  async (name) => {
    const sent = [];
    provider.answer = asProviders((fields) => sent.push(JSON.stringify(fields)) && HITS);
    const found = await searchWeb(settingsOf(name), { query: '套餐 "a&b=c"', recency: "week" }, scope);
    const url = "https://example.com/%E4%BB%B7%E6%A0%BC";
    expect(found).toEqual({ ok: true, value: [{ title: "价格", url, excerpt: "每月 99 元", date: "" }] });
    expect(sent).toEqual([expect.stringMatching(/"套餐 \\"a&b=c\\"".*week/i)]);
    expect(await doctorSays(settingsOf(name))).toMatchObject({ status: "ok" });
  },
);

test.each([
  ["bocha", () => ({ code: 403, msg: "余额不足", data: null }), /余额不足.*balance/, 1],
  ["zhipu", () => ({ error: { code: "1113", message: "欠费" } }), /欠费/, 1],
  ["searxng", () => new Response("<html>", { status: 403 }), /HTTP 403.*search.formats/, 1],
  ["searxng", () => new Response("<html>"), /not JSON/, 1],
  ["tavily", () => new Response("", { status: 307, headers: { location: "/elsewhere" } }), /HTTP 307/, 1],
  ["tavily", () => new Response("x".repeat(2_000_001)), /over 2000000 bytes/, 1],
  ["tavily", () => new Response("", { status: 503 }), /HTTP 503/, 3],
])("a failure of %s is named: case %#", async (name, answer, detail, tries) => {
  Object.assign(provider, { answer, calls: [] });
  expect((await searchWeb(settingsOf(name), { query: "q" }, scope)).detail.en).toMatch(detail);
  expect(provider.calls).toHaveLength(tries);
});

test("a query cannot choose SearXNG's engines", async () => {
  provider.answer = asProviders(() => []);
  await searchWeb(settingsOf("searxng"), { query: "!!g 你好! !wp" }, scope);
  expect(provider.calls.at(-1).searchParams.get("q")).toBe("g 你好! wp");
});

test("doctor names a wrong key without showing it, and checks nothing where no search is set", async () => {
  provider.answer = asProviders(() => HITS);
  const { status, detail } = await doctorSays(settingsOf("tavily", "a-wrong-key-written-in-full"));
  expect([status, detail]).toEqual([
    "failed",
    expect.stringMatching(/401 Bad key: Bearer \*\*\*.*search.apiKey/),
  ]);
  expect(await search.doctorChecks(crewOf())).toEqual([]);
});

test.each([
  ["search: { provider: bocha }", /search.apiKey: is needed for bocha/],
  ["search: { provider: searxng }", /search.baseUrl: is needed/],
  ["search: { apiKey: some-key }", /search.provider: is missing/],
  ["search: { provider: bing, apiKey: some-key }", /search.provider: must be one of/],
  ["search: { provider: tavily, apiKey: ${NOT_SET} }", /search.apiKey: NOT_SET is not set/],
])("refuses %s", (yaml, error) => {
  expect(errorsOf({ "crew.yaml": yaml })).toEqual([expect.stringMatching(error)]);
});

describe("init", () => {
  const folderWith = (yaml, env = {}) => new CrewFolder(tempDir({ "crew.yaml": yaml, ".env": "" }), env);
  const offer = (folder, flag, person) =>
    offerService(folder, search.service, flag, { ...nonInteractiveDialog, ...person });
  const yamlIn = ({ dir }) => readFileSync(join(dir, "crew.yaml"), "utf8");

  test("keeps the key in .env, where the crew finds and masks it", async () => {
    const folder = folderWith("language: en", { SEARCH_API_KEY: SEARCH_KEY });
    await offer(folder, "bocha");
    expect(yamlIn(folder)).not.toContain(SEARCH_KEY);
    const crew = new CrewFolder(folder.dir, {}).load();
    expect(crew).toMatchObject({
      settings: { search: { apiKey: SEARCH_KEY } },
      secrets: [SEARCH_KEY],
      warnings: [],
    });
  });

  test("asks once, and takes the flag later", async () => {
    const folder = folderWith("");
    await offer(folder, undefined, { interactive: true });
    await offer(folder, undefined, { interactive: true, select: expect.unreachable });
    await expect(offer(folder, "searxng")).rejects.toThrow("SEARCH_BASE_URL");
    await offer(folder, "searxng", { text: async () => "http://localhost:8888/search" });
    expect(folder.load().settings.search).toEqual({ provider: "searxng", baseUrl: "http://localhost:8888" });
  });

  test("leaves a file that it cannot add to as it was", async () => {
    const folder = folderWith("search:\n", { SEARCH_API_KEY: SEARCH_KEY });
    await expect(offer(folder, "tavily")).rejects.toThrow("provider: tavily");
    expect(yamlIn(folder)).toBe("search:\n");
  });
});
