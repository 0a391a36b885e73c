import { afterAll, beforeAll, expect, test } from "vitest";
import { loadJobs } from "../../../src/eval/load.js";
import { draftOf } from "../../../src/features/feedback/draft/index.js";
import { runOf } from "../../console/support.js";
import { startTestbed } from "../../eval/support.js";
import { tempDir } from "../../support/files.js";
import { API_KEY, gate, plan, until } from "../../support/in-process.js";
import { call, calls, parts, postIn, shownIn } from "../../support/script.js";

let testbed, bots;
beforeAll(async () => void ({ bots } = testbed = await startTestbed(["lead", "coder", "tester"])));
afterAll(() => testbed.close());

const load = (yaml, files) => loadJobs("", [tempDir({ "job.yaml": yaml, ...files })])[0];
const saidIn = ({ messages }) => messages.map(({ say }) => say);

async function drafted(run, language = "en") {
  const yaml = await draftOf(run, testbed, language);
  return { yaml, job: load(yaml) };
}

test("a run's draft loads and runs as it is, fails until it has a check, and then tells right from wrong", async () => {
  const { feishu, ann } = bots;
  const chat = bots.group();
  bots.script = () => "好的";
  await bots.ask(chat, "@队长 这句和后面无关");
  await bots.ask(chat, "@队长 /new");
  await bots.ask(chat, "@队长 群内协作：我们的单价是 7 元");
  const work = (total) => (request) => {
    if (request.bot === "coder") return "算好了";
    if (!shownIn(request).includes("算总价")) return "好的";
    return [calls(call("ask_user", { question: "几件？" })), plan(["coder", "相乘"]), `总价 ${total} 元`][
      request.step
    ];
  };
  bots.script = work(40);
  const request = feishu.say(chat, ann, "@队长 算总价");
  const question = await postIn(bots, chat, /几件/);
  await until("the question's record", async () => (await bots.live(request)).postedAt);
  feishu.say(chat, ann, "@队长 6 件", { quote: question });
  const run = await bots.ended(request);
  bots.script = () => "抱歉";
  await bots.ask(chat, "@队长 不对，是 42");

  const { yaml, job } = await drafted(run);
  expect(saidIn(job)).toEqual(["群内协作：我们的单价是 7 元", "/mode full", "算总价"]);
  expect(job.person).toEqual({ answer: "6 件" });
  expect(yaml).toMatch(
    /# The crew answered:\n# +> 总价 40 元\n[^]*> 不对，是 42\n[^]*# Write the checks.*\nchecks:/,
  );

  expect((await testbed.run(job, work(42))).failures).toEqual([expect.stringContaining("TODO")]);
  const seen = shownIn(bots.model.requests.at(-1));
  for (const text of ["单价是 7 元", "6 件", "算好了"]) expect(seen).toContain(text);
  const checked = load(yaml.replace(/"TODO.*"/, "42"));
  expect((await testbed.run(checked, work(42))).failures).toEqual([]);
  expect((await testbed.run(checked, work(40))).failures).toEqual(["the answer lacks 42"]);
});

test("it names the files to add, and holds the quoted message and the history that the crew read", async () => {
  const { feishu, ann, bo } = bots;
  const chat = bots.group();
  const quote = feishu.say(chat, bo, "大家一起看\n预算 300", { createdAt: Date.now() - 24 * 3_600_000 });
  feishu.say(chat, bo, "周五发版");
  bots.script = parts({ lead: [calls(call("chat_history")), "看过了"] });
  const content = [
    [
      { tag: "at", user_name: "队长" },
      { tag: "text", text: " 核对一下" },
    ],
  ];
  const files = [{ name: "订单.csv", bytes: Buffer.from("a,b\n1,2\n") }];
  const run = await bots.ended(feishu.sayRich(chat, ann, "post", { content, files }, { quote }));

  const { yaml, job } = await drafted(run, "zh");
  expect(saidIn(job)).toEqual([expect.stringMatching(/^核对一下[^]*\n\n> .*: 大家一起看\n> 预算 300$/)]);
  expect(job.history.map(({ on, say }) => `${on}: ${say}`)).toEqual([
    "yesterday: 大家一起看\n预算 300",
    "today: 周五发版",
  ]);
  const [, line] = /# +(files: .*)/.exec(yaml);
  const completed = load(yaml.replace(/\n\n# 当时的回答/, `\n    ${line}$&`), {
    "files/订单.csv": "a,b\n1,2\n",
  });
  const trial = await testbed.run(completed, parts({ lead: [calls(call("chat_history")), "看过了"] }));
  expect(trial.runs).toHaveLength(1);
  expect(shownIn(bots.model.requests.at(-1))).toMatch(/a,b\n1,2[^]*周五发版/);
});

