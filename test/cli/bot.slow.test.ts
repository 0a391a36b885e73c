import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.js";
import { BOTS, cli, credentials, launch, MAIN, servers } from "./support.js";

async function crew(files = {}) {
  const { feishu, settings } = await servers();
  const app = feishu.addApp({ name: "Boss" });
  return { feishu, app, dir: tempDir({ ...BOTS, ".env": settings + credentials("BOSS", app), ...files }) };
}

async function bossIn(dir) {
  return JSON.parse((await cli(["status", "--json"], { CREW_HOME: dir })).stdout).bots[0];
}

test("a bot has one process only, which status sees without pm2, and which SIGINT ends cleanly", async () => {
  const { dir } = await crew();
  const first = launch(MAIN, ["bot", "boss", "--dir", dir]);
  await expect.poll(() => first.output.stdout).toContain("Feishu link: connected");

  const second = await cli(["--dir", dir, "bot", "boss"]);
  expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining("Another process already runs") });
  expect(await bossIn(dir)).toMatchObject({
    process: "running",
    pid: first.child.pid,
    link: { state: "connected" },
  });

  first.child.kill("SIGINT");
  expect(await first.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("shutting down") });
});

test("a killed bot is not shown as connected, and its successor ends cleanly on SIGTERM", async () => {
  const { dir } = await crew();
  for (const [signal, code] of [
    ["SIGKILL", null],
    ["SIGTERM", 0],
  ] as const) {
    const bot = launch(MAIN, ["bot", "boss"], { CREW_HOME: dir });
    await expect.poll(() => bot.output.stdout).toContain("Feishu link: connected");
    bot.child.kill(signal);
    expect((await bot.ended).code).toBe(code);
    expect(await bossIn(dir)).toEqual({
      id: "boss",
      name: "Boss",
      process: "stopped",
      link: { state: "stopped" },
    });
  }
});

test.each([
  ["an unknown bot", ["bot", "bos"], {}, /no bot "bos".*boss, web/],
  ["a bot without credentials", ["bot", "web"], {}, /FEISHU_WEB_APP_ID and FEISHU_WEB_APP_SECRET in .*\.env/],
  ["a mistake in a file", ["bot", "boss"], { "crew.yaml": "langauge: en\n" }, /crew\.yaml.*language/],
  [
    "newer data",
    ["bot", "boss"],
    { "data/format.json": '{"format":999,"data":"feishu-crew"}' },
    /format\.json/,
  ],
  ["start without credentials", ["start"], { ".env": "" }, /No bot has Feishu credentials.*playground/],
  ["a count that is not a number", ["runs", "--limit", "many"], {}, /whole number/],
  ["an empty message", ["playground", "--say", " "], {}, /--say needs a message/],
])("%s exits with 2 and a message", async (_, args, files, message) => {
  const { dir } = await crew(files);
  const { code, stderr } = await cli(args, { CREW_HOME: dir, PM2_HOME: join(dir, "pm2") });
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain("    at ");
  expect(code).toBe(2);
});

test("looking at a crew that has never run makes no data folder and starts no pm2", async () => {
  const dir = tempDir(BOTS);
  const env = { CREW_HOME: dir, PM2_HOME: join(dir, "pm2") };
  const commands = [["status"], ["runs", "--json"], ["runs", "nope"], ["logs"], ["stop"]];
  const [status, runs, run, logs, stop] = await Promise.all(commands.map((args) => cli(args, env)));
  expect(status.stdout).toMatch(/web +Web +subagent \(no credentials\)/);
  expect(JSON.parse(runs.stdout)).toEqual([]);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no run "nope"') });
  expect(logs).toMatchObject({ code: 0, stderr: expect.stringContaining("no logs") });
  expect(stop).toMatchObject({ code: 0, stdout: expect.stringContaining("No bot") });
  expect([existsSync(join(dir, "data")), existsSync(env.PM2_HOME)]).toEqual([false, false]);
});

test("runs shows live and finished runs without control characters, and says when a text was pruned", async () => {
  const report = `\u001b[2J\u009b31m\u0007${"a long report ".repeat(100)}END`;
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const tasks = [{ id: "a", title: "The page", assignee: "web" }];
  const { feishu, settings } = await servers(async ({ system, messages }) => {
    if (system.startsWith("You are Web")) return released.then(() => report);
    return messages.at(-1).role === "tool"
      ? "All done."
      : { calls: [{ name: "team_task", arguments: { prompt: "Go", tasks } }] };
  });
  const [app, ann] = [feishu.addApp({ name: "Boss" }), feishu.addPerson("Ann")];
  const env = { CREW_HOME: tempDir({ ...BOTS, ".env": settings + credentials("BOSS", app) }) };
  launch(MAIN, ["bot", "boss"], env);
  await expect.poll(() => feishu.connections(app)).toBe(1);
  const group = feishu.addGroup({ members: [app, ann] });
  feishu.say(group, ann, "@Boss make \u001b]0;title\u0007a page");
  await feishu.idle();

  expect(await cli(["status"], env)).toEqual({
    code: 0,
    stderr: "",
    stdout: expect.stringMatching(
      `Live runs:\n.*\n.*running.*Ann +…${group.id.slice(-6)} +@Boss make a page`,
    ),
  });
  release();
  const list = async () => JSON.parse((await cli(["runs", "--json"], env)).stdout);
  await expect.poll(list).toMatchObject([{ status: "done", tasks: 1, tasksDone: 1 }]);
  const [{ id }] = await list();

  const [text, json] = await Promise.all([cli(["runs", id], env), cli(["runs", id, "--json"], env)]);
  expect(text.stdout).toMatch(
    /The page \(web as a subagent, done\)[^]*report END[^]*Answer:\n {2}All done.[^]*Log:/,
  );
  expect(text.stdout + json.stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect(JSON.parse(json.stdout).tasks).toMatchObject([{ report }]);

  rmSync(join(env.CREW_HOME, "data", "steps", id), { recursive: true });
  expect((await cli(["runs", id], env)).stdout).toMatch(/was pruned[^]*All done/);
});

test("status in a folder without a crew names the folder, and points to --dir", async () => {
  const dir = tempDir();
  const { stdout } = await cli(["status"], { CREW_HOME: dir });
  expect(stdout).toContain(`No bot in ${dir} has a Feishu app. Give the crew's folder with --dir`);
});
