import { readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { appsOf } from "../../src/cli/pm2/apps.js";
import { startConsole } from "../../src/console/server.js";
import { tokenOf } from "../../src/console/token.js";
import { FEATURES } from "../../src/features/index.js";
import { openCrewStore } from "../../src/store/index.js";
import { systemClock as clock } from "../../src/support/clock.js";
import { openLog } from "../../src/support/log.js";
import { BOTS, cli, credentials, launch, MAIN } from "../cli/support.js";
import { linkIn } from "../support/browser.js";
import { until } from "../support/crew.js";
import { tempDir } from "../support/files.js";
import { runOf } from "./support.js";

const TOKEN = "t".repeat(48);
const APP = { id: "cli_a1b2c3d4e5f6a7b8", secret: "s".repeat(32) };
const ENV = `${credentials("BOSS", APP)}OPENAI_API_KEY=sk-not-a-real-key\nOPENAI_MODEL=m\n`;

async function serving(features = FEATURES) {
  const crew = loadCrew(tempDir({ ...BOTS, ".env": ENV }), {});
  const log = openLog("silent", []);
  const store = await openCrewStore(crew, { log });
  const server = await startConsole(
    { features, crew, store, clock, log },
    { host: "127.0.0.1", port: 0 },
    TOKEN,
  );
  onTestFinished(() => server.close().then(() => store.close()));
  const origin = `http://127.0.0.1:${server.address.port}`;
  const ask = async (path, { method, headers = { authorization: `Bearer ${TOKEN}` } } = {}) => {
    const response = await fetch(origin + path, { method, headers });
    return { status: response.status, body: await response.json() };
  };
  return { store, origin, ask };
}

test("the API needs the token, the console's own Origin, and a Host that no other site can have", async () => {
  const { ask, origin } = await serving();
  for (const headers of [{}, { authorization: "Bearer wrong" }])
    for (const path of ["/api/runs", "/API/crew", "/api/unknown", `/api/runs?token=${TOKEN}`])
      expect((await ask(path, { headers })).status, path).toBe(401);

  const authorization = `Bearer ${TOKEN}`;
  const from = async (site) => (await ask("/api/runs", { headers: { authorization, origin: site } })).status;
  expect(await Promise.all([origin, "http://127.0.0.1:1", "null"].map(from))).toEqual([200, 403, 403]);

  const as = (host) =>
    new Promise((resolve) =>
      get(origin, { headers: { host } }, (answer) => resolve(answer.resume().statusCode)),
    );
  const hosts = ["localhost:9000", "[::1]:1", "other.invalid", "127.0.0.1.invalid"];
  expect(await Promise.all(hosts.map(as))).toEqual([200, 200, 403, 403]);
  expect((await fetch(origin)).headers.get("content-security-policy")).toMatch(
    /^default-src 'none'(?!.*unsafe)/,
  );
});

test("a bad id or query gets a 4xx with a message in the language asked for", async () => {
  const { ask, store } = await serving();
  await store.archive(runOf("done", []));
  const mistakes = [
    ["GET /api/runs?count=0", 400, "count"],
    ["GET /api/runs?status=fine", 400, "timed-out"],
    ["GET /api/runs?text=a&text=b", 400, "text"],
    ["GET /api/runs?page=2", 400, "page"],
    ["GET /api/runs?cursor=nonsense", 400, "first page"],
    ["GET /api/runs/a%2Fb", 400, "not a run's id"],
    ["GET /api/runs/%E0", 400, "decode"],
    ["GET /api/runs/unknown", 404, "no run"],
    ["GET /api/runs/done/tasks/constructor", 404, "no such task"],
    ["POST /api/runs/done/stop", 409, "ended"],
    ["POST /api/runs/done/retry", 409, "nothing to retry"],
    ["DELETE /api/memory?chat=oc_1", 400, "key"],
    ["DELETE /api/schedules?chat=oc_none&key=s1", 404, "oc_none"],
    ["POST /api/playground/kill", 404, "There is no"],
  ];
  for (const [request, status, words] of mistakes) {
    const [method, path] = request.split(" ");
    for (const [language, error] of Object.entries({
      en: expect.stringContaining(words),
      zh: expect.stringMatching(/\p{sc=Han}/u),
    })) {
      const headers = { authorization: `Bearer ${TOKEN}`, "accept-language": language };
      expect(await ask(path, { method, headers }), request).toEqual({ status, body: { error } });
    }
  }
});

test("the page is told which routes the features add, and those of an absent feature do not exist", async () => {
  const { ask } = await serving(FEATURES.filter(({ name }) => name !== "memory"));
  expect((await ask("/api/about")).body.routes).toEqual([
    "stats",
    "teammates",
    "schedules",
    "feedback",
    "votes",
    "eval-draft",
  ]);
  expect([(await ask("/api/memory")).status, (await ask("/api/stats")).status]).toEqual([404, 200]);
});

test("the list pages through every run once, with the live ones first", async () => {
  const { ask, store } = await serving();
  for (const id of ["a", "b", "c"]) await store.archive(runOf(id, []));
  const live = runOf("live", [], { state: "running", report: undefined, endedAt: undefined });
  await store.update("oc_1", (chat) => ({ ...chat, runs: { live } }));
  const ids = ({ body }) => body.runs.map(({ id }) => id);
  const first = await ask("/api/runs?count=2");
  const second = await ask(`/api/runs?count=2&cursor=${encodeURIComponent(first.body.cursor)}`);
  expect([ids(first), ids(second), second.body.cursor]).toEqual([["live", "c", "b"], ["a"], undefined]);
  expect(ids(await ask("/api/runs?status=running"))).toEqual(["live"]);
});

test("a run whose steps were pruned still opens, and a flow's moves are shown without secrets", async () => {
  const { ask, store } = await serving();
  const [gone, kept] = ["0".repeat(32), await store.put("old", { move: "merge", result: APP.secret })];
  const steps = [gone, kept, await store.put("old", { move: "save", result: true })];
  await store.archive(runOf("old", [], { input: { key: gone }, steps }));
  expect((await ask("/api/runs/old")).body.messages[0].text).toContain("pruned");
  expect((await ask("/api/runs/old/tasks/t0")).body).toMatchObject({
    lost: 1,
    entries: [{ kind: "step", name: "merge", text: '"***"' }],
  });
});

test("a schedule's request is not shown as a message, and a foreign bot's report is", async () => {
  const { ask, store } = await serving();
  const foreign = {
    assignee: "@Art",
    executor: { kind: "foreign-bot" },
    report: { status: "done", text: "Drawn" },
  };
  await store.archive({
    ...runOf("due", [["t1", 1, 9, foreign]], { input: "Draw" }),
    origin: { kind: "trigger", feature: "schedules", id: "s1" },
  });
  expect((await ask("/api/runs/due")).body).toMatchObject({
    schedule: "s1",
    tasks: [{ id: "t0" }, { elsewhere: "foreign" }],
    messages: [{ from: "Art", text: "Drawn" }],
  });
});

test("/healthz answers 200 only while the bots are alive and connected", async () => {
  const { ask, store } = await serving();
  const health = async (state, at = Date.now()) => {
    await store.announce({ bot: "boss", pid: 1, startedAt: 0, at, link: { state }, turns: 0, queued: 0 });
    const { status, body } = await ask("/healthz", { headers: {} });
    return `${status} ${body.bots.boss}`;
  };
  expect(await health("connected")).toBe("503 stopped");
  await store.occupy("boss");
  expect(await health("connected")).toBe("200 connected");
  expect(await health("reconnecting")).toBe("503 reconnecting");
  expect(await health("connected", 0)).toBe("503 unresponsive");
});

test("the command prints a link whose token is private and survives a restart, and keeps it out of pm2's log", async () => {
  const dir = tempDir(BOTS);
  const byHand = launch(MAIN, ["console", "--port", "0", "--dir", dir]);
  const link = new URL(await until("the link", () => linkIn(byHand.output.stdout)));
  const [token, file] = [link.searchParams.get("token"), join(dir, "data", "console-token")];
  expect([readFileSync(file, "utf8").trim(), statSync(file).mode & 0o777]).toEqual([token, 0o600]);
  expect(await cli(["console", "--port", link.port, "--dir", dir])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("the port is taken"),
  });
  byHand.child.kill();
  expect(await byHand.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("ssh -N -L") });

  const { output } = launch(MAIN, ["console", "--port", "0", "--dir", dir], { pm_id: "0" });
  const [origin] = await until("the address", () => /http:\S+/.exec(output.stdout));
  const answer = await fetch(`${origin}/api/runs`, { headers: { authorization: `Bearer ${token}` } });
  expect([answer.status, output.stdout.includes(token)]).toEqual([200, false]);

  writeFileSync(file, "");
  expect(() => tokenOf(join(dir, "data"))).toThrow("Delete the file");
});

test("console.enabled adds it to pm2's processes", () => {
  const dir = tempDir({ ...BOTS, ".env": ENV, "crew.yaml": "console: {enabled: true}" });
  expect(appsOf(dir).map(({ args }) => args.slice(0, -2))).toEqual([["bot", "boss"], ["console"]]);
});
