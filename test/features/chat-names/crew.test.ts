import { afterAll, beforeAll, expect, test } from "vitest";
import { chatNames } from "../../../src/runtime/chat-names.js";
import { ALL_SCOPES } from "../../feishu/support.js";
import { API_KEY, startCrew, until } from "../../support/in-process.js";

const DAY_MS = 24 * 3_600_000;
let crew;

beforeAll(async () => {
  const scopes = [...ALL_SCOPES, "im:chat.members:bot_access"];
  const withoutRead = scopes.filter(
    (scope) => !["im:chat", "im:chat:readonly", "im:chat:read"].includes(scope),
  );
  crew = await startCrew({ apps: { lead: { scopes }, coder: { scopes: withoutRead } } });
  crew.script = () => "好的";
});
afterAll(() => crew?.close());

const group = (name, app = crew.apps.lead) => crew.feishu.addGroup({ name, members: [crew.ann, app] });
const nameOf = async ({ id }) => (await chatNames(crew.store)).get(id);
const named = (chat, name) => until(name, async () => (await nameOf(chat)) === name);
const routesSince = (start) => crew.feishu.calls.slice(start).map(({ route }) => route);
const lookUpsSince = (start) => routesSince(start).filter((route) => route === "chat").length;

test("a group's name is fetched once, after the answer, follows a renaming, and goes with the chat's data", async () => {
  const [chat, start] = [group("研发群"), crew.feishu.calls.length];
  await crew.ask(chat, "@队长 你好");
  await named(chat, "研发群");
  expect(routesSince(start).at(-1)).toBe("chat");
  crew.feishu.rename(chat, `新名字\n${API_KEY}`);
  expect(await until("the new name", async () => /^新名字 .*/.exec(await nameOf(chat))?.[0])).not.toContain(
    API_KEY,
  );
  await crew.ask(chat, "@队长 再见");
  expect(lookUpsSince(start)).toBe(1);
  await crew.store.deleteChat(chat.id, []);
  expect(await nameOf(chat)).toBeUndefined();
});

test("a direct chat, and a group that a bot joins, are named with no look-up", async () => {
  const start = crew.feishu.calls.length;
  const direct = crew.feishu.directChat(crew.ann, crew.apps.lead);
  await crew.ask(direct, "你好");
  await named(direct, crew.ann.name);
  const chat = crew.feishu.addGroup({ name: "新群", members: [crew.ann] });
  crew.feishu.join(chat, crew.apps.lead);
  await named(chat, "新群");
  await crew.ask(chat, "@队长 你好");
  expect(lookUpsSince(start)).toBe(0);
});

test("without the scope a group has no name, and Feishu is not asked again that day", async () => {
  const [chat, start] = [group("无名", crew.apps.coder), crew.feishu.calls.length];
  for (const text of ["@开发 一", "@开发 二"])
    expect((await crew.ask(chat, text, { owner: "coder" })).answer.text).toBe("好的");
  expect([await nameOf(chat), lookUpsSince(start)]).toEqual([undefined, 1]);
});

test("a renaming that no event told of is seen by the first request a day later", async () => {
  const chat = group("旧名");
  await crew.ask(chat, "@队长 你好");
  await named(chat, "旧名");
  chat.name = "改过的名字";
  crew.clock.advance(DAY_MS);
  await crew.ask(chat, "@队长 你好");
  await expect.poll(() => nameOf(chat)).toBe("改过的名字");
});
