import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withMentions } from "../../src/playground/session.js";
import { BOTS, cli, credentials, isAlive, launch, MAIN, servers } from "../cli/support.js";
import { until } from "../support/crew.js";
import { tempDir } from "../support/files.js";

const speakers = (chat) => chat.split("\n").filter((line) => /^[^\s:]+(?: → .*)?$/.test(line));

test("--say plays a whole collaboration of the default crew, and leaves nothing behind", async () => {
  const [dir, tmp] = [tempDir(), tempDir()];
  const { code, stdout } = await cli(["launch", "--dir", dir, "--say", "群内协作 实现用户登录功能"], {
    TMPDIR: tmp,
  });
  expect(stdout).toContain("Model: a script");
  const heads = speakers(stdout);
  const workers = ["开发", "排错", "测试"];
  expect([heads[0], heads.at(-1)]).toEqual(["你 → @队长", "队长 → @你"]);
  expect(heads.slice(1, -1).toSorted()).toEqual(
    workers.flatMap((name) => [`队长 → @${name}`, `${name} → @队长`]).toSorted(),
  );
  expect(stdout).toContain("3 个任务完成了 3 个");
  expect([code, readdirSync(dir), readdirSync(tmp)]).toEqual([0, [], []]);
});

test("piped lines are all answered, in any crew and in their own language", async () => {
  const { child, ended } = launch(MAIN, ["launch", "--dir", tempDir(BOTS)]);
  child.stdin.end("what is a build?\n\n@web 你好\nwork together: build a page");
  const { code, stdout } = await ended;
  expect(stdout).toContain("Hello, I am Boss.");
  expect(stdout).toContain("你好，我是Web。");
  expect(stdout).toMatch(/Boss → @Web\n[^]*Web → @Boss\n[^]*1 of 1 tasks are done/);
  expect(code).toBe(0);
});

test("cards show their buttons, which /press presses by number or by label", async () => {
  const dir = tempDir({ ...BOTS, "bots/boss.md": "---\nname: Boss\nrole: lead\ntools: [bash]\n---\n" });
  const { child, output, ended } = launch(MAIN, ["playground", "--dir", dir]);
  child.stdin.write("release it\n");
  const [, number] = await until("a card", () => /\[(\d+) Production\]/.exec(output.stdout));
  child.stdin.end(`/press ${number}\n/press refuse\nrelease it\n`);
  const { code, stdout, stderr } = await ended;
  expect(stdout).toMatch(/echo release[^]*Not released: the command was not approved/);
  // Nobody is left to answer the second question.
  expect([code, stderr]).toEqual([1, expect.stringContaining("waits for your answer")]);
});

test("with a key it uses that model, and none of the crew's own Feishu, rights, programs or data", async () => {
  const { feishu, model, settings } = await servers(() => "From the \u001b[31mmodel.");
  const dir = tempDir({
    "bots/boss.md": "---\nname: Boss\ntransport: webhook\nport: 1\n---\nYou lead.\n",
    "bots/aide.md": "---\nname: Aide\nagent: {command: node}\n---\n",
    "crew.yaml": "allow: {users: [on_somebody], chats: [oc_elsewhere]}\n",
    ".env": `${settings}${credentials("BOSS", feishu.addApp({ name: "Boss" }))}FEISHU_BOSS_ENCRYPT_KEY=some-key\n`,
  });
  const { code, stdout } = await cli(["launch", "--dir", dir, "--say", "@aide hi"]);
  expect(stdout).toMatch(/Model: some-model[^]*left out[^]*From the model\./);
  expect([code, model.requests.length, feishu.calls]).toEqual([0, 1, []]);
  expect(readdirSync(dir)).not.toContain("data");
});

test("--say exits with 1 when the request fails", async () => {
  const { settings } = await servers(() => ({ status: 401 }));
  const dir = tempDir({
    "bots/boss.md": BOTS["bots/boss.md"],
    "crew.yaml": "language: en",
    ".env": settings,
  });
  expect(await cli(["playground", "--dir", dir, "--say", "hi"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("API key is not valid"),
  });
});

async function running() {
  const tmp = tempDir();
  const playground = launch(MAIN, ["playground", "--dir", tempDir(BOTS)], { TMPDIR: tmp });
  playground.child.stdin.write("hello\n");
  await expect.poll(() => playground.output.stdout).toContain("Hello, I am Boss.");
  const scratch = readdirSync(tmp).find((name) => name.startsWith("feishu-crew"));
  const pidOf = (bot) =>
    JSON.parse(readFileSync(join(tmp, scratch, "data", "bots", `${bot}.json`), "utf8")).data.pid;
  return { ...playground, tmp, pids: [pidOf("boss"), pidOf("web")] };
}

test("SIGINT leaves no process and no data behind", async () => {
  const { child, ended, tmp, pids } = await running();
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, stderr: "" });
  expect([pids.filter(isAlive), readdirSync(tmp)]).toEqual([[], []]);
});

test("a bot that dies is reported with its last log lines, and the others are ended", async () => {
  const { ended, tmp, pids } = await running();
  process.kill(pids[1], "SIGKILL");
  expect(await ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/"web" has died \(SIGKILL\)[^]*Feishu link: connected/),
  });
  expect([pids.filter(isAlive), readdirSync(tmp)]).toEqual([[], []]);
});

test.each([
  ["hello", "@队长 hello"],
  ["write to me@qa.example", "@队长 write to me@qa.example"],
  ["@qat hello", "@队长 @qat hello"],
  ["@qa 看看", "@QA (EU) 看看"],
  ["＠队长 让 @QA (EU) 看看", "@队长 让 @QA (EU) 看看"],
])("the line %j is posted as %j", (line, posted) => {
  const bots = [
    { id: "lead", name: "队长" },
    { id: "qa", name: "QA (EU)" },
  ];
  expect(withMentions(line, { bots })).toBe(posted);
});

test("the office crew turns the sample into a chart and a report, beside another crew's folder", async () => {
  const dir = tempDir({
    ".env": "FEISHU_CODER_APP_ID=cli_0123456789abcdef\nFEISHU_CODER_APP_SECRET=a-long-secret\n",
  });
  const say = "work together: turn sales.csv into a chart and a report";
  const { code, stdout } = await cli([
    "launch",
    "--dir",
    dir,
    "--crew",
    "office",
    "--language",
    "en",
    "--say",
    say,
  ]);
  expect(stdout).toMatch(/Lead → @Analyst[^]*█+ East: 12960\n[^]*Lead → @Writer/);
  expect(stdout).toMatch(/Sales report\.docx[^]*East sold the most[^]*West \| 7344[^]*2 of 2 tasks are done/);
  expect([code, readdirSync(dir)]).toEqual([0, [".env"]]);
});
