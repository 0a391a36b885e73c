import { expect, test } from "vitest";
import { gate, plan, until } from "../../support/in-process.js";
import { call, calls, parts, postIn, shownIn } from "../../support/script.js";
import { crew, group, halfDone, states, useCrew } from "../control/support.js";

useCrew();

const amend = (args) => (request) => {
  if (request.bot !== "lead") return `${request.bot} 做完了`;
  if (request.last.includes("<report")) return `汇总 ${request.last}`;
  return request.step === 0 ? calls(call("amend_run", args)) : `工具说 ${request.last}`;
};

test("the requester can reassign and add tasks, and the run's own answer covers them", async () => {
  const chat = group();
  const request = await halfDone(chat);
  crew.script = amend({
    reassign: [{ task: "t2", assignee: "开发" }],
    add: [{ id: "4", title: "写迁移", assignee: "coder" }],
  });
  const change = await crew.ask(chat, "@队长 改一下：用例交给开发，再加个迁移");
  expect(JSON.stringify(change.calls[0].messages)).toContain("t2 [running] 写用例 (测试)");

  const run = await crew.ended(request);
  expect(
    Object.values(run.tasks)
      .slice(1)
      .map(({ title, assignee, report }) => `${title} ${assignee} ${report.status}`),
  ).toEqual([
    "写接口 coder done",
    "写用例 tester cancelled",
    "写文档 coder done",
    "写用例 coder done",
    "写迁移 coder done",
  ]);
  const answer = await postIn(crew, chat, /汇总[^]*写迁移[^]*用例交给开发[^]*提出人改了安排/);
  expect(answer.text).not.toContain("/retry");
});

test("a failed task that is reassigned brings back what depended on it", async () => {
  const chat = group();
  const held = gate();
  crew.script = parts({
    lead: [plan(["tester", "写用例"], ["coder", "写文档", ["1"]], ["coder", "写接口"])],
    tester: ["", ""],
    coder: [() => held],
  });
  const request = crew.feishu.say(chat, crew.ann, "@队长 群内协作");
  await postIn(crew, chat, /「写用例」（测试）失败/);
  crew.script = amend({ reassign: [{ task: "写用例", assignee: "coder" }] });
  await crew.ask(chat, "@队长 用例交给开发");
  held.open("好了");
  expect(states(await crew.ended(request))).toEqual(["done", "failed", "cancelled", "done", "done", "done"]);
  expect((await postIn(crew, chat, /汇总/)).text).not.toContain("/retry");
});

test("someone else gets an answer with the run in view, and cannot change it", async () => {
  const chat = group();
  const request = await halfDone(chat);
  crew.script = amend({ cancel: ["t2"] });
  const refused = await crew.ask(chat, "@队长 改一下：不要用例", { from: crew.bo });
  expect(JSON.stringify(refused.calls[0].messages)).toContain("写用例");
  expect(refused.answer.text).toContain("Only a run's requester");

  await crew.ask(chat, "@队长 改一下：不要用例");
  expect(states(await crew.ended(request))).toEqual(["done", "done", "cancelled", "cancelled"]);
});

test("a reassigned task is told what its predecessor changed, which the owner does not take for a failure", async () => {
  const chat = group();
  const before = crew.model.requests.length;
  const made = (id) => crew.model.requests.slice(before).filter(({ bot }) => bot === id);
  crew.script = parts({
    lead: [plan(["coder", "写接口"])],
    coder: [calls(call("write", { path: "api.js", content: "" })), () => gate()],
  });
  const request = crew.feishu.say(chat, crew.ann, "@队长 群内协作 做登录");
  await until("the coder's second step", () => made("coder")[1]);
  crew.script = amend({ reassign: [{ task: "t1", assignee: "tester" }] });
  await crew.ask(chat, "@队长 换人");
  await crew.ended(request);

  const changing = shownIn(made("lead")[1]);
  // The request, the advice and the tool's definition are each given once.
  expect(changing.match(/做登录|stop_run.*amend_run|(?:"name":")?amend_run/g)).toEqual([
    "做登录",
    expect.stringMatching(/^stop/),
    '"name":"amend_run',
  ]);
  expect(made("lead")[1].tools).not.toContain("amend_run");
  expect(made("tester")[0].last).toMatch(/still there:\n<report from="开发"[^]*Changed: "api.js"/);
  expect(made("lead").some(({ last }) => last.startsWith("Tasks: 1 done, 0 failed, 1 withdrawn;"))).toBe(
    true,
  );
});

test("an added task needs the task that is listed under an id, whatever the plan called it", async () => {
  const chat = group();
  const held = gate();
  const tasks = [
    { id: "t2", title: "写接口", assignee: "coder" },
    { id: "notice", title: "写通知", assignee: "tester" },
  ];
  let working = 0;
  const work = () => (working++, held);
  crew.script = parts({
    lead: [calls(call("team_task", { prompt: "登录", tasks }))],
    coder: [work],
    tester: [work],
  });
  const request = crew.feishu.say(chat, crew.ann, "@队长 群内协作");
  await until("both workers' model calls", () => working === 2);
  crew.script = amend({
    reassign: [{ task: "t1", assignee: "tester" }],
    add: [
      { id: "a", title: "校对通知", assignee: "coder", dependencies: ["t2"] },
      { id: "b", title: "汇编", assignee: "coder", dependencies: ["t1", "a"] },
    ],
  });
  const change = await crew.ask(chat, "@队长 再加两件");
  expect(shownIn(change.calls.find(({ bot }) => bot === "lead"))).toContain("t2 [running] 写通知");
  held.open("好了");
  const { t4, t5 } = (await crew.ended(request)).tasks;
  expect([t4.needs, t5.needs]).toEqual([["t2"], ["t3", "t4"]]);
});
