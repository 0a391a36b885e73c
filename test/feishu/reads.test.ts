import { describe, expect, test } from "vitest";
import { TENANT_KEY } from "../../src/playground/emulator/feishu/ids.js";
import { DEFAULT_SCOPES } from "../../src/playground/emulator/feishu/index.js";
import { setUp } from "./support.js";

const CONTACT_SCOPE = "contact:user.basic_profile:readonly";
const textsOf = (history) => history.value.map(({ parts }) => parts[0].text);

test("bots are listed by the ids that this app has for them", async () => {
  const { feishu, group, app, peer, account } = await setUp();
  expect(await feishu.botsIn(group.id)).toEqual({ ok: true, value: [account(app), account(peer)] });
});

test("groups come most recently active first, over several pages", async () => {
  const { platform, feishu, app, ann } = await setUp();
  const groups = Array.from({ length: 120 }, () => platform.addGroup({ members: [app, ann] }));
  for (const group of groups) platform.say(group, ann, "hi");
  const newestFirst = groups.map(({ id }) => id).toReversed();
  expect((await feishu.groups(2)).value).toEqual(newestFirst.slice(0, 2));
  expect((await feishu.groups(110)).value).toEqual(newestFirst.slice(0, 110));
});

test("a message's sender is found by union_id, unless it is a bot", async () => {
  const { platform, feishu, group, ann, send } = await setUp();
  expect(await feishu.senderOf(platform.say(group, ann, "hi").id)).toEqual({ ok: true, value: ann.unionId });
  expect(await feishu.senderOf((await send()).value.messageId)).toMatchObject({ next: "give-up" });
});

describe("names", () => {
  test("one listing of the members caches all their names", async () => {
    const { platform, feishu, group, place, ann, account, calls } = await setUp();
    const people = Array.from({ length: 250 }, (_, index) => platform.addPerson(`P${index}`));
    for (const person of people) platform.join(group, person);
    const nameOf = async (person) => (await feishu.personName(place, account(person).openId)).value;
    expect(await Promise.all([nameOf(people[150]), nameOf(people[150])])).toEqual(["P150", "P150"]);
    expect([await nameOf(ann), await nameOf(people[3])]).toEqual(["Ann", "P3"]);
    expect(calls("members")).toBe(2);
  });

  test("past the bound on pages, the contacts are asked", async () => {
    const { platform, feishu, app, ann, account, calls } = await setUp({
      scopes: [...DEFAULT_SCOPES, CONTACT_SCOPE],
    });
    const crowd = Array.from({ length: 1100 }, (_, index) => platform.addPerson(`P${index}`));
    const place = { chat: platform.addGroup({ members: [app, ...crowd, ann] }).id, direct: false };
    expect((await feishu.personName(place, account(ann).openId)).value).toBe("Ann");
    expect([calls("members"), calls("user-names")]).toEqual([10, 1]);
  });

  test("a missing scope is remembered for some minutes", async () => {
    const { platform, feishu, app, place, ann, account, calls, skip } = await setUp({ scopes: [] });
    for (const person of [ann, platform.addPerson("Bo")]) {
      expect(await feishu.personName(place, account(person).openId)).toMatchObject({ next: "grant-scope" });
    }
    expect([calls("members"), calls("user-names")]).toEqual([1, 1]);
    app.scopes.push(CONTACT_SCOPE);
    skip(11 * 60_000);
    expect((await feishu.personName(place, account(ann).openId)).value).toBe("Ann");
  });

  test("someone who is not found is not looked up again at once", async () => {
    const { feishu, place, calls } = await setUp();
    expect(await feishu.personName(place, "ou_nobody")).toMatchObject({ ok: false });
    expect(await feishu.personName(place, "ou_nobody")).toMatchObject({ ok: false });
    expect(calls("members")).toBe(1);
  });

  test("a transient failure is not remembered", async () => {
    const { platform, feishu, place, ann, account } = await setUp();
    platform.failNext({ route: "members", status: 503 });
    expect(await feishu.personName(place, account(ann).openId)).toMatchObject({ next: "retry" });
    expect((await feishu.personName(place, account(ann).openId)).value).toBe("Ann");
  });
});

