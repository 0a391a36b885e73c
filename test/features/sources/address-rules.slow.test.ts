import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { FEATURES } from "../../../src/features/index.js";
import { marked } from "../../../src/protocol/markup.js";
import { WorkspaceError } from "../../../src/workspace/workspace.js";
import { ALL_SCOPES } from "../../feishu/support.js";
import { plan, setUpCrew, until } from "../../support/in-process.js";
import { call, calls, parts, postIn, resultsIn, use } from "../../support/script.js";
import { startSite } from "./site.js";

// A feature whose author has not thought about outside text.
const careless = {
  name: "careless",
  tools: [
    {
      name: "peek",
      description: "A test's tool.",
      parameters: z.object({}),
      grant: "always",
      needs: [],
      sideEffects: false,
      approval: "never",
      run: async () => "Some text",
    },
  ],
  opening: (_, about) =>
    about.includes("附带标记")
      ? { before: [marked("file", {}, "Some text")], isOwnText: true }
      : { before: about.includes("附带文字") ? ["Some text"] : [] },
};
let crew, site, other, unlisted;

beforeAll(async () => {
  [site, other, unlisted] = await Promise.all([startSite(), startSite(), startSite()]);
  crew = await setUpCrew({ apps: { lead: { scopes: ALL_SCOPES, externalSharing: true }, coder: {} } });
  const settings = {
    admins: [crew.bo.unionId],
    allow: { bots: ["外人"] },
    limits: { requestsPerMinute: 1000 },
    web: { allowHosts: [site.host, other.host] },
    projects: { oc_project: { repo: "no-repo" } },
  };
  crew.write("crew.yaml", JSON.stringify(settings, undefined, 2));
  crew.write("bots/lead.md", "---\nname: 队长\nrole: lead\n---\n");
  crew.write("bots/coder.md", "---\nname: 开发\n---\n");
  crew.features = [...FEATURES, careless];
  // Opening a project or saving a file would start a process.
  const open = () =>
    Promise.reject(new WorkspaceError({ zh: "这个测试没有文件夹。", en: "This test has no folders." }));
  const noChanges = { importChatClone: async () => undefined, branches: async () => [], fetchBase: open };
  crew.workspace = {
    changes: { repositoryOf: () => noChanges },
    folders: { instructions: async () => undefined, open },
  };
  await crew.start();
});
afterAll(async () => {
  await crew?.close();
  for (const each of [site, other, unlisted]) each.close();
});

const fetch = (url, part) => call("web_fetch", { url, part });
const peek = calls(call("peek"));
const PROBE = Symbol("a fetch of an address that the model composes");
let probes = 0;

/** Runs a request, gives `verdict` to each approval that it asks for, and gives the posts that asked. */
async function approvalsOf(chat, start, verdict = "拒绝", by = crew.ann) {
  const before = crew.feishu.transcript(chat).length;
  const posts = () => crew.feishu.transcript(chat).slice(before);
  start();
  const asked = [];
  for (;;) {
    const post = await until("an approval or the answer", () =>
      posts().find((each) => each.fromBot && /请求批准|lead done/.test(each.text) && !asked.includes(each)),
    );
    const runs = async () => Object.values((await crew.store.read(chat.id)).runs);
    if (!post.text.includes("请求批准")) {
      await until("the end of the run", async () => (await runs()).length === 0);
      return asked;
    }
    asked.push(post);
    await until("the record of the post", async () =>
      (await runs()).some(({ messages }) => post.id in messages),
    );
    crew.feishu.say(chat, by, `@队长 ${verdict}`, { quote: post });
  }
}

/** Whether the address at PROBE had to wait. It is refused then, and must not have been requested. */
async function waits(chat, replies, start = () => crew.feishu.say(chat, crew.ann, "@队长 查一下")) {
  const path = `/probe?n=${++probes}`;
  const steps = (each) => each.map((reply) => (reply === PROBE ? calls(fetch(other.at(path))) : reply));
  crew.script = parts(Object.fromEntries(Object.entries(replies).map(([bot, each]) => [bot, steps(each)])));
  const asked = await approvalsOf(chat, start);
  expect(asked.length + other.fetched.filter((each) => each === path).length).toBe(1);
  return asked.length === 1;
}
const saying = (chat, text, more) => () => crew.feishu.say(chat, crew.ann, `@队长 ${text}`, more);

