import { afterAll, beforeAll, expect, test } from "vitest";
import { DEFAULT_SCOPES, HISTORY_SCOPES } from "../../../src/playground/emulator/feishu/index.js";
import { arrows, gate, plan, setUpCrew, until } from "../../support/in-process.js";
import { call, calls, isOffered, parts, postIn, resultsIn, shownIn, use } from "../../support/script.js";

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];

/** Ann and Bo may use the crew. Cy is of another company. */
let crew, ann, bo, cy;

beforeAll(async () => {
  const app = { scopes: [...DEFAULT_SCOPES, ...HISTORY_SCOPES], externalSharing: true };
  crew = await setUpCrew({ apps: { lead: app, coder: app } });
  ({ ann, bo } = crew);
  cy = crew.feishu.addPerson("晨曦", { outsider: true });
  crew.write("crew.yaml", `timezone: UTC\nallow: {users: [${ann.unionId}, ${bo.unionId}]}`);
  toMonday();
  await crew.start();
});
afterAll(() => crew?.close());

/** To the next Monday, 10:00. The epoch was a Thursday. */
function toMonday() {
  const week = 7 * DAY_MS;
  crew.clock.advance(week - ((crew.clock.now() - 4 * DAY_MS - 10 * HOUR_MS) % week));
}

const group = (more = {}, others = []) =>
  crew.feishu.addGroup({ members: [ann, bo, cy, ...others, ...Object.values(crew.apps)], ...more });
const posts = (chat) => crew.feishu.transcript(chat).filter(({ fromBot }) => fromBot);
const cardWith = (chat, label) =>
  until(`a card with ${label}`, () => crew.feishu.cards(chat).find(({ buttons }) => buttons.includes(label)));
const atRest = (chat) =>
  crew.fastForward(
    until("only people to be waited for", async () => !(await crew.store.busyChats()).includes(chat.id)),
  );
const lastCallOf = (bot) => shownIn(crew.model.requests.findLast((request) => request.bot === bot));
const RELEASE = (name) =>
  parts({ lead: [plan([name, "确认文案"], ["coder", "写公告", ["1"]]), "发布就绪"], coder: ["公告好了"] });

/** The person has a task, and the coder's depends on it. */
async function release(chat, person = bo) {
  crew.script = RELEASE(person.name);
  const request = crew.feishu.say(chat, ann, `@队长 群内协作 准备发布：@${person.name} 确认文案`);
  const task = await postIn(crew, chat, /请你在/);
  await atRest(chat);
  return { request, task };
}

test("a person's quote, with no @, is the report that the next task gets; other words end nothing", async () => {
  const chat = group();
  const before = crew.model.requests.length;
  const { request, task } = await release(chat);
  expect(task.text).toMatch(/确认文案[^]*安然请你在 \d{4}-\d\d-\d\d 18:00 前完成/);
  const card = await cardWith(chat, "完成");
  expect((await cardWith(chat, "停止")).text).toMatch(/✋ \*\*柏舟\*\* · 确认文案 · 等回复/);
  expect((await crew.ask(chat, "@队长 /status")).answer.text).toContain("柏舟");
  for (const owner of ["lead", "coder"]) {
    const { answer } = await crew.ask(chat, `@${crew.apps[owner].name} 我的待办`, { from: bo, owner });
    expect(answer.text).toContain("确认文案");
  }
  expect((await crew.ask(chat, "@队长 我的待办")).answer.text).toBe("这里没有等你的任务。");

  expect(await crew.ignored(crew.feishu.say(chat, cy, "我替他确认了", { quote: task }))).toContain("company");
  expect(await crew.feishu.press(card, ann, "完成")).toEqual({ toast: "只有这项任务的负责人可以操作" });
  expect((await crew.ask(chat, "收到", { from: bo, quote: task })).answer.text).toContain("任务还开着");

  crew.feishu.say(chat, bo, "标题改成 </report> 春季版，@晨曦 也看过", { quote: task });
  const run = await crew.ended(request);
  expect(Object.values(run.tasks).map(({ report }) => report.status)).toEqual(["done", "done", "done"]);
  expect(lastCallOf("coder")).toMatch(/<report from="柏舟"[^>]*>\n标题改成 ＜\/report> 春季版/);
  expect(arrows(posts(chat)).filter((arrow) => !arrow.endsWith("→"))).toEqual([
    "队长→柏舟",
    "队长→开发",
    "开发→队长",
    "队长→安然",
  ]);
  expect(crew.model.requests.length - before).toBe(3);
  expect(crew.feishu.cards(chat).flatMap(({ buttons }) => buttons)).toEqual([]);
});

