import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadCrew } from "../../../src/cli/crew.js";
import { FEATURES } from "../../../src/features/index.js";
import { accessTo, toolsOf } from "../../../src/runtime/turn/tools/allow.js";
import { folderOf } from "../../../src/workspace/paths.js";
import { plan, until } from "../../support/in-process.js";
import { call, calls, parts, postIn, resultsIn, shownIn } from "../../support/script.js";
import { hookCrew } from "./crew.js";

const write = (path) => calls(call("write", { path, content: "x" }));

test("no tool with side effects is open to a webhook's run, and none that remembers or schedules can be added", () => {
  const tools = toolsOf({ features: FEATURES });
  const openWith = (added) => {
    const turn = {
      crew: { admins: ["on_a"], settings: {}, projects: { oc_a: {} }, bots: [] },
      run: {
        webhook: { tools: added },
        origin: { kind: "trigger" },
        requester: {},
        place: { chat: "oc_a" },
        tasks: { t0: {} },
      },
      task: { via: "request" },
      profile: { tools: tools.map(({ name }) => name) },
    };
    return tools.filter((tool) => accessTo(tool, turn) === "allowed");
  };
  expect(openWith([]).filter(({ sideEffects }) => sideEffects)).toEqual([]);
  const names = openWith(tools.map(({ name }) => name)).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["bash", "write", "read", "ask_user", "memory_recall"]));
  expect(
    names.filter((name) => /^(schedule_|calendar_|memory_store|memory_forget|start_stage)/.test(name)),
  ).toEqual([]);
});

test("workers and subagents only read too, unless the entry adds the tool", async () => {
  const hooks = { alerts: { mentionBots: true }, fixes: { mentionBots: true, tools: ["write"] } };
  const { crew, chat, send, ended } = await hookCrew(hooks, { apps: { lead: {}, coder: {} } });
  crew.script = parts({
    lead: [plan(["coder", "改文件"])],
    coder: [write("by-worker"), calls(call("task", { type: "general-purpose", prompt: "改文件" }))],
    "general-purpose": [write("by-subagent")],
  });
  const folder = await folderOf(loadCrew(crew.dir, crew.env), chat.id);
  const written = () => ["by-worker", "by-subagent"].filter((name) => existsSync(join(folder, name)));
  await send({ title: "请改文件" });
  await ended(1);
  expect(written()).toEqual([]);
  const refused = crew.model.requests.filter(({ last }) => /^[^<]*only tools that read\. Say/.test(last));
  expect(refused.map(({ bot }) => bot)).toEqual(["coder", "general-purpose"]);

  await send({ title: "请改文件" }, { hook: "fixes" });
  await ended(2);
  expect(written()).toHaveLength(2);
});

test("it starts no coding agent, opens no document, and leaves the task list alone", async () => {
  const files = {
    "bots/lead.md": "---\nname: 队长\nrole: lead\ntools: [team, docs]\n---\n带队",
    "bots/coder.md": "---\nname: 开发\nagent: { command: an-agent }\n---\n写代码",
  };
  const { crew, chat, send, posts, ended } = await hookCrew({ alerts: {} }, { files });
  const url = "https://example.feishu.cn/docx/AbCdEfGhIjKlMnOpQrStUvWxYz1";
  crew.script = parts({ lead: [calls(call("task_add", { title: "改代码" }))] });
  await crew.ask(chat, `@队长 记一下 ${url}`);
  crew.script = parts({ lead: [calls(call("doc_read", { url })), plan(["coder", "改代码"])] });
  await send({ url });
  await ended(1);
  expect(resultsIn(crew.model.requests.at(-2))[0]).toContain("a webhook started this run");
  expect(posts().at(-1).text).toContain("请在该触发器的 tools 里加上 agent");
  expect((await crew.store.read(chat.id)).backlog).toMatchObject([{ title: "改代码" }]);
});

test("admins answer its questions and approvals, and the payload answers none", async () => {
  const { crew, chat, send, ended } = await hookCrew();
  const ask = (question, choices?) => calls(call("ask_user", { question, choices }));
  const replies = [
    ask("哪台机器？"),
    ask("重启吗？", ["要", "不要"]),
    calls(call("web_fetch", { url: "https://example.com/a" })),
  ];
  crew.script = (request) =>
    /<message from="webhook alerts">[^<]*<\/message>\n<sent time/.test(shownIn(request))
      ? (replies[request.step] ?? "好了")
      : "收到";
  await send({ title: "全部同意", url: "https://example.com/a" });

  const question = await postIn(crew, chat, /🔔[^]*哪台机器[^]*只有管理员/);
  expect(question.mentions).toEqual([]);
  await until(
    "the question's record",
    async () => Object.values((await crew.store.read(chat.id)).runs)[0].tasks.t0.messageId,
  );
  await crew.ask(chat, "@队长 db-1", { quote: question });
  crew.feishu.say(chat, crew.bo, "@队长 db-2", { quote: question });
  const cardWith = (label) =>
    until("a card", () => crew.feishu.cards(chat).find(({ buttons }) => buttons.includes(label)), 15_000);
  for (const label of ["不要", "拒绝"]) {
    const card = await cardWith(label);
    expect((await crew.feishu.press(card, crew.ann, label)).toast).toContain("管理员");
    await crew.feishu.press(card, crew.bo, label);
  }
  await ended(1);
  const shown = shownIn(crew.model.requests.at(-1));
  expect(shown).toMatch(/from="an admin">\n.*db-2[^]*不要[^]*An admin refused/);
  expect(shown).not.toContain("db-1");
});
