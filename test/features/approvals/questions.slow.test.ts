import { describe, expect, test } from "vitest";
import { plan, until } from "../../support/in-process.js";
import { call, calls, isOffered, parts, postIn, resultsIn } from "../../support/script.js";
import { cardIn, crew, echoResult, leadCalls, shown, stateOf, tell, useCrew } from "./support.js";

useCrew();

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

/** The coder asks Ann, and reports what it hears. */
async function asking(chat, choices) {
  const ask = calls(call("ask_user", { question: "用哪种登录方式？", choices }));
  crew.script = parts({ lead: [plan(["coder", "写接口"])], coder: [ask, ({ last }) => last] });
  const job = crew.feishu.say(chat, crew.ann, "@队长 群内协作 做登录");
  const question = await shown(chat, job, /有个问题/);
  return { job, question };
}

async function coderInputAfter(job) {
  await crew.fastForward(crew.ended(job));
  return crew.model.requests.findLast(({ bot }) => bot === "coder");
}

describe("while a question is open", () => {
  test("talk leaves no trace, a request gets its own answer, and a typed answer reaches the task", async () => {
    const chat = crew.group();
    const { job } = await asking(chat);
    const answering = crew.script;
    crew.script = () => "NO_REPLY";
    const talk = await crew.ask(chat, "中午吃啥 大家一起");
    expect(talk.calls[0].last).toMatch(/用哪种登录方式[^]*中午吃啥[^]*NO_REPLY/);
    expect([talk.posts.filter(({ parent }) => parent === talk.request.id), talk.request.reactions]).toEqual([
      [],
      [],
    ]);

    crew.script = () => "周四";
    const request = await crew.ask(chat, "@队长 今天周几");
    expect(request.answer.text).toMatch(/^周四[^]*「用哪种登录方式？」还在等你回答/);
    expect(JSON.stringify(request.calls)).not.toContain("中午吃啥");

    crew.script = leadCalls("answer_question");
    expect((await crew.ask(chat, "@队长 用短信", { from: crew.bo })).answer.text).toContain(
      "no question for them",
    );
    crew.script = (asked) =>
      asked.bot === "lead" && isOffered(asked, "answer_question")
        ? [calls(call("answer_question")), "NO_REPLY"][asked.step]
        : answering(asked);
    await crew.ask(chat, "就用 JWT 吧");
    expect((await coderInputAfter(job)).last).toMatch(/^<message from="安然">\n就用 JWT 吧\n<\/message>/);
  });

  test.each(["@队长 取消", "取消吧"])("%s picks that choice, and stops nothing", async (text) => {
    const chat = crew.group();
    const { job } = await asking(chat, ["继续", "取消"]);
    crew.feishu.say(chat, crew.ann, text);
    expect((await coderInputAfter(job)).last).toContain("取消");
    expect((await crew.ended(job)).tasks.t0.report.status).toBe("done");
  });

  test("a quoted 不用了 is the answer, and /stop still stops", async () => {
    const chat = crew.group();
    const { job, question } = await asking(chat);
    crew.feishu.say(chat, crew.ann, "不用了", { quote: question });
    expect((await coderInputAfter(job)).last).toBe('<message from="安然">\n不用了\n</message>');

    const other = crew.group();
    const second = await asking(other, ["stop", "go"]);
    crew.feishu.say(other, crew.ann, "@队长 /stop");
    expect((await crew.ended(second.job)).tasks.t0.report.status).toBe("cancelled");
  });

  test("a file or an image is the answer, and the task that asked can read it", async () => {
    const chat = crew.group();
    const { job } = await asking(chat);
    crew.feishu.sayFile(chat, crew.ann, "方式.txt", Buffer.from("SMS4217"));
    expect((await coderInputAfter(job)).last).toContain("SMS4217");

    const other = crew.group();
    const second = await asking(other);
    crew.feishu.sayImage(other, crew.ann, PNG);
    expect((await coderInputAfter(second.job)).images).toEqual([
      `data:image/png;base64,${PNG.toString("base64")}`,
    ]);
  });
});