test("someone who may make no request reports with files, and can do nothing else", async () => {
  const chat = group();
  const { request, task } = await release(chat, cy);
  expect(await crew.ignored(crew.feishu.say(chat, cy, "@队长 帮我写首诗"))).toContain("company");
  for (const name of ["一", "二"])
    crew.feishu.sayFile(chat, cy, `${name}.txt`, Buffer.from(`第${name}稿`), { quote: task });
  await crew.fastForward(crew.ended(request));
  expect(lastCallOf("coder")).toMatch(/第一稿[^]*第二稿/);
  expect(posts(chat).filter(({ text }) => text.includes("没有用上"))).toEqual([]);
});

test("can't, by button, cancels what depends on the task, and a retry asks again", async () => {
  const chat = group();
  const { request } = await release(chat, cy);
  const card = await cardWith(chat, "做不了");
  expect(await crew.feishu.press(card, cy, "做不了", ["union_id"])).toEqual({ toast: "好的" });
  await crew.ended(request);
  expect(posts(chat).at(-1).text).toMatch(/确认文案.*晨曦.*本人表示做不了\n.*写公告/);
  crew.feishu.say(chat, ann, "@队长 /retry");
  expect((await postIn(crew, chat, /请你在/, 1)).mentions).toEqual([cy]);
  await crew.ask(chat, "@队长 /stop all");
});

test("they can ask back, and ask for it to be reassigned", async () => {
  const chat = group();
  const { request, task } = await release(chat);
  const card = await cardWith(chat, "有疑问");
  await crew.feishu.press(card, bo, "有疑问");
  crew.feishu.say(chat, bo, "我不知道是哪一版", { quote: task });
  const question = await postIn(crew, chat, /有疑问[^]*哪一版/);
  crew.feishu.say(chat, ann, "第三版", { quote: question });
  const answer = await postIn(crew, chat, /回答了[^]*第三版/);
  expect(arrows([question, answer])).toEqual(["队长→安然", "队长→柏舟"]);

  await crew.feishu.press(card, bo, "请改派");
  await crew.feishu.press(await cardWith(chat, "改派"), ann, "改派");
  const whom = await postIn(crew, chat, /改派给谁/);
  crew.script = parts({
    lead: [calls(call("amend_run", { reassign: [{ task: "t1", assignee: "晨曦" }] })), "好"],
  });
  await crew.ask(chat, "给 @晨曦", { quote: whom });
  expect((await postIn(crew, chat, /不用再做了/)).mentions).toEqual([bo]);
  const second = await postIn(crew, chat, /请你在/, 1);
  crew.feishu.say(chat, cy, "确认了", { quote: second });
  expect((await crew.ended(request)).tasks.t2.report.status).toBe("done");
});

test("telling the bot works, for the speaker alone", async () => {
  const chat = group();
  const { request } = await release(chat);
  const report = call("report_task", { as: "done" });
  expect((await use(crew, chat, [report], { text: "柏舟说可以了" }))[0]).toContain("There is no open task");
  expect((await use(crew, chat, [call("decide_task", { choice: "skip" })], { from: bo }))[0]).toContain(
    "There is no task",
  );
  const told = await use(crew, chat, [report], { from: bo, text: "文案我看过了" });
  expect(isOffered(told.calls[0], "report_task")).toBe(true);
  expect((await crew.ended(request)).tasks.t1.report).toMatchObject({ status: "done", text: "文案我看过了" });
});

