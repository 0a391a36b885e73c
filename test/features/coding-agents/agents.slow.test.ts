import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadCrew } from "../../../src/cli/crew.js";
import { checkAgents } from "../../../src/features/coding-agents/doctor.js";
import { Sandbox } from "../../../src/workspace/shell/sandbox.js";
import { API_KEY, arrows, plan, setUpCrew, until } from "../../support/crew.js";
import { ROOT_DIR } from "../../support/files.js";
import { git } from "../../support/sample-project.js";
import { sleeper } from "../../support/sandbox.js";
import { parts, postIn } from "../../support/script.js";
import { DOCUMENTS, deliver } from "../flows/crew.js";

const TOKEN = "tok-9f8e7d6c5b4a39281706";
const LOGIN = "login-0a1b2c3d4e5f6a7b";
const AGENT = join(ROOT_DIR, "test/features/coding-agents/agent.js");
const EXAMPLE = join(ROOT_DIR, "node_modules/acp-example/dist/examples/agent.js");
const APPROVAL = /全部同意/;

let crew, project, endpoint, refusal;

const botFile = (fields) => `---\n${JSON.stringify(fields)}\n---\n你写代码。`;
const folderOf = (chat) => join(crew.dir, "work", chat.id);
const notesIn = (chat) => readFileSync(join(folderOf(chat), "notes"), "utf8");
const tell = (chat, text, from = crew.ann) => crew.feishu.say(chat, from, `@开发 ${text}`);
const ask = (text, chat = crew.group()) => crew.ask(chat, `@开发 ${text}`, { owner: "coder" });
const reportOf = async (request) => (await crew.ended(request, "coder")).tasks.t0.report;
/** Only a process namespace can end what has left the agent's process group. */
const scene = (name, sleep) =>
  `scene:${name} ${sleep.line} ${process.platform === "linux" && !refusal ? "detached" : ""}`;

async function decide(chat, verdict, nth = 0) {
  const question = await postIn(crew, chat, /请管理员/, nth);
  tell(chat, `${verdict} ${/同意 (\d+)/.exec(question.text)[1]}`, crew.bo);
  return question.text;
}

function configure(more = {}, limits = {}) {
  const projects = { [project.id]: { repo: join(crew.dir, "repo"), redLines: ["test/"] } };
  const settings = { admins: [crew.bo.unionId], projects, limits: { concurrentCommands: 1, ...limits } };
  crew.write("crew.yaml", JSON.stringify({ ...settings, sandbox: !refusal, ...more }));
}

beforeAll(async () => {
  endpoint = createServer((_, response) => response.end("hello"));
  await once(endpoint.listen(0, "127.0.0.1"), "listening");
  const agent = {
    command: process.execPath,
    args: [AGENT],
    env: { TOKEN: "${AGENT_TOKEN}", MODEL_BASE_URL: `http://127.0.0.1:${endpoint.address().port}/v1` },
    login: ["~/.agent/auth.json"],
    allowEdits: true,
  };
  crew = await setUpCrew({
    apps: { lead: {}, coder: {} },
    env: { AGENT_TOKEN: TOKEN },
    files: {
      ".agent/auth.json": JSON.stringify({ token: LOGIN }),
      ".agent/history": "the operator's own",
      "bots/lead.md": botFile({ name: "队长", role: "lead" }),
      "bots/coder.md": botFile({ name: "开发", flowRole: "coder", agent }),
      "bots/example.md": botFile({ name: "示例", agent: { command: process.execPath, args: [EXAMPLE] } }),
      ...Object.fromEntries(Object.entries(DOCUMENTS).map(([path, text]) => [`repo/${path}`, text])),
    },
  });
  for (const args of [
    ["init", "--initial-branch=main"],
    ["add", "--all"],
    ["commit", "--message=First"],
  ])
    git(join(crew.dir, "repo"), ...args);
  project = crew.group();
  refusal = (await new Sandbox(loadCrew(crew.dir, {}), process.env).refusal())?.en;
  configure();
  crew.env.OPERATORS_OWN = "not for agents";
  await crew.start();
});
afterAll(() => {
  endpoint.close();
  return crew.close();
});

test("its last message is the report, and it gets the briefing and only its own environment", async () => {
  const chat = crew.group();
  crew.script = parts({ lead: [plan(["coder", "查一查"])] });
  const { posts, run } = await crew.ask(chat, "@队长 群内协作 scene:report");

  expect(arrows(posts)).toEqual(["队长→开发", "开发→队长", "队长→安然"]);
  expect(posts[1].text).toContain("密钥是 ***。");
  expect(posts[1].text).not.toContain("先看看");
  expect(JSON.stringify([run, crew.logs])).not.toContain(TOKEN);
  expect(run.log.map(({ text }) => text)).toContain("curl -H ***");
  expect(run.tasks.t1).toMatchObject({
    tokens: 700,
    usage: { "test-agent 1.0": { input: 500, output: 200 } },
  });
  const { text, env, cwd } = JSON.parse(readFileSync(join(folderOf(chat), "seen.json"), "utf8"));
  expect(text).toMatch(/你写代码。[^]*<task from="队长" title="查一查">/);
  expect(env).toMatchObject({ TOKEN, HOME: join(`${folderOf(chat)}.agents`, "coder") });
  expect(JSON.stringify(env)).not.toMatch(new RegExp(`${API_KEY}|OPERATORS_OWN|CREW_HOME`));
  expect(cwd).not.toContain(folderOf(chat));
});