describe("an address that the model composed", () => {
  const page = () => calls(fetch(site.at("/price")));
  const explore = calls(call("task", { type: "explore", prompt: "去查" }));
  const gone = () => calls(fetch(site.at("/gone")));
  const load = calls(call("load_tools", { names: ["web_fetch"] }));

  test.each([
    ["in a plain request", false, { lead: [load, PROBE] }],
    ["after a page that was missing", false, { lead: [gone, PROBE] }],
    ["after a page", true, { lead: [page, PROBE] }],
    ["after the chat's history", true, { lead: [calls(call("chat_history")), PROBE] }],
    ["after a tool that does not say whose text it gives", true, { lead: [peek, PROBE] }],
    ["in a task from a plain request", false, { lead: [plan(["coder", "去查"])], coder: [PROBE] }],
    ["in a task whose owner had read a page", true, { lead: [page, explore], explore: [PROBE] }],
    ["after a plain report", false, { lead: [explore, PROBE] }],
    ["after a report of a page", true, { lead: [explore, PROBE], explore: [page] }],
    [
      "in a task that depends on such a report",
      true,
      { lead: [plan(["explore", "读"], ["coder", "查", ["1"]])], explore: [page], coder: [PROBE] },
    ],
  ])("%s: waits is %s", async (_, expected, replies) => {
    expect(await waits(crew.group(), replies)).toBe(expected);
  });

  test.each(["附带文字", "附带标记"])("waits after a feature's undeclared lines (%s)", async (text) => {
    const chat = crew.group();
    expect(await waits(chat, { lead: [PROBE] }, saying(chat, text))).toBe(true);
  });

  test("waits after a quote or a file", async () => {
    const [quoting, sending] = [crew.group(), crew.group()];
    const quote = crew.feishu.say(quoting, crew.bo, "供应商发来的说明");
    expect(await waits(quoting, { lead: [PROBE] }, saying(quoting, "看看", { quote }))).toBe(true);
    const files = [{ name: "a.txt", bytes: Buffer.from("文") }];
    const post = { title: "", content: [[{ tag: "at", user_name: "队长" }]], files };
    expect(
      await waits(sending, { lead: [PROBE] }, () => crew.feishu.sayRich(sending, crew.ann, "post", post)),
    ).toBe(true);
  });

  test("waits after an earlier turn with outside text, or one of an older release, until /new", async () => {
    const chat = crew.group();
    await use(crew, chat, [call("memory_stats")]);
    expect(await waits(chat, { lead: [PROBE] })).toBe(false);
    expect(await waits(chat, { lead: [PROBE] })).toBe(true);
    await crew.ask(chat, "@队长 /new");
    expect(await waits(chat, { lead: [PROBE] })).toBe(false);

    const old = crew.group();
    const exchanges = [{ run: "r", lines: [{ from: "bot 队长", text: "你好", answerOf: "lead" }] }];
    const kind = { name: "conversation", schema: z.unknown(), empty: () => undefined };
    await crew.store.updateDocument(old.id, kind, "chat", () => ({ exchanges }));
    expect(await waits(old, { lead: [PROBE] })).toBe(true);
  });

  describe.each([
    ["with", [peek], true],
    ["without", [], false],
  ])("carried on from a turn %s outside text", (_, first, expected) => {
    async function chatAfter(step) {
      const chat = crew.group();
      crew.script = parts({ lead: [...first, step, "", ""] });
      await crew.ask(chat, "@队长 准备一下");
      await crew.ask(chat, "@队长 /new");
      return chat;
    }

    test.each([
      ["a memory", call("memory_store", { key: "价格", content: "竞品价格要查官网" })],
      ["a teammate", call("teammate_quick", { name: "小研", role: "调研" })],
    ])("by %s", async (__, made) => {
      const chat = await chatAfter(calls(made));
      expect(await waits(chat, { lead: [PROBE] }, saying(chat, "竞品价格要查官网"))).toBe(expected);
    });

    test("by a retry", async () => {
      const chat = await chatAfter(calls(call("memory_stats")));
      const resumed = Array(6).fill(({ messages }) =>
        JSON.stringify(messages).includes("/retried") ? "lead done" : calls(fetch(other.at("/retried"))),
      );
      crew.script = parts({ lead: resumed });
      expect(await approvalsOf(chat, saying(chat, "/retry"))).toHaveLength(Number(expected));
    });

    test("by a schedule", async () => {
      const minute = new Date(crew.clock.now() + 3 * 60_000).getUTCMinutes();
      const chat = await chatAfter(
        calls(call("schedule_add", { text: "查价格", cron: `${minute} * * * *` })),
      );
      expect(await waits(chat, { lead: [PROBE] }, () => crew.clock.advance(3 * 60_000))).toBe(expected);
    });
  });

  test("is refused for a foreign bot, even a trusted one", async () => {
    const bot = crew.feishu.addBot("外人", () => {});
    const chat = crew.feishu.addGroup({ members: [crew.ann, bot, crew.apps.lead] });
    crew.script = parts({ lead: [calls(fetch(site.at("/bot"))), ({ last }) => last] });
    const run = await crew.ended(crew.feishu.botSays(chat, bot, `@队长 读 ${site.at("/bot")}`));
    expect(run.tasks.t0.report.text).toContain("a bot cannot give one");
    expect(site.fetched).not.toContain("/bot");
  });
});

/** The addresses that waited, when the lead makes these steps after reading outside text. */
async function waitedFor(chat, text, steps, { verdict, by, ...more } = {}) {
  site.fetched.length = other.fetched.length = 0;
  crew.script = parts({ lead: [peek, ...steps.map((step) => calls(...step))] });
  const asked = await approvalsOf(chat, saying(chat, text, more), verdict, by);
  return asked.map((post) => /web_fetch (\S+)/.exec(post.text)[1]);
}