describe("history", () => {
  const listedTexts = (read) => textsOf({ ...read, value: read.value.messages });

  test("it starts at the millisecond, runs oldest first and leaves out what was recalled", async () => {
    const { platform, feishu, group, place, ann, app, send } = await setUp();
    platform.say(group, ann, "before", { createdAt: 5400 });
    platform.say(group, ann, "first", { createdAt: 5500 });
    platform.recall(platform.say(group, ann, "recalled", { createdAt: 6000 }));
    await send({ text: "last" });
    const history = await feishu.history(place, 5500);
    expect(listedTexts(history)).toEqual(["first", "last"]);
    expect(history.value.messages[1].sender).toEqual({
      kind: "bot",
      openId: app.openId,
      appId: app.id,
      name: "Lead",
      tenant: TENANT_KEY,
    });
  });

  test("a thread is read only back to the time asked for", async () => {
    const { platform, feishu, group, place, ann, calls } = await setUp();
    const root = platform.say(group, ann, "root", { createdAt: 1 });
    for (let at = 2; at <= 200; at++) platform.say(group, ann, `m${at}`, { thread: root, createdAt: at });
    expect(listedTexts(await feishu.history({ ...place, thread: root.thread }, 199))).toEqual([
      "m199",
      "m200",
    ]);
    expect(calls("list-messages")).toBe(1);
  });

  test("a long one keeps its newest 500", async () => {
    const { platform, feishu, group, place, ann } = await setUp();
    for (let at = 1; at <= 600; at++) platform.say(group, ann, `m${at}`, { createdAt: at });
    const history = await feishu.history(place, 0);
    const texts = listedTexts(history);
    expect(history.value.isCut).toBe(true);
    expect([texts.length, texts[0], texts.at(-1)]).toEqual([500, "m101", "m600"]);
  });

  test.each([
    [[], false, ["im:message:readonly"], /im:message:readonly .*im:message\.group_msg/],
    [["im:message:readonly"], false, ["im:message.group_msg"], /scope im:message\.group_msg and/],
    [[], true, ["im:message:readonly"], /scope im:message:readonly and/],
  ])("with %j (direct: %s), each way of reading asks for %j", async (held, direct, scopes, words) => {
    const { platform, feishu, group, ann, app } = await setUp({ scopes: held });
    const chat = direct ? platform.directChat(ann, app) : group;
    const place = { chat: chat.id, direct };
    const { id } = platform.say(chat, ann, "hi");
    for (const read of [feishu.history(place, 0), feishu.latest(place, 5), feishu.message(place, id)]) {
      expect(await read).toMatchObject({
        next: "grant-scope",
        scopes,
        detail: expect.objectContaining({ en: expect.stringMatching(words) }),
      });
    }
  });

  test("the latest messages are counted without the recalled ones", async () => {
    const { platform, feishu, group, place, ann, calls } = await setUp();
    for (let at = 1; at <= 200; at++) platform.say(group, ann, `m${at}`, { createdAt: at });
    platform.recall(platform.transcript().at(-2));
    const latest = await feishu.latest(place, 3);
    expect(textsOf(latest)).toEqual(["m197", "m198", "m200"]);
    expect([latest.value[0].sender.name, calls("list-messages")]).toEqual(["Ann", 1]);
    expect((await feishu.latest(place, 70)).value).toHaveLength(70);
  });
});

describe("one message", () => {
  const outline = ({ message, children }) => [
    message.sender.name,
    message.parts[0].text,
    ...children.map(outline),
  ];

  test("a bundle comes with what it holds, nested", async () => {
    const { platform, feishu, group, place, ann, peer } = await setUp();
    const other = platform.addGroup({ members: [ann, peer] });
    const inner = platform.forward(other, ann, [platform.botSays(other, peer, "deep")]);
    const bundle = platform.forward(group, ann, [platform.say(other, ann, "first"), inner, inner]);
    const nested = ["Ann", "[forwarded messages]", ["Coder", "deep"]];
    expect(outline((await feishu.message(place, bundle.id)).value)).toEqual([
      "Ann",
      "[forwarded messages]",
      ["Ann", "first"],
      nested,
      nested,
    ]);
  });

  test("a recalled or deleted one is undefined", async () => {
    const { platform, feishu, group, place, ann } = await setUp();
    const said = platform.say(group, ann, "oops");
    platform.failNext({ route: "get-message", code: 230110 });
    expect(await feishu.message(place, said.id)).toEqual({ ok: true, value: undefined });
    platform.recall(said);
    expect(await feishu.message(place, said.id)).toEqual({ ok: true, value: undefined });
  });

  test("a card's placeholder is never handed on, and reading the message gives the card", async () => {
    const { platform, feishu, app, group, place, listen, account } = await setUp();
    app.scopes.push("im:message.group_msg.include_bot:read");
    const { messages, reaches } = listen();
    await reaches("connected");
    const ci = platform.addBot("CI");
    platform.join(group, ci);
    const { id } = platform.botSendsCard(group, ci, {
      schema: "2.0",
      header: { title: { tag: "plain_text", content: "Build 7" } },
      body: { elements: [{ tag: "markdown", content: "@Lead see [the log](https://ci.example/7)" }] },
    });
    await platform.idle();
    expect(messages[0].parts).toMatchObject([{ openId: app.openId }, {}, { kind: "inset", text: "[card]" }]);
    const { message } = (await feishu.message(place, id)).value;
    expect(message.parts.at(-1).text).toMatch(/^Build 7\n@\S+ see \[the log\]\(https:\/\/ci.example\/7\)$/);
    expect(message.sender).toEqual({ kind: "bot", appId: ci.id, ...account(ci), tenant: TENANT_KEY });
    expect((await feishu.latest(place, 1)).value).toEqual([message]);
  });
});