describe.each([
  ["a group", () => crew.group(), "@队长 "],
  ["a direct chat", () => crew.feishu.directChat(crew.ann, crew.apps.lead), ""],
  ["a topic", () => crew.group({ topic: true }), "@队长 "],
])("a question in %s", (place, newChat, at) => {
  /** The lead asks Ann, and answers with what it hears. Any other message gets `other`. */
  async function asked(other, questions = [{ question: "用哪份数据？" }]) {
    const chat = newChat();
    crew.script = (request) => {
      if (isOffered(request, "answer_question")) return other;
      if (request.step === 0) return calls(...questions.map((each) => call("ask_user", each)));
      return resultsIn(request).join("\n");
    };
    const job = crew.feishu.say(chat, crew.ann, `${at}做报表`);
    await until("the questions", async () => {
      const waits = Object.values((await crew.live(job))?.tasks.t0.waits ?? {});
      return waits.filter(({ shownAt }) => shownAt).length === questions.length;
    });
    const question = crew.feishu.transcript(chat).findLast(({ text }) => text.includes("有个问题"));
    const where = place === "a topic" ? { thread: job } : {};
    const result = async () => {
      await crew.fastForward(crew.ended(job));
      return crew.model.requests
        .at(-1)
        .messages.filter(({ role }) => role === "tool")
        .map(({ content }) => content);
    };
    return { chat, job, where, quoting: where.thread ? where : { quote: question }, result };
  }

  test("takes several files in a row as one answer", async () => {
    const { chat, where, result } = await asked("NO_REPLY");
    const send = (name) =>
      crew.feishu.sayFile(chat, crew.ann, `${name}.txt`, Buffer.from(`${name}4217`), where);
    send("JAN");
    const further = [send("FEB"), send("MAR")];
    for (const next of further)
      expect(await crew.ignored(next)).toMatch(/part of the answer|another request/);
    expect((await result()).at(-1).match(/[A-Z]{3}4217/g)).toEqual(["JAN4217", "FEB4217", "MAR4217"]);

    const logged = crew.logs.length;
    await crew.feishu.redeliver(further[0], crew.apps.lead);
    const again = () =>
      crew.logs.slice(logged).find(({ messageId, bot }) => messageId === further[0].id && bot === "lead");
    await expect.poll(again).toMatchObject({ reason: "its files belong to another request" });
  });

  test("stays open after a voice message, and with the model down says how to answer", async () => {
    const { chat, job, where, quoting } = await asked({ status: 500 });
    await crew.ended(crew.feishu.saySample(chat, crew.ann, "audio", quoting));
    expect((await crew.ask(chat, `${at}用上个月的`, where)).answer.text).toContain("还在等你回答");
    expect(await stateOf(job)).toBe("waiting");
    await crew.ask(chat, `${at}停一下`, where);
    expect((await crew.ended(job)).tasks.t0.report.status).toBe("cancelled");
  });

  test("leaves a choice that two questions share to the model", async () => {
    const choices = ["要", "不要"];
    const { chat, job, where } = await asked("你指哪个？", [
      { question: "要图吗？", choices },
      { question: "要删旧表吗？", choices },
    ]);
    expect((await crew.ask(chat, `${at}要`, where)).answer.text).toMatch(/^你指哪个[^]*要图吗[^]*要删旧表吗/);
    await crew.ask(chat, `${at}/stop`, where);
    await crew.ended(job);
  });
});

test("a sticker among people gets no reply while its sender owes an answer", async () => {
  const chat = crew.group();
  const { job } = await asking(chat);
  await crew.ignored(crew.feishu.saySample(chat, crew.ann, "sticker"));
  expect(await stateOf(job)).toBe("waiting");
});

test("ask_user waits for the requester alone, across a restart, and says how to answer", async () => {
  const chat = crew.group();
  crew.script = parts({
    lead: [plan(["coder", "登录"])],
    coder: [calls(call("ask_user", { question: "用 JWT 还是会话？" })), echoResult],
  });
  const job = crew.feishu.say(chat, crew.ann, "@队长 群内协作 登录");
  const question = await postIn(crew, chat, /有个问题/);
  expect(question).toMatchObject({
    mentions: [crew.ann],
    text: expect.stringMatching(/JWT 还是会话[^]*30 分钟内 @队长 回复/),
  });

  expect(await crew.ignored(crew.feishu.say(chat, crew.bo, "会话吧"))).toMatch(/addresses no bot/);
  const script = crew.script;
  crew.script = () => "另一件事好了";
  expect(await tell(chat, crew.ann, "@队长 另一件事，群内协作")).toMatch(/^另一件事好了/);
  crew.script = script;
  await Promise.all([crew.kill("lead"), crew.kill("coder")]);
  await crew.start();
  expect(await tell(chat, crew.ann, "JWT", { quote: question })).toBeUndefined();
  expect((await crew.ended(job)).tasks.t1.report.text).toMatch(
    /^结果：<message from="安然">\nJWT\n<\/message>/,
  );
});

test("a question's choices are buttons for the requester", async () => {
  const chat = crew.group();
  crew.script = parts({
    lead: [
      calls(call("ask_user", { question: "用哪个库？", choices: ["MySQL", "SQLite"] })),
      ({ last }) => last,
    ],
  });
  const request = crew.feishu.say(chat, crew.ann, "@队长 建表");
  const card = await cardIn(chat);
  expect(await crew.feishu.press(card, crew.bo, "MySQL")).toEqual({ toast: "只有提出人可以回答" });
  await crew.feishu.press(card, crew.ann, "SQLite");
  expect(await crew.feishu.press(card, crew.ann, "MySQL")).toEqual({ toast: "已经处理过了" });
  await crew.ended(request);
  expect(crew.feishu.transcript(chat).at(-1).text).toContain("SQLite");
  expect(card).toMatchObject({ text: "已回答", buttons: [] });
});

test("算了 stops the run, with no model call, when it quotes another message than the question", async () => {
  const chat = crew.group();
  const { job } = await asking(chat);
  const { calls: made } = await crew.ask(chat, "@队长 算了", { quote: job });
  expect(made).toEqual([]);
  expect((await crew.ended(job)).tasks.t0.report.status).toBe("cancelled");
});