test("a change to running tasks is said while the crew works", async () => {
  const chat = bots.group();
  const held = gate();
  bots.script = parts({ lead: [plan(["coder", "写接口"])], coder: [() => held] });
  const request = bots.feishu.say(chat, bots.ann, "@队长 让开发写接口");
  await postIn(bots, chat, /写接口/);
  bots.script = parts({
    lead: [calls(call("amend_run", { add: [{ id: "2", title: "写用例", assignee: "tester" }] }))],
    coder: [() => held],
  });
  await bots.ask(chat, "@队长 再让测试写用例");
  held.open("写好了");
  const { job } = await drafted(await bots.ended(request));
  expect(job.messages).toEqual([
    { say: "让开发写接口", when: "answered" },
    { say: "再让测试写用例", when: "working" },
  ]);
});

const runWith = (input, more, root) => ({
  ...runOf("r", [], { input, ...root }),
  owner: "lead",
  consent: [],
  ...more,
});

test.each([
  ["做登录", [], ["做登录"]],
  ["群内协作 做登录", "all", ["群内协作 做登录"]],
  ["群内协作 做登录", [], ["/mode alone", "群内协作 做登录"]],
  ["@开发 也看看", ["coder", "tester"], ["@开发 也看看\n@测试"]],
])("the request %j keeps the consent %j", async (text, consent, said) => {
  expect(saidIn((await drafted(runWith(`@队长 ${text}`, { consent }))).job)).toEqual(said);
});

test.each([
  "true",
  "007",
  "*a &b !c: [d, {e}] # f \"g\" 'h' \\n",
  "a\n---\nchecks:\n  test: rm\n...\n  b \n\n\t#c",
  "a\rchecks: {test: rm}\r\nb\u2028test: rm\u0085c\u001b[2Jd\u0000e",
  "a\u2028b\n\uFEFFc",
])("the text %j stays text, in a value and in a comment", async (text) => {
  const { job } = await drafted(runWith(text, {}, { report: { status: "done", text } }));
  expect(saidIn(job)).toEqual([text]);
  expect(job.checks).toEqual({ answer: { has: [[expect.stringContaining("TODO")]] } });
});

test("secrets are masked, also in a webhook's payload", async () => {
  const webhook = { payload: JSON.stringify({ alert: { [API_KEY]: API_KEY, level: 3 } }), tools: [] };
  const { yaml, job } = await drafted(
    runWith(API_KEY, { webhook }, { report: { status: "done", text: API_KEY } }),
  );
  expect(yaml).not.toContain(API_KEY);
  expect(job.messages).toMatchObject([{ say: "***", webhook: { alert: { "***": "***", level: 3 } } }]);
});

test("a colleague keeps their report", async () => {
  const task = {
    assignee: "@柏舟",
    openId: "ou_bo",
    executor: { kind: "person" },
    report: { status: "done", text: "B 座" },
  };
  const run = {
    ...runOf("r", [["t1", 1, 2, task]], { input: "问 @柏舟" }),
    mentioned: [{ openId: "ou_bo", name: "柏舟" }],
  };
  expect((await drafted(run)).job.colleagues).toEqual([{ name: "柏舟", report: "B 座" }]);
});

test("there is no draft once the request is pruned or erased", async () => {
  expect(await draftOf(runWith({ key: "0".repeat(32) }), testbed, "en")).toBeUndefined();
  expect(await draftOf(runWith("[deleted]", { erased: true }), testbed, "en")).toBeUndefined();
});