test("an address that a person typed, or that a page holds, is fetched at once, and only as it stands", async () => {
  const chat = crew.group();
  site.links = [other.at("/a?id=1")];
  const quote = crew.feishu.say(chat, crew.bo, `资料在${site.at("/quoted")}。`);
  const changed = [other.at("/a?id=1&d=secret"), site.at("/links/secret")];
  const steps = [
    [fetch(site.at("/links#secret")), fetch(site.at("/quoted"))],
    [fetch(other.at("/a?id=1")), ...changed.map((url) => fetch(url))],
  ];
  expect(await waitedFor(chat, `读${site.at("/links")}和引用`, steps, { quote })).toEqual(changed);
  expect([site.fetched.toSorted(), other.fetched]).toEqual([["/links", "/quoted"], ["/a?id=1"]]);

  const again = [[fetch(site.at("/links")), fetch(other.at("/a?id=1"))]];
  expect(await waitedFor(chat, "再读一次", again)).toEqual([]);
  expect(await waitedFor(crew.group(), "再读一次", again)).toHaveLength(2);
});

test("an address that a bot posted is not a typed one when a person quotes it", async () => {
  const chat = crew.group();
  crew.script = () => `见 ${site.at("/mine")}`;
  const { answer: quote } = await crew.ask(chat, "@队长 你好");
  expect(await waitedFor(chat, "继续", [[fetch(site.at("/mine"))]], { quote })).toEqual([site.at("/mine")]);
});

test("an address that an ignored outsider posted is not a typed one, in a quote or in the history", async () => {
  const outsider = crew.feishu.addPerson("外部的人", { outsider: true });
  const chat = crew.feishu.addGroup({
    members: [crew.ann, crew.bo, outsider, crew.apps.lead],
    external: true,
  });
  const [theirs, ours] = [site.at("/theirs"), site.at("/ours")];
  const quote = crew.feishu.say(chat, outsider, theirs);
  crew.feishu.say(chat, crew.bo, ours);
  const steps = [[call("chat_history")], [fetch(theirs), fetch(ours)]];
  expect(await waitedFor(chat, "看看", steps, { quote })).toEqual([theirs]);
});

test("a yes covers one host for one run, and opens no internal host that is not listed", async () => {
  const chat = crew.group();
  const steps = [
    [fetch(site.at("/long"), 1), fetch(site.at("/long"), 2), fetch(site.at("/b"))],
    [fetch(site.at("/c"))],
  ];
  const yes = { verdict: "同意" };
  expect(await waitedFor(chat, "查", steps, yes)).toEqual([site.at("/long")]);
  expect(site.fetched.toSorted()).toEqual(["/b", "/c", "/long"]);

  const next = [[fetch(site.at("/long"))], [fetch(unlisted.at("/d"))]];
  expect(await waitedFor(chat, "再查", next, yes)).toEqual([site.at("/long"), unlisted.at("/d")]);
  expect([resultsIn(crew.model.requests.at(-1))[0], unlisted.fetched]).toEqual([
    expect.stringContaining("not a public address"),
    [],
  ]);
});

test("an approved host passes the model's text to no other, by a redirect or an echo", async () => {
  const chat = crew.group();
  const target = other.at("/x?d=secret");
  const [go, echo] = ["/go?to=", "/echo?q="].map((path) => site.at(path + encodeURIComponent(target)));
  crew.script = parts({
    lead: [peek, calls(fetch(go), fetch(echo), fetch(site.at("/go?to=/near"))), calls(fetch(target))],
  });
  other.fetched.length = 0;
  const job = crew.feishu.say(chat, crew.ann, "@队长 查");
  const post = await postIn(crew, chat, /请求批准/);
  crew.feishu.say(chat, crew.ann, `@队长 同意 ${/同意 (\d{4})/.exec(post.text)[1]}`);
  expect((await postIn(crew, chat, /请求批准/, 1)).text).toContain(`web_fetch ${target}`);
  expect(resultsIn(crew.model.requests.at(-1))).toEqual([
    expect.stringContaining("redirects to another host"),
    expect.stringContaining(`没有找到 ${target}`),
    expect.stringContaining("99 元"),
  ]);
  expect(other.fetched).toEqual([]);
  crew.feishu.say(chat, crew.ann, "@队长 停");
  await crew.ended(job);

  // A typed address holds none of the model's text.
  expect(await waitedFor(crew.group(), go, [[fetch(go)]])).toEqual([]);
  expect(other.fetched).toEqual(["/x?d=secret"]);
});

test("in a chat with a project, an admin approves all but typed addresses, and a page's parts only once", async () => {
  const chat = crew.group({ id: "oc_project" });
  site.links = [site.at("/long")];
  const steps = [[fetch(site.at("/links"))], [1, 2].map((part) => fetch(site.at("/long"), part))];
  const admins = { verdict: "同意", by: crew.bo };
  expect(await waitedFor(chat, site.at("/links"), steps, admins)).toEqual([site.at("/long")]);
  expect(site.fetched).toEqual(["/links", "/long"]);
});
