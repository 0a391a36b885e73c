import { beforeAll, describe, expect, test } from "vitest";
import { admin, cardIn, crew, group, halfDone, states, useCrew } from "../features/control/support.js";
import { arrows, gate, plan, until } from "../support/in-process.js";
import { parts } from "../support/script.js";

useCrew();

describe("cards", () => {
  test("a request gets a reaction, and its run one card whose button only the entitled can press", async () => {
    const chat = group();
    const before = crew.feishu.calls.length;
    const request = await halfDone(chat);
    const card = await cardIn(chat);
    expect(request.reactions).toEqual([{ by: crew.apps.lead, emoji: "OnIt" }]);
    expect(card.text).toMatch(
      /✅ \*\*开发\*\* · 写接口 · 已完成 · \d+ 秒\n\s+🔎 未用工具\n🔵 \*\*测试\*\* · 写用例 · 进行中[^]*写文档 · 等前序任务[^]*tokens/,
    );

    expect(await crew.feishu.press(card, crew.bo, "停止")).toEqual({ toast: "只有提出人或管理员可以操作" });
    const unknown = await crew.feishu.press(card, crew.ann, "停止", ["union_id", "open_id"]);
    expect(unknown.toast).toContain("直接输入指令");
    expect(await crew.feishu.press(card, crew.ann, "停止", ["union_id"])).toEqual({ toast: "好的" });
    expect(await crew.feishu.press(card, admin, "停止")).toEqual({ toast: "已经处理过了" });
    await crew.ended(request);
    expect(crew.feishu.cards(chat)).toMatchObject([{ tone: "over", buttons: [] }]);
    expect(crew.feishu.calls.length - before).toBeLessThanOrEqual(25);
  });

  test("two people's runs in a topic group each keep their card and answer in their own topic", async () => {
    const chat = group({ topic: true });
    const held = gate();
    crew.script = parts({ lead: [plan(["coder", "写接口"]), "长".repeat(9000)], coder: [() => held] });
    const requests = [crew.ann, crew.bo].map((from) => crew.feishu.say(chat, from, "@队长 群内协作"));
    await until("both cards", () => crew.feishu.cards(chat).length === 2);
    held.open("好了");
    for (const request of requests) {
      await crew.ended(request);
      const inTopic = (all) => all.filter(({ thread, fromBot }) => fromBot && thread === request.thread);
      expect(inTopic(crew.feishu.cards(chat))).toMatchObject([{ tone: "good" }]);
      expect(arrows(inTopic(crew.feishu.transcript(chat))).slice(0, 4)).toEqual([
        "队长→开发",
        "开发→队长",
        `队长→${request.sender.name}`,
        "队长→",
      ]);
    }
  });

  test("a card that Feishu refuses costs nothing else", async () => {
    const chat = group();
    const held = gate();
    const mend = crew.feishu.failNext({
      route: "send",
      code: 230099,
      times: 9,
      when: (body) => body.msg_type === "interactive",
    });
    crew.script = parts({ lead: [plan(["coder", "写接口"])], coder: [() => held] });
    const request = crew.feishu.say(chat, crew.ann, "@队长 群内协作");
    await until("the card's end", async () => (await crew.live(request))?.cards.run?.lost);
    held.open("好了");
    expect(states(await crew.ended(request))).toEqual(["done", "done"]);
    mend();
  });

  test("an answer with seven tables arrives whole, three to a message", async () => {
    crew.script = () => Array.from({ length: 7 }, (_, at) => `| 表${at} |\n|---|\n| 值 |`).join("\n\n");
    const { posts } = await crew.ask(group(), "@队长 列表");
    expect(posts.map(({ text }) => text.match(/表\d/g).length)).toEqual([3, 3, 1]);
  });
});

describe("a slow answer", () => {
  // A model's first reply is held back, since it may start inside reasoning.
  beforeAll(async () => {
    crew.script = () => "好";
    await crew.ask(group(), "@队长 你好");
  });

  /** Pieces of a reply that keep coming until `done` holds. */
  function dripping(done) {
    const pieces = Array.from({ length: 400 }, gate);
    void until(
      "the stream",
      () => (pieces.find((piece) => !piece.gone && (piece.gone = true))?.open("字"), done()),
    ).then(() => {
      for (const piece of pieces) piece.open("");
    });
    return { pieces: ["开头", ...pieces, "结尾"] };
  }

  test("streams into a card, which ends as the one answer", async () => {
    const chat = group();
    crew.script = () => dripping(() => crew.feishu.cards(chat)[0]?.updates > 0);
    const { posts } = await crew.ask(chat, "@队长 写篇长文");
    expect(posts).toEqual([]);
    expect(crew.feishu.cards(chat)).toMatchObject([
      { streaming: false, text: expect.stringMatching(/^开头字+结尾$/) },
    ]);
  });

  test("is posted if its card cannot be finished", async () => {
    const chat = group();
    crew.script = () => dripping(() => crew.feishu.cards(chat).length > 0);
    crew.feishu.failNext({ route: "replace-card", status: 500 });
    expect((await crew.ask(chat, "@队长 写篇长文")).answer.text).toMatch(/^开头字+结尾$/);
    expect(crew.feishu.cards(chat)).toMatchObject([{ streaming: false, text: "回答见下方。" }]);
  });
});
