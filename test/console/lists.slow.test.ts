import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { loadCrew } from "../../dist/cli/crew.js";
import { startConsole } from "../../dist/console/server.js";
import { FEATURES } from "../../dist/features/index.js";
import { ChatMemory } from "../../dist/features/memory/chat-memory.js";
import { openLog } from "../../dist/support/log.js";
import { cli } from "../cli/support.js";
import { ALL_SCOPES } from "../feishu/support.js";
import { browserRefusal, openBrowser } from "../support/browser.js";
import { API_KEY, gate, plan, startCrew, until } from "../support/in-process.js";

const TOKEN = "t".repeat(48);
const LONG = "请先读一下这段很长的背景。".repeat(40);
let crew, server, browser, page, sales, twins;

beforeAll(async () => {
  if (browserRefusal) return;
  const app = { scopes: [...ALL_SCOPES, "im:chat.members:bot_access"] };
  crew = await startCrew({ apps: { lead: app, coder: app }, files: { "crew.yaml": "cards: off" } });
  const group = (name) => crew.feishu.addGroup({ name, members: [crew.ann, ...Object.values(crew.apps)] });
  [sales, ...twins] = ["销售 <b>群</b>", "研发群", "研发群"].map(group);
  const context = {
    features: FEATURES,
    crew: loadCrew(crew.dir, crew.env),
    store: crew.store,
    clock: crew.clock,
  };
  server = await startConsole(
    { ...context, log: openLog("silent", []) },
    { host: "127.0.0.1", port: 0 },
    TOKEN,
  );
  browser = await openBrowser();
  page = await browser.newPage({ locale: "en", reducedMotion: "reduce" });
});
beforeEach((context) => context.skip(browserRefusal !== undefined, browserRefusal));
afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  await crew?.close();
});

const open = (path) => page.goto(`http://127.0.0.1:${server.address.port}/?token=${TOKEN}#/${path}`);
const texts = (selector) => () => page.locator(selector).allInnerTexts();
const pick = (name, label) => page.getByRole("combobox", { name }).selectOption({ label });

test("a run that is stopped with one of three tasks done, or answered without one, is no success", async () => {
  let tasksBegun = 0;
  const [held, reached] = [gate(), gate()];
  crew.script = ({ bot, step }) => {
    if (bot === "lead")
      return step === 0 ? plan(["coder", "甲"], ["coder", "乙", ["1"]], ["coder", "丙", ["2"]]) : "好了";
    return ++tasksBegun === 2 ? (reached.open(), held) : "甲做好了";
  };
  const asking = crew.ask(twins[0], "@队长 群内协作 做三件事");
  await reached;
  crew.feishu.say(twins[0], crew.ann, "@队长 停");
  const { run } = await asking;
  held.open("晚了");
  crew.script = ({ bot, step }) =>
    bot === "coder"
      ? { calls: [{ name: "deliver", arguments: { status: "failed", summary: "不行" } }] }
      : step === 0
        ? plan(["coder", "丁"])
        : "好了";
  await crew.ask(twins[1], "@队长 群内协作 做一件事");

  await open("runs?kind=request");
  await expect.poll(texts(".runs .badge:not(.good)")).toEqual(["Partly done", "Stopped"]);
  await pick("Status", "Stopped");
  await expect.poll(texts(".runs .request a")).toEqual(["群内协作 做三件事"]);
  await page.locator(".runs .request a").click();
  await expect.poll(texts(".head .badge")).toEqual(["Stopped"]);

  const [table, json] = await Promise.all([
    cli(["runs"], crew.env),
    cli(["runs", run.id, "--json"], crew.env),
  ]);
  expect(table.stdout).toMatch(/stopped +1\/3 .* 研发群 \(…\w{6}\) .*做三件事/);
  expect(JSON.parse(json.stdout)).toMatchObject({ status: "cancelled", outcome: "stopped", kind: "request" });
});

test("search finds words that are far into a request and its answer, but no secret", async () => {
  crew.script = () => `${LONG}结论是 Refund 已到账 ${API_KEY}`;
  await crew.ask(sales, `@队长 ${LONG}最后查一下发票 ${API_KEY}`);
  await open("runs");
  for (const [text, count] of [
    ["到账　发票 ＲＥＦＵＮＤ", 1],
    [API_KEY.slice(3), 0],
    ["发票", 1],
    ["发票 三件事", 0],
  ]) {
    await page.getByRole("searchbox").fill(text);
    await expect.poll(texts(".runs .chat-name, .empty h2")).toEqual([count ? sales.name : "Nothing matches"]);
  }
});

test("chats go by their names, and are picked from a list", async () => {
  const labels = twins.map(({ id }) => `研发群 (…${id.slice(-6)})`);
  await open("runs");
  await expect.poll(texts("select.chats option")).toEqual(["All chats", sales.name, ...labels.toSorted()]);
  await pick("Chat", labels[1]);
  await expect.poll(texts(".runs .request a")).toEqual(["群内协作 做一件事"]);

  const memory = {
    key: "发版",
    content: "每周四发版，Ann 负责",
    class: "permanent",
    author: "lead",
    requester: "Ann",
  };
  await new ChatMemory(crew.store, sales.id).save({ ...memory, at: crew.clock.now() });
  await open("memory?text=ＡＮ%20周");
  await expect.poll(texts(".item .chat-name")).toEqual([sales.name]);
  await pick("Chat", labels[0]);
  await expect.poll(texts(".item")).toEqual([]);
});

test("a greeting is listed only on request, and a damaged line hides no other run", async () => {
  const chat = crew.feishu.addGroup({ name: "新群", members: [crew.ann] });
  crew.feishu.join(chat, crew.apps.lead);
  await until("the greeting", async () => (await crew.store.runs({ count: 1, chat: chat.id })).runs[0]);
  const days = join(crew.dir, "data", "days");
  appendFileSync(
    join(
      days,
      readdirSync(days).find((name) => name.endsWith(".jsonl")),
    ),
    '\n{"format":2,"data":{"run":{"id":"a","kind":"request"}}}',
  );
  await open("runs");
  await expect.poll(texts(".runs .request a")).toHaveLength(4);
  await pick("Kind", "Internal");
  await expect.poll(texts(".runs .request a")).toEqual(["👋"]);
});

test("in Chinese, so are a run's log and why a bot is not connected, and an ignored message names its chat", async () => {
  await crew.kill("coder", "SIGTERM");
  const presence = (await crew.store.presences()).find(({ bot }) => bot === "coder");
  await crew.store.announce({
    ...presence,
    link: { state: "failed", detail: { zh: "密钥不对", en: "The secret is wrong" } },
    ignored: [{ at: presence.at, chat: sales.id, messageId: "om_1", reason: "a duplicate" }],
  });
  await open("crew");
  await page.getByText("The secret is wrong").waitFor();
  await page.locator(".ignored td", { hasText: sales.name }).first().waitFor();
  await page.getByRole("button", { name: "中文" }).click();
  await page.getByText("密钥不对").waitFor();

  const { runs } = await crew.store.runs({ count: 1, status: "stopped" });
  await open(`runs/${runs[0].id}`);
  await page.locator(".log summary").click();
  const log = await texts(".log td:last-child")();
  expect(log).toEqual(expect.arrayContaining(["开始", "已完成", "lead 发出了任务"]));
  expect(log.join("\n")).not.toMatch(/started|made for|posted|waits|done/);
});