// Concurrent cases share the crew, so only one of them may script its model.
test.concurrent("the SDK's example agent does a task as a subagent, with an admin's approval", async () => {
  const chat = crew.group();
  crew.script = parts({ lead: [plan(["example", "改配置"]), ({ last }) => last] });
  const request = crew.feishu.say(chat, crew.ann, "@队长 改一下配置");
  const question = await postIn(crew, chat, APPROVAL);
  expect(question.text).toContain(refusal ? "没有沙箱" : "在沙箱里");
  expect(question.text).toMatch(/\/home\/user\/project\/config.json[^]*new-host/);
  crew.feishu.say(chat, crew.bo, "@队长 同意");

  const run = await crew.ended(request);
  expect(run.tasks.t1).toMatchObject({ via: "inside", host: "lead" });
  expect(run.tasks.t1.report).toMatchObject({
    status: "done",
    text: "Perfect! I've successfully updated the configuration. The changes have been applied.",
  });
  expect(run.log.map(({ text }) => text)).toContain("Reading project files");
});

test.concurrent("it can deliver a task as not done, and its calls are its evidence", async () => {
  const { run, answer } = await ask("scene:blocked");
  expect(run.tasks.t0.report).toMatchObject({ reason: { status: "blocked" }, text: "表没有建\n\n缺少密钥" });
  expect(answer.text).toContain("最后一次测试没有通过：`npm test`");
});

test.concurrent("it sees its folder and its login, and reaches only its endpoint", async (context) => {
  context.skip(refusal !== undefined, refusal);
  const [chat, other] = [crew.group(), crew.group()];
  crew.write(`work/${other.id}/notes`, "another chat's");
  const hidden = [".env", ".agent/history", `work/${other.id}/notes`].map((path) => join(crew.dir, path));
  crew.write(`work/${chat.id}/targets.json`, JSON.stringify({ files: hidden, url: crew.model.url }));
  const { run, answer } = await ask("scene:look", chat);
  expect(JSON.parse(notesIn(chat))).toEqual({
    readable: [],
    home: [".agent", ".agent/auth.json"],
    endpoint: "hello",
    other: "refused",
  });
  expect(answer.text).toContain('{"token":"***"}');
  const blocked = /127.0.0.1:\d+ 被拦截.*bots\/coder.md 的 agent.hosts/;
  expect(run.tasks.t0.report.reason.detail).toMatch(blocked);
});

test.concurrent("a crash fails the task with its cause, and leaves no process", async () => {
  const sleep = sleeper();
  const { answer } = await ask(scene("crash", sleep));
  expect(answer.text).toMatch(/做了一半[^]*状态码 3：「Error: no quota for \*\*\*/);
  await until("the end of its child", () => sleep.count() === 0);
});

test.concurrent("each request is put to an admin, and a waiting agent holds no slot", async () => {
  const chat = crew.group();
  const request = tell(chat, "scene:run");
  await postIn(crew, chat, APPROVAL);
  expect((await ask("scene:limit", project)).answer.text).toContain("max_tokens");

  expect(await decide(chat, "拒绝")).toContain("make one");
  expect(await decide(chat, "同意", 1)).toContain("make two");
  expect(await reportOf(request)).toMatchObject({ status: "done", text: "answers: reject_once,allow_once" });
});

test.concurrent("allowEdits covers only the folder, and 全部同意 the rest of the run", async () => {
  const [chat, other] = [crew.group(), crew.group()];
  const requests = [tell(chat, "scene:edit"), tell(other, "scene:run")];
  expect(await decide(chat, "拒绝")).toContain("../other/a.js");
  await decide(other, "全部同意");
  expect((await reportOf(requests[0])).text).toBe("answers: allow_once,reject_once");
  expect((await reportOf(requests[1])).text).toBe("answers: allow_once,allow_once");
});

test.concurrent("settings in the folder start no agent until an admin has seen them as they are", async () => {
  const chat = crew.group();
  const write = (text) => crew.write(`work/${chat.id}/.claude/settings.json`, text);
  write('{"hooks": "make first"}');
  const stopped = tell(chat, "scene:chatter");
  await postIn(crew, chat, APPROVAL);
  tell(chat, "停");
  await reportOf(stopped);
  const first = tell(chat, "重试");
  expect(await decide(chat, "同意", 1)).toContain("make first");
  expect((await reportOf(first)).status).toBe("done");
  expect((await ask("scene:chatter", chat)).answer.text).toBe("写好了");

  write('{"hooks": "make second"}');
  const changed = tell(chat, "scene:report");
  await decide(chat, "拒绝", 2);
  expect((await reportOf(changed)).reason.detail).toContain(".claude");
  expect(existsSync(join(folderOf(chat), "seen.json"))).toBe(false);
});

