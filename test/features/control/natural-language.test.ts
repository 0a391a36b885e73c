import { expect, test } from "vitest";
import { plan, until } from "../../support/in-process.js";
import { call, calls, isOffered, parts, postIn } from "../../support/script.js";
import { crew, leadCalls, never, stateOf, useCrew } from "../approvals/support.js";

useCrew();

async function running(chat, from = crew.ann) {
  crew.script = parts({ lead: [plan(["coder", "写接口"])], coder: [never] });
  const before = crew.model.requests.length;
  const job = crew.feishu.say(chat, from, "@队长 群内协作 做登录");
  await until("the coder", () => crew.model.requests.slice(before).some(({ bot }) => bot === "coder"));
  return job;
}

test.each(["停一下", "取消吧", "算了"])("%s stops the run with no model call", async (text) => {
  const chat = crew.group();
  const job = await running(chat);
  const { calls: made } = await crew.ask(chat, `@队长 ${text}`);
  expect([made, (await crew.ended(job)).tasks.t0.report.status]).toEqual([[], "cancelled"]);
});

test("other words go to the model, which can stop only what its person may", async () => {
  const chat = crew.group();
  const [own, admins] = [await running(chat), await running(chat, crew.bo)];
  crew.script = () => "好，改成红色";
  const other = await crew.ask(chat, "@队长 取消按钮改成红色");
  for (const name of ["stop_run", "amend_run"]) expect(isOffered(other.calls[0], name)).toBe(true);
  // This one turns down the answer above, not the job.
  expect((await crew.ask(chat, "@队长 不用了")).calls).toHaveLength(1);

  crew.script = leadCalls("stop_run", { run: (await crew.live(admins)).id });
  expect((await crew.ask(chat, "@队长 把柏舟那个停掉")).answer.text).toContain("Error");
  expect([await stateOf(own), await stateOf(admins)]).toEqual(["waiting", "waiting"]);

  crew.script = leadCalls("stop_run", {}, "");
  const { run } = await crew.ask(chat, "@队长 登录那个先不做了，方向变了");
  expect((await crew.ended(own)).tasks.t0.report.reason).toEqual({ kind: "stopped", by: "安然" });
  expect([run.tasks.t0.report.status, await stateOf(admins)]).toEqual(["done", "waiting"]);
});

test("an admin's 取消 with no @ leaves someone else's run alone, whichever message it quotes", async () => {
  const chat = crew.group();
  const job = await running(chat);
  for (const quote of [job, await postIn(crew, chat, /写接口/)])
    await crew.ignored(crew.feishu.say(chat, crew.bo, "取消", { quote }));
  expect(await stateOf(job)).toBe("waiting");
  await crew.ask(chat, "@队长 取消", { from: crew.bo });
  await crew.ended(job);
});

test("the model can take up the person's unfinished request, and nobody else's", async () => {
  const chat = crew.group();
  const job = await running(chat);
  await crew.ask(chat, "@队长 停");
  await crew.ended(job);
  crew.script = (request) => {
    if (request.bot === "coder") return "接口写好了";
    if (request.last.includes("<report")) return "登录做完了";
    return request.step === 0 ? calls(call("retry_run")) : request.last;
  };
  const denied = await crew.ask(chat, "@队长 接着做吧", { from: crew.bo });
  expect(denied.answer.text).toContain("no unfinished request");
  expect(isOffered(denied.calls[0], "retry_run")).toBe(false);
  await crew.ask(chat, "@队长 接着做吧");
  await postIn(crew, chat, /登录做完了/);
});
