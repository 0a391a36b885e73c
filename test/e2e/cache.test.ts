// Providers bill a request's start at a lower price if an earlier request began with the same bytes.
import { expect, onTestFinished, test } from "vitest";
import { gate, isSummary, plan, startCrew, until } from "../support/in-process.js";
import { promptOf } from "../support/prefix.js";
import { call, calls, isOffered, listedCall, parts, resultsIn, shownIn } from "../support/script.js";

async function crewWith(limits = {}) {
  const crew = await startCrew({
    apps: { lead: {}, coder: {} },
    files: { "crew.yaml": JSON.stringify({ limits }) },
  });
  onTestFinished(() => crew.close());
  return crew;
}

const load = (name) => calls(call("load_tools", { names: [name] }));
const making = (name, args) => (request) => calls(listedCall(request, call(name, args)));
const beginsWith = (request, start) => expect(promptOf(request).slice(0, start.length)).toBe(start);
/** All of a prompt that comes before its last message. */
const historyOf = ({ body }) => promptOf({ body: { ...body, messages: body.messages.slice(0, -1) } });

test("each step only adds to the one before, through loads, cuts, a hand-out and the last step", async () => {
  const crew = await crewWith({ stepsPerTurn: 7 });
  const chat = crew.group();
  const thinking = (reply) => (request) => ({ reasoning: `想 ${request.step}`, ...reply(request) });
  crew.script = parts({
    lead: [
      load("tasks_add"),
      thinking(making("tasks_add", { titles: ["写文档"] })),
      plan(["coder", "写接口"]),
      calls(
        call("memory_store", {
          content: '[Cut: 9 characters left out. To read on, call read_more {"id":"x"}]',
        }),
      ),
      calls(call("memory_recall", { query: "characters" })),
      calls(call("teammates")),
      "小结",
    ],
  });
  const made = (await crew.ask(chat, "@队长 群内协作 做登录")).calls.filter(({ bot }) => bot === "lead");

  expect(made).toHaveLength(7);
  expect(["tasks_add", "read_more"].map((name) => made.findIndex((each) => isOffered(each, name)))).toEqual([
    1, 5,
  ]);
  expect(made.at(-1).last).toContain("This is your last step");
  // A warning of the limit ends one request only, so nothing that is cached comes after it.
  for (const [at, request] of made.slice(1).entries())
    beginsWith(request, promptOf(made[at]).split("\n\n[A limit is near")[0]);
});

test("each turn begins as the one before, whoever asks and whatever is loaded, recalled or under way", async () => {
  const crew = await crewWith();
  const chat = crew.group();
  const firsts = [];
  async function ask(text, lead, from = crew.ann) {
    crew.clock.advance(60_000);
    crew.script = parts({ lead });
    firsts.push((await crew.ask(chat, `@队长 ${text}`, { from })).calls[0]);
  }
  await ask("记住发布窗口", [calls(call("memory_store", { content: "发布窗口是周四" }))]);
  await ask("群内协作 加个任务", [load("task_add"), making("task_add", { title: "写文档" })], crew.bo);
  await ask("发布窗口是哪天", []);
  await ask("这次会失败", [{ status: 401 }]);
  await ask("怎么回事", []);
  const held = gate();
  crew.script = parts({ lead: [plan(["coder", "写接口"])], coder: [() => held] });
  const job = crew.feishu.say(chat, crew.ann, "@队长 群内协作 做登录");
  await until("the worker", () => crew.model.requests.at(-1).bot === "coder");
  await ask("做得怎样了", []);
  held.open("好了");
  await crew.ended(job);
  await ask("谢谢", [], crew.bo);

  expect(firsts[2].last).toContain("<memory");
  expect([isOffered(firsts[4], "retry_run"), isOffered(firsts[5], "stop_run")]).toEqual([true, true]);
  for (const [at, request] of firsts.slice(1).entries()) beginsWith(request, historyOf(firsts[at]));
  // A request with nothing before it in its message is cached too.
  beginsWith(firsts[1], promptOf(firsts[0]).split("\n<sent time=")[0]);
});

test("a summary's request repeats the turn before it, and can run no tool", async () => {
  const crew = await crewWith({ historyTokens: 600 });
  const chat = crew.group();
  crew.script = (request) => {
    if (!isSummary(request)) return "好的";
    return request.last.startsWith("Error") ? "摘要" : calls(call("memory_store", { content: "不该记" }));
  };
  const summaries = () => crew.model.requests.filter(isSummary);
  const talk = async () => {
    const known = summaries().length;
    while (summaries().length === known) {
      await crew.ask(chat, `@队长 ${crew.model.requests.length}${"长".repeat(80)}`);
      await until("the summary", async () => Object.keys((await crew.store.read(chat.id)).runs).length === 0);
    }
    return crew.model.requests.slice(-3);
  };
  // The second time, the talk begins with a summary and a cut line.
  for (const [turn, summary, again] of [await talk(), await talk()]) {
    expect(summary.messages.length).toBeGreaterThan(4);
    beginsWith(turn, historyOf(summary));
    expect(resultsIn(again)).toEqual([expect.stringContaining("You have no tools here")]);
  }
});

test("a tool is listed for a model that cannot give it arguments through call_tool", async () => {
  const crew = await crewWith();
  const add = making("task_add", { title: "写文档" });
  crew.script = parts({ lead: [load("task_add"), making("task_add", {}), add] });
  const { calls: made } = await crew.ask(crew.group(), "@队长 加个任务");
  expect(made.map(({ tools }) => tools.includes("task_add"))).toEqual([false, false, true, true]);
  expect(made.at(-1).last).toContain("写文档");
});

test("a tool stays defined when an overflow drops the step that loaded it", async () => {
  const crew = await crewWith();
  const steps = [
    load("task_add"),
    ...[1, 2, 3, 4, 5].map((n) => calls(call("memory_recall", { query: `${n}` }))),
  ];
  const overflow = {
    status: 400,
    body: { error: { message: "This model's maximum context length is 9 tokens" } },
  };
  const replies = [...steps, overflow, "好了"];
  crew.script = () => replies.shift();
  const last = (await crew.ask(crew.group(), "@队长 加个任务")).calls.at(-1);
  expect(shownIn(last)).not.toContain("Loaded ");
  expect(isOffered(last, "task_add")).toBe(true);
});
