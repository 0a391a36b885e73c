import { expect, test } from "vitest";
import { DOC_SCOPES } from "../../../src/feishu/docs/calls.js";
import { docLinksIn, isDocUrl } from "../../../src/feishu/docs/links.js";
import { setUp } from "../../feishu/support.js";

const { signal } = new AbortController();
const TOKEN = "B4EPdAYx8oi8HRxgPQQbM15UcBf";
const rows = (count) => Array.from({ length: count }, (_, at) => `| ${at} | 甲 | 乙 |`);
const HEAD = ["| 序号 | 一 | 二 |", "| --- | --- | --- |"];

async function documents({ scopes = DOC_SCOPES, ...options } = {}) {
  const staged = await setUp({ scopes, ...options });
  const { feishu, platform, group } = staged;
  return {
    ...staged,
    read: async (doc, caller = "app") => {
      const drive = feishu.drive(caller, signal);
      const file = await drive.resolve(docLinksIn(doc.url)[0]);
      return file.ok && file.value.type === "docx" ? drive.readDocument(file.value) : file;
    },
    create: async (markdown) => {
      const made = await feishu.docs.create(
        { title: "报告", markdown, shareWith: { chat: group.id } },
        signal,
      );
      return { ...made, doc: platform.docs.all.at(-1) };
    },
  };
}

test("links are found in Chinese text and in Markdown, on any company's host", () => {
  expect(
    docLinksIn(
      `看https://a.feishu.cn/docx/${TOKEN}?from=x和[它](https://docs.corp/wiki/${TOKEN})。/docx/short`,
    ),
  ).toEqual([
    { type: "docx", token: TOKEN },
    { type: "wiki", token: TOKEN },
  ]);
  const hosts = ["a.feishu.cn", "a.sg.larksuite.com", "notfeishu.cn"];
  expect(hosts.map((host) => isDocUrl(new URL(`https://${host}/wiki/${TOKEN}`)))).toEqual([
    true,
    true,
    false,
  ]);
});

test("a document or a wiki page is read, or it is said why not", async () => {
  const { platform, group, read } = await documents();
  const add = (options) => platform.docs.add({ title: "需求", access: [group], ...options });
  const readings = await Promise.all(
    [
      add({ markdown: "[官网](https%3A%2F%2Fa.example%2Fb)" }),
      add({ wiki: true, markdown: "正文" }),
      add({ wiki: true, type: "sheet" }),
      add({ access: [] }),
      add({ wiki: true, access: [] }),
      { url: `/docx/${TOKEN}` },
    ].map((doc) => read(doc)),
  );
  expect(readings.map(({ value, cause }) => value?.type ?? value ?? cause)).toEqual([
    "# 需求\n\n[官网](https://a.example/b)",
    "# 需求\n\n正文",
    "sheet",
    "no-access",
    "no-access",
    "gone",
  ]);
});

test("an empty user token does not fall back to the app's", async () => {
  const { platform, group, read, calls } = await documents();
  const tokens = { current: async () => ({ ok: true, value: "" }), discard() {} };
  expect((await read(platform.docs.add({ access: [group] }), tokens)).cause).toBe("logged-out");
  expect(calls("token")).toBe(0);
});

test("Markdown becomes blocks in its order, with an image as its address", async () => {
  const { create, group } = await documents();
  const paragraphs = [
    "## 结论",
    "- 甲\n    - 乙",
    [...HEAD, "| 1 |  | 空 |"].join("\n"),
    "```\nlet a;\n\n  b();\n```",
    "> 引文",
  ];
  const { value, doc } = await create([...paragraphs, "![图](https://a.example/b.png)"].join("\n\n"));
  expect(doc.paragraphs).toEqual([...paragraphs, "https://a.example/b.png"]);
  expect([value.url, doc.access.has(group)]).toEqual([doc.url, true]);
});

test("a long text is written whole and once, through a rate limit and a lost answer", async () => {
  const { create, platform } = await documents();
  platform.failNext({ route: "doc-create", code: 1770036 });
  platform.failNext({ route: "doc-write", lose: "answer" });
  platform.failNext({ route: "doc-write", code: 99991400 });
  const items = Array.from({ length: 1100 }, (_, at) => `- ${at}`);
  const { value, doc } = await create(
    [...HEAD, ...rows(300), "", "- 总", ...items.map((item) => `  ${item}`)].join("\n"),
  );
  const lines = doc.paragraphs.join("\n").split("\n");
  expect(value.unfinished).toBeUndefined();
  expect(lines.filter((line) => !HEAD.includes(line))).toEqual([...rows(300), "- 总", ...items]);
  expect(lines.filter((line) => line === HEAD[0])).toHaveLength(2);
});

test("a fault makes no second document, and half of one is reported as that", async () => {
  const { create, platform } = await documents();
  platform.failNext({ route: "doc-create", lose: "answer" });
  expect([(await create("正文")).ok, platform.docs.all.length]).toEqual([false, 1]);
  platform.failNext({ route: "doc-write", code: 1770004 });
  expect((await create("正文")).value.unfinished.detail.en).toContain("1770004");
});

test("a missing scope is named, and the link needs none", async () => {
  const { create, app } = await documents({
    scopes: DOC_SCOPES.filter((scope) => !scope.startsWith("drive:")),
  });
  const { value, doc } = await create("正文");
  expect(value.url).toBe(doc.url);
  app.scopes.splice(app.scopes.indexOf("docs:permission.member:create"), 1);
  expect(await create("正文")).toMatchObject({ next: "grant-scope", doc: { paragraphs: [] } });
});