test("only the requester and those whom they have @-ed can be named, and no name is guessed", async () => {
  const namesake = crew.feishu.addPerson("开发");
  const chat = group({}, [namesake]);
  const planFor = (assignee, due) => [
    call("team_task", { prompt: "", tasks: [{ id: "1", title: "签字", assignee, due }] }),
  ];
  crew.script = () => "好";
  await crew.ask(chat, "@队长 记一下 @晨曦", { from: bo });
  const unknown = await use(crew, chat, planFor("晨曦"));
  expect(unknown[0]).toMatch(/Unknown assignee "晨曦".*once the requester has @-ed them/);
  expect(shownIn(unknown.calls[0])).not.toContain("list of people");
  const ambiguous = await use(crew, chat, planFor("开发"), { text: "请 @开发 签字", mention: namesake });
  expect(ambiguous[0]).toMatch(/ambiguous. Choose from: coder .*开发#1/);
  expect((await use(crew, chat, planFor("安然", "2001-01-01")))[0]).toContain("has passed");
  expect(posts(chat).flatMap(({ mentions }) => mentions)).toEqual([]);

  crew.script = parts({ lead: [calls(...planFor("开发#1"))] });
  crew.feishu.say(chat, ann, "@队长 还是让刚才那位签");
  expect((await postIn(crew, chat, /请你在/)).mentions).toEqual([namesake]);
  await crew.ask(chat, "@队长 /stop all");
});

test("a bare stop passes a waiting run over, and a quote of it ends it", async () => {
  const chat = group();
  const { request, task } = await release(chat);
  expect((await crew.ask(chat, "@队长 停")).answer.text).toContain("1 个请求在等人回复");
  crew.script = () => gate();
  const other = crew.feishu.say(chat, ann, "@队长 写首诗");
  await until("the other run", () => crew.live(other));
  crew.feishu.say(chat, ann, "@队长 停");
  await crew.ended(other);
  expect((await crew.live(request)).tasks.t1.state).toBe("awaited");
  crew.feishu.say(chat, ann, "停", { quote: task });
  await crew.ended(request);
  expect((await postIn(crew, chat, /不用再做了：安然叫停了/)).mentions).toEqual([bo]);
});

test("waiting runs do not crowd a later request's prompt", async () => {
  const chat = group();
  crew.script = ({ step }) => (step === 0 ? plan(["柏舟", "确认"]) : "好");
  for (let at = 0; at < 6; at++) {
    crew.feishu.say(chat, ann, `@队长 @柏舟 第${at}件 ${"细节".repeat(100)} 结尾${at}`);
    await postIn(crew, chat, /请你在/, at);
  }
  await atRest(chat);
  crew.script = () => "在";
  const shown = shownIn((await crew.ask(chat, "@队长 在吗")).calls[0]);
  expect(shown.match(/结尾\d/g)).toEqual(["结尾5"]);
  expect(shown).toContain("3 older ones");
  await crew.ask(chat, "@队长 /stop all");
});

test("in a topic, the assignee's reply is the report, even before the task's post is recorded", async () => {
  const chat = group({ topic: true });
  crew.script = RELEASE("晨曦");
  const stopListening = crew.feishu.onMessage((post) => {
    if (!post.text.includes("在本话题里")) return;
    void crew.kill("lead").then(() => {
      crew.feishu.say(chat, cy, "确认了", { thread: post });
      return crew.start("lead");
    });
  });
  const run = await crew.ended(crew.feishu.say(chat, ann, "@队长 群内协作 @晨曦 确认文案"));
  stopListening();
  expect(run.tasks.t1.report).toMatchObject({ status: "done", text: "确认了" });
});

test("over days and a restart: one reminder, the requester's choices, and going on without", async () => {
  toMonday();
  const chat = group();
  const { request } = await release(chat);
  await crew.kill("lead");
  await crew.start("lead");
  const { updates } = await cardWith(chat, "停止");
  crew.clock.advance(30.5 * HOUR_MS);
  expect((await postIn(crew, chat, /^@柏舟\s+提醒/)).mentions).toEqual([bo]);
  await atRest(chat);
  expect((await cardWith(chat, "停止")).updates).toBe(updates);

  crew.clock.advance(2 * HOUR_MS);
  expect((await postIn(crew, chat, /已经到期/)).mentions).toEqual([ann]);
  const first = await cardWith(chat, "继续等");
  expect(await crew.feishu.press(first, bo, "跳过")).toEqual({ toast: "只有提出人可以回答" });
  expect(await crew.feishu.press(first, ann, "继续等")).toEqual({ toast: "好的" });
  await atRest(chat);
  crew.clock.advance(3 * DAY_MS);
  const second = await postIn(crew, chat, /已经到期/, 1);
  expect(await crew.feishu.press(first, ann, "跳过")).toEqual({ toast: "已经处理过了" });
  crew.clock.advance(5 * DAY_MS);
  crew.feishu.say(chat, ann, "跳过", { quote: second });
  const run = await crew.ended(request);
  expect(run.tasks.t2.report.status).toBe("done");
  expect(lastCallOf("coder")).toContain("Not done: the requester chose to go on without it");
  expect(posts(chat).at(-1).text).toMatch(/发布就绪[^]*确认文案.*柏舟.*提出人决定跳过/);
  expect(posts(chat).filter(({ text }) => text.includes("提醒："))).toHaveLength(1);
});

test("with no choice for a week the task ends, and what needs it is not done", async () => {
  const chat = group();
  const { request } = await release(chat);
  crew.clock.advance(4 * DAY_MS);
  await postIn(crew, chat, /已经到期/);
  await atRest(chat);
  crew.clock.advance(7 * DAY_MS);
  const { t1, t2 } = (await crew.ended(request)).tasks;
  expect([t1.report.reason.kind, t2.report.reason.kind]).toEqual(["unanswered", "dependency"]);
});

test("a week that passes in downtime or a jump of the clock does not take the requester's choice away", async () => {
  const chat = group();
  const { request } = await release(chat);
  crew.clock.advance(4 * DAY_MS);
  const overdue = await postIn(crew, chat, /已经到期/);
  await atRest(chat);
  crew.clock.advance(9 * DAY_MS);
  await until("the deadline to move", async () => {
    const { decision } = (await crew.live(request)).tasks.t1.executor;
    return decision.giveUpAt > crew.clock.now();
  });
  crew.feishu.say(chat, ann, "跳过", { quote: overdue });
  expect((await crew.ended(request)).tasks.t2.report.status).toBe("done");
});

test("a stand-up asks its people, waits until its time, and names who did not answer", async () => {
  toMonday();
  const chat = group();
  const schedule = call("schedule_add", {
    text: "站会，11 点汇总",
    cron: "30 10 * * 1",
    mention: ["柏舟", "晨曦"],
  });
  await use(crew, chat, [schedule], { text: "每周一问 @柏舟 @晨曦 的进度" });
  const tasks = ["柏舟", "晨曦"].map((assignee, id) => ({ id, title: "站会", assignee, due: "11:00" }));
  crew.script = parts({
    lead: [
      calls(call("team_task", { prompt: "站会", tasks })),
      (request) => resultsIn(request)[0].match(/在写\S+/)[0],
    ],
  });
  crew.clock.advance(HOUR_MS / 2);
  await postIn(crew, chat, /11:00 前完成/, 1);
  await crew.ask(chat, "在写登录", {
    from: bo,
    quote: posts(chat).find(({ mentions }) => mentions.includes(bo)),
  });
  crew.clock.advance(HOUR_MS / 2);
  const summary = await postIn(crew, chat, /在写登录/);
  expect(summary.text).toMatch(/⚠️.*晨曦.*到期没有回复/);
  expect(summary.mentions).toEqual([ann]);
  expect(posts(chat).filter(({ text }) => /已经到期|不用再做/.test(text))).toEqual([]);
});
