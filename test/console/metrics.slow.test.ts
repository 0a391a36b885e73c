import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { startConsole } from "../../src/console/server.js";
import { FEATURES } from "../../src/features/index.js";
import { openLog } from "../../src/support/log.js";
import { gate, startCrew, until } from "../support/in-process.js";

const TOKEN = "t".repeat(48);
const MODEL = 'a"b\\c';
let crew, server, chat;

beforeAll(async () => {
  crew = await startCrew({
    apps: { lead: {}, coder: {} },
    files: { "crew.yaml": "cards: false" },
    env: { OPENAI_MODEL: `'${MODEL}'` },
  });
  chat = crew.group();
  // A scrape that read the archive would cost more as it grows.
  const store = { ...crew.store, runs: undefined, archived: undefined };
  const context = { features: FEATURES, crew: loadCrew(crew.dir, crew.env), store, clock: crew.clock };
  server = await startConsole(
    { ...context, log: openLog("silent", []) },
    { host: "127.0.0.1", port: 0 },
    TOKEN,
  );
});
afterAll(() => Promise.all([server?.close(), crew?.close()]));

async function scrape(headers = { authorization: `Bearer ${TOKEN}` }) {
  const [response] = await once(
    get(`http://127.0.0.1:${server.address.port}/metrics`, { headers }),
    "response",
  );
  return {
    status: response.statusCode,
    type: response.headers["content-type"],
    text: await textOf(response),
  };
}

async function series() {
  const lines = (await scrape()).text.matchAll(/^feishu_crew_(.+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

test("a scrape needs the token, and may name the host in any way", async () => {
  for (const headers of [{}, { authorization: "Bearer wrong" }])
    expect((await scrape(headers)).status).toBe(401);
  expect(await scrape({ authorization: `Bearer ${TOKEN}`, host: "crew.invalid:7350" })).toMatchObject({
    status: 200,
    type: "text/plain; version=0.0.4; charset=utf-8",
  });
});

test("gauges follow the crew, and counters outlast its restart", async () => {
  expect(await series()).toMatchObject({ 'requests_total{status="done"}': 0, live_runs: 0 });
  const reply = gate();
  crew.script = () => reply;
  const asked = crew.ask(chat, "@队长 机密");
  await until("the model call", () => crew.model.requests.length > 0);
  const mend = crew.feishu.failNext({ route: "send", status: 500, times: Infinity });
  crew.clock.advance(20_000);
  await until("the turn", async () => (await series())['bot_running_turns{bot="lead"}'] === 1);
  reply.open({ text: "好", tokens: 5000 });
  await until("the backlog", async () => (await series()).outbox_posts === 1);
  expect((await series()).live_runs).toBe(1);
  mend();
  await asked;
  await crew.ask(chat, "@队长 /help");
  await crew.kill("lead", "SIGTERM");
  await crew.start("lead");
  crew.script = () => ({ status: 400, body: { error: { message: "no such model" } } });
  await crew.ask(chat, "@队长 机密");
  await crew.fastForward(
    until("the count", async () => (await series()).request_duration_seconds_count === 2),
  );
  await crew.kill("coder");

  const all = await series();
  expect(all).toMatchObject({
    'bot_up{bot="lead"}': 1,
    'bot_connected{bot="lead"}': 1,
    'bot_up{bot="coder"}': 0,
    'bot_connected{bot="coder"}': 0,
    'requests_total{status="done"}': 1,
    'requests_total{status="failed"}': 1,
    'request_duration_seconds_bucket{le="10"}': 1,
    'request_duration_seconds_bucket{le="60"}': 2,
    'open_incidents{kind="model"}': 0,
    budget_spent_tokens: 5000,
    budget_cap_tokens: 100_000_000,
    outbox_posts: 0,
  });
  const tokens = (kind) => all[String.raw`tokens_total{model="a\"b\\c",kind="${kind}"}`];
  expect(tokens("input") + tokens("cached") + tokens("output")).toBe(5000);
  const { text } = await scrape();
  for (const absent of ["机密", chat.id, crew.ann.name, crew.ann.unionId, "tester"])
    expect(text).not.toContain(absent);
});

test("promtool finds no fault in a scrape", async ({ skip }) => {
  const checked = spawnSync("promtool", ["check", "metrics"], {
    input: (await scrape()).text,
    encoding: "utf8",
  });
  skip(checked.error?.code === "ENOENT", "promtool is not on PATH; Debian has it in the package prometheus");
  expect([checked.status, checked.stdout + checked.stderr]).toEqual([0, ""]);
});