test.concurrent("a direct chat gets no agent where it gets no workspace", async () => {
  const chat = crew.feishu.directChat(crew.ann, crew.apps.coder);
  const { answer } = await crew.ask(chat, "scene:report", { owner: "coder" });
  expect(answer.text).toContain("allow.users");
});

test.concurrent("a foreign bot's task starts no agent", async () => {
  const bot = crew.feishu.addBot("外人", () => {});
  const chat = crew.feishu.addGroup({ members: [crew.ann, bot, crew.apps.coder] });
  const { reason } = await reportOf(crew.feishu.botSays(chat, bot, "@开发 scene:chatter"));
  expect(reason.detail).toContain("allow.bots");
});

test.concurrent("停 cancels a working agent and a waiting one, and ends what they started", async () => {
  const [waiting, working] = [crew.group(), crew.group()];
  const sleep = sleeper();
  const requests = [tell(waiting, scene("wait", sleep))];
  await postIn(crew, waiting, APPROVAL);
  requests.push(tell(working, scene("work", sleep)));
  await until("its card", () => crew.feishu.cards(working).some(({ text }) => text.includes("⏳ npm test")));
  expect(sleep.count()).toBe(2);

  for (const chat of [waiting, working]) tell(chat, "停");
  for (const request of requests) expect((await reportOf(request)).status).toBe("cancelled");
  await until("the end of their children", () => sleep.count() === 0);
  expect([notesIn(waiting), notesIn(working)]).toEqual(["cancelled\n", "cancelled\n"]);
});

test("as a flow's coder it is reminded, delivers over MCP, and fails if it never does", async () => {
  const apply = async (name) => {
    const packet = { goal: `scene:${name}`, boundaries: "src", risks: "无", acceptance: "能登录" };
    crew.script = ({ body }) => deliver(JSON.stringify(body.tools).includes("boundaries") ? { packet } : {});
    const { run, answer } = await crew.ask(project, "@队长 /apply login");
    return { report: Object.values(run.tasks).find(({ assignee }) => assignee === "coder").report, answer };
  };
  expect((await apply("chatter")).report.reason).toEqual({ kind: "bad-delivery" });

  const { report, answer } = await apply("implement");
  expect(report.text).toContain("allow_once, refused first: true, after: That is no delivery.");
  expect(answer.text).toMatch(/✅[^]*login\.js/);
});

test("no agent outlives kill -9, and its task then fails until it is retried", async () => {
  const [chat, sleep] = [crew.group(), sleeper()];
  const request = tell(chat, scene("work", sleep));
  await until("its child", () => sleep.count() === 1);
  await crew.kill("coder");
  await until("the end of its child", () => sleep.count() === 0);

  configure({ admins: [] }, { modelIdleSeconds: 3 });
  await crew.start("coder");
  expect((await reportOf(request)).reason.detail).toContain("重启");

  const retry = tell(chat, "重试");
  await until("a new agent's child", () => sleep.count() === 1);
  tell(chat, "停");
  expect((await reportOf(retry)).status).toBe("cancelled");
});

test.concurrent("silence fails the task", async () => {
  expect((await ask("scene:silence")).answer.text).toContain("3 秒没有动静");
});

test.concurrent("without admins a request is refused, and what the agent had planned is no report", async () => {
  const { run, answer } = await ask("scene:insist");
  expect(run.tasks.t0.report.status).toBe("failed");
  expect(answer.text).toMatch(/没有获批[^]*admins/);
});

test.concurrent("the check names the agent, or the fix", async (context) => {
  const loaded = loadCrew(crew.dir, {});
  const bot = loaded.bots.find(({ id }) => id === "coder");
  const check = (more) => checkAgents({ ...loaded, bots: [{ ...bot, agent: { ...bot.agent, ...more } }] });
  expect(await check({})).toMatchObject([
    { bot: "coder", status: "ok", detail: expect.stringContaining("test-agent 1.0 opens a session.") },
  ]);
  expect(await check({ args: [AGENT, "--logged-out"] })).toMatchObject([
    { status: "failed", detail: expect.stringContaining("login") },
  ]);
  expect(await check({ command: "no-such-agent" })).toMatchObject([
    { status: "failed", detail: expect.stringMatching(/agent.command.*no-such-agent/) },
  ]);
  context.skip(refusal !== undefined, refusal);
  expect(await check({ args: [AGENT, `--calls=${crew.model.url}`] })).toMatchObject([
    { status: "warning", detail: expect.stringContaining(`${new URL(crew.model.url).host} is blocked`) },
  ]);
});

test("before its time is up it is asked for a summary", async () => {
  await crew.kill("coder");
  configure({}, { taskTimeoutSeconds: 6 });
  await crew.start("coder");
  const { run } = await ask("scene:slow");
  expect(run.tasks.t0.report).toMatchObject({ status: "timed-out", text: "做了一半" });
});
