import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { addSchedule } from "../../src/features/schedules/list.js";
import { ALL_SCOPES } from "../feishu/support.js";
import { setUpCrew, until } from "../support/in-process.js";
import { call, calls, parts, postIn } from "../support/script.js";

const OTHER = /is of another company, and is not in allow\.guests/;
const SCOPES = [...ALL_SCOPES, "im:chat.members:bot_access"];
let crew, stranger, guest;

async function setUp(scopes) {
  const made = await setUpCrew({
    apps: { lead: { scopes, externalSharing: true } },
    files: { "bots/lead.md": "---\nname: 队长\nrole: lead\n---\n" },
  });
  return [made, ...["外人", "客人"].map((name) => made.feishu.addPerson(name, { outsider: true }))];
}

beforeAll(async () => {
  [crew, stranger, guest] = await setUp(SCOPES);
  crew.write("crew.yaml", `allow: {guests: [${guest.unionId}], bots: [可信]}`);
  await crew.start();
});
afterAll(() => crew?.close());

const groupWith = (...others) => crew.feishu.addGroup({ members: [...others, crew.ann, crew.apps.lead] });
const lookUps = () => crew.feishu.calls.filter(({ route }) => ["chat", "tenant"].includes(route));
const logged = (msg) => until(msg, () => crew.logs.find((line) => line.msg === msg));

test("a stranger is ignored, while a guest and a colleague are served, with no look-up", async () => {
  const chat = groupWith(stranger, guest);
  for (const text of ["@队长 跑一下 ls", "@队长 /whoami", "@队长 停"])
    expect(await crew.ignored(crew.feishu.say(chat, stranger, text))).toMatch(OTHER);
  const direct = crew.feishu.directChat(stranger, crew.apps.lead);
  expect(await crew.ignored(crew.feishu.say(direct, stranger, "你好"))).toMatch(OTHER);
  expect(crew.model.requests).toEqual([]);
  expect(lookUps()).toEqual([]);
  for (const from of [guest, crew.ann])
    expect((await crew.ask(chat, "@队长 你好", { from })).answer.text).toBe("好的");
  await expect.poll(lookUps).toHaveLength(1); // For the group's name.
});

test("a missing tenant key neither locks a colleague out nor lets a stranger in", async () => {
  const colleague = crew.feishu.addPerson("同事", { hidesTenant: true });
  const hidden = crew.feishu.addPerson("隐者", { hidesTenant: true, outsider: true });
  const chat = groupWith(colleague, hidden);
  crew.feishu.failNext({ route: "members", code: 232001 });
  expect(await crew.ignored(crew.feishu.say(chat, hidden, "@队长 你好"))).toMatch(
    /does not say which company/,
  );
  expect(await crew.ignored(crew.feishu.say(chat, hidden, "@队长 你好"))).toMatch(OTHER);
  expect((await crew.ask(chat, "@队长 你好", { from: colleague })).answer.text).toBe("好的");
});

test("a stranger's press, answer and file count for nothing", async () => {
  const chat = groupWith(stranger);
  crew.script = parts({ lead: [calls(call("ask_user", { question: "选哪个", choices: ["甲", "乙"] }))] });
  const asking = crew.ask(chat, "@队长 问我");
  const card = await until("the buttons", () =>
    crew.feishu.cards(chat).find(({ buttons }) => buttons.includes("甲")),
  );
  await crew.feishu.press(card, stranger, "甲");
  expect((await logged("press ignored")).reason).toMatch(OTHER);
  const quote = await postIn(crew, chat, /选哪个/);
  expect(await crew.ignored(crew.feishu.say(chat, stranger, "@队长 甲", { quote }))).toMatch(OTHER);
  await crew.feishu.press(card, crew.ann, "乙");
  expect((await asking).calls.at(-1).last).toContain("乙");

  for (const from of [stranger, crew.ann])
    await crew.ignored(crew.feishu.sayFile(chat, from, `${from.name}.txt`, Buffer.from("文")));
  const kind = { name: "files", schema: z.unknown(), empty: () => undefined };
  const { messages } = await crew.store.readDocument(chat.id, kind, "chat");
  expect(messages.map(({ senderIds }) => senderIds)).toEqual([[crew.ann.unionId]]);
});

test("a group that a stranger adds the bot to is not greeted", async () => {
  const [theirs, ours] = [stranger, crew.ann].map((adder) => crew.feishu.addGroup({ members: [adder] }));
  for (const chat of [theirs, ours]) crew.feishu.join(chat, crew.apps.lead);
  expect((await logged("group not greeted")).reason).toMatch(OTHER);
  await postIn(crew, ours, /队长/);
  expect(crew.feishu.transcript(theirs)).toEqual([]);
});

test("another company's bot gives no task, even under a trusted name", async () => {
  const bot = crew.feishu.addBot("可信", undefined, { outsider: true });
  expect(await crew.ignored(crew.feishu.botSays(groupWith(bot), bot, "@队长 跑一下 ls"))).toMatch(OTHER);
});

test("catching up tells them apart by the key that the bot kept from before its restart", async () => {
  const chat = groupWith(stranger, guest);
  crew.script = () => "好的";
  await crew.kill("lead", "SIGTERM");
  const before = lookUps().length;
  const [theirs, ...served] = [stranger, guest, crew.ann].map((from) =>
    crew.feishu.say(chat, from, "@队长 在吗"),
  );
  await crew.feishu.idle();
  await crew.start();
  expect(await crew.ignored(theirs)).toMatch(OTHER);
  const runs = await Promise.all(served.map((message) => crew.ended(message)));
  expect(runs.map(({ requester }) => requester.company)).toEqual(["other", "own"]);
  await expect.poll(lookUps).toHaveLength(before + 1); // For the group's name.
});

test.for([
  ["with the scope for the app's company", [...SCOPES, "tenant:tenant:readonly"], [/好的/]],
  ["without it", SCOPES, [/无法确认定时任务/, /无法确认定时任务/]],
])("schedules of an earlier release, before any event, %s", async ([, scopes, posts], { onTestFinished }) => {
  const [old, outsider] = await setUp(scopes);
  onTestFinished(() => old.close());
  const mixed = old.feishu.addGroup({ members: [outsider, old.ann, old.apps.lead] });
  const internal = old.group();
  const now = old.clock.now();
  for (const [chat, person] of [
    [mixed, outsider],
    [mixed, old.ann],
    [internal, old.bo],
  ]) {
    const maker = {
      unionId: person.unionId,
      openId: old.feishu.openId(old.apps.lead, person),
      name: person.name,
    };
    const place = { chat: chat.id, direct: false };
    const fields = { bot: "lead", text: `替${person.name}汇总`, timezone: "Asia/Shanghai", consent: [] };
    await addSchedule(old.store, { ...fields, maker, place, nextAt: now, createdAt: now }, 20);
  }
  await old.start();
  await Promise.all([postIn(old, internal, /好的/), postIn(old, mixed, /./, posts.length - 1)]);
  expect(old.feishu.transcript(mixed).map(({ text }) => text)).toEqual(
    posts.map((post) => expect.stringMatching(post)),
  );
  expect(JSON.stringify(old.model.requests)).not.toContain("替外人");
});
