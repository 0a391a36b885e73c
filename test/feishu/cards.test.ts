import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { cardMarkdown } from "../../src/feishu/cards/markdown.js";
import { TENANT_KEY } from "../../src/playground/emulator/feishu/ids.js";
import { splitMarkdown } from "../../src/protocol/markdown/split.js";
import { ALL_SCOPES, setUp } from "./support.js";

const STOP = { label: "Stop", kind: "danger", action: { do: "stop", run: "r1" } };
const CARD = { title: "Run", tone: "working", body: "**one** task", footnote: "12 tokens", buttons: [STOP] };
const OVER = { title: "Run", tone: "over", body: "stopped", buttons: [] };
const tables = (count) =>
  Array.from({ length: count }, (_, n) => `## T${n}\n\n| a | b |\n|---|---|\n| - | - |\n| ${n} | x |`).join(
    "\n\n",
  );

test("a reaction marks a message, unless it was recalled", async () => {
  const { platform, feishu, group, ann, app } = await setUp();
  const said = platform.say(group, ann, "hi");
  expect(await feishu.react(said.id)).toMatchObject({ ok: true });
  expect(said.reactions).toEqual([{ by: app, emoji: "OnIt" }]);
  platform.recall(said);
  expect(await feishu.react(said.id)).toMatchObject({ next: "give-up" });
});

test("each call names its missing scope", async () => {
  const { feishu } = await setUp({ scopes: [] });
  const calls = [
    feishu.react("om_1"),
    feishu.redrawCard("om_1", CARD),
    feishu.openStream("a"),
    feishu.upload("a", Buffer.from("a")),
    feishu.download("om_1", { kind: "file", key: "k" }, 1),
  ];
  expect((await Promise.all(calls)).map(({ scopes }) => scopes)).toEqual([
    ["im:message.reactions:write_only"],
    ["im:message:send_as_bot"],
    ["cardkit:card:write"],
    ["im:resource"],
    ["im:message:readonly"],
  ]);
});

describe("a card", () => {
  test("is sent once, opens a thread and is redrawn", async () => {
    const { platform, feishu, group, ann, to } = await setUp();
    const request = platform.say(group, ann, "go");
    const seen = [];
    platform.onCard(({ tone }) => seen.push(tone));
    const address = to({ replyTo: request.id, opensThread: true });
    const { messageId } = (await feishu.sendCard(address, CARD)).value;
    expect((await feishu.sendCard(address, CARD)).value).toEqual({ messageId });
    const [card] = platform.cards(group);
    expect(card).toMatchObject({
      title: "Run",
      text: "**one** task\n12 tokens",
      buttons: ["Stop"],
      updates: 0,
    });
    expect([card.thread, card.root]).toEqual([expect.stringMatching(/^omt_/), request.id]);
    await feishu.redrawCard(messageId, OVER);
    expect(card).toMatchObject({ text: "stopped", buttons: [], updates: 1, streaming: false });
    expect([seen, platform.transcript()]).toEqual([["working", "over"], [request]]);
  });

  test.each([
    [230020, "wait"],
    [230099, "change-content"],
    [230028, "change-content"],
    [230011, "give-up"],
    [230031, "give-up"],
  ])("that is refused a redraw with %i means %s", async (code, next) => {
    const { platform, feishu } = await setUp();
    platform.failNext({ route: "patch-card", code });
    expect(await feishu.redrawCard("om_1", CARD)).toMatchObject({ next });
  });

  test("shows tags and code as they were written", async () => {
    const { platform, feishu, to } = await setUp();
    for (const body of [
      "<at id=all></at> <at id=ou_nobody></at> <person id='x'></person>",
      "<font color=red>a</font><br> 1 < 2 ![x]",
      "`List<string>` `<at id=all></at>` `![](x)`",
      "```html\n<font>&#60; ![](x)</font> <person id=1>\n```",
    ]) {
      expect(await feishu.sendCard(to(), { ...OVER, body })).toMatchObject({ ok: true });
      expect(platform.cards().at(-1)).toMatchObject({ text: body, mentions: [], mentionsAll: false });
    }
    await feishu.sendCard(to(), { ...OVER, body: "1. ```\n   <at id=all></at>" });
    expect(platform.cards().at(-1)).toMatchObject({
      text: "1.\n```\n＜at id=all>＜/at>\n```",
      mentionsAll: false,
    });
  });

  test("holds no live tag or image for a CommonMark parser, whatever its text", () => {
    const pieces = [
      "`",
      "``",
      "```",
      "~~~",
      "\n",
      "\n\n",
      "\r",
      " ",
      "    ",
      "\t",
      "- ",
      "> ",
      "\\",
      "|",
      "|-|-|",
      "[",
      "](",
      ")",
      "!",
      "a",
      "<font>",
      "![](x)",
      "<at id=all>",
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }), (parts) => {
        expect(marked.parse(cardMarkdown(parts.join("")))).not.toMatch(/<font|<img|<at /);
      }),
      { seed: 1, numRuns: 2000, examples: [[["``` `<font>`\n```\n<font>"]], [["\uFFFC```\n```\n![](x)"]]] },
    );
  });

  test("is kept within Feishu's limits", async () => {
    const { platform, feishu, to } = await setUp();
    const long = '"<长\n'.repeat(20_000);
    const buttons = Array.from({ length: 100 }, () => ({ ...STOP, label: long }));
    expect(
      await feishu.sendCard(to(), { ...CARD, title: long, body: long, footnote: long, buttons }),
    ).toMatchObject({ ok: true });
    await feishu.sendCard(to(), { ...OVER, body: tables(7) });
    expect(platform.cards().map(({ text }) => text)).toEqual([
      expect.stringMatching(/^("<长\n){100}[^]*…\n/),
      tables(7),
    ]);
  });
});

test("a text is split after every third table", () => {
  const parts = splitMarkdown(`${tables(7)}\n\nend`);
  expect(parts.map((part) => part.match(/T\d/g).join(" "))).toEqual(["T0 T1 T2", "T3 T4 T5", "T6"]);
  expect(parts.join("\n\n")).toBe(`${tables(7)}\n\nend`);
  expect(splitMarkdown(`${tables(3)}\n\n\`\`\`\n${tables(3)}\n\`\`\``)).toHaveLength(1);
});

describe("a stream", () => {
  async function streaming() {
    const clock = { now: Date.now() };
    const setup = await setUp({ emulator: { now: () => clock.now } });
    const stream = (await setup.feishu.openStream("")).value;
    expect(setup.platform.cards()).toEqual([]);
    await setup.feishu.sendStream(setup.to(), stream);
    return { ...setup, clock, stream, card: setup.platform.cards()[0] };
  }

  test("goes on past ten minutes, and a late write does not undo its closing", async () => {
    const { feishu, clock, stream, card } = await streaming();
    await feishu.writeStream(stream, 10, "a <b");
    expect(card).toMatchObject({ text: "a <b", streaming: true });
    clock.now += 10 * 60_000;
    expect(card.streaming).toBe(false);
    expect(await feishu.writeStream(stream, 20, "more")).toMatchObject({ ok: true });
    expect(card).toMatchObject({ text: "more", streaming: true });
    clock.now += 10 * 60_000;
    for (const sequence of [40, 50])
      expect(await feishu.closeStream(stream, sequence, "end")).toMatchObject({ ok: true });
    expect(await feishu.writeStream(stream, 30, "late")).toMatchObject({ next: "retry" });
    expect(card).toMatchObject({ text: "end", streaming: false });
  });

  test("is shown once, and says when its last text did not fit", async () => {
    const { feishu, stream, card, to } = await streaming();
    expect(await feishu.sendStream(to(), stream)).toMatchObject({ next: "change-content" });
    expect(await feishu.writeStream(stream, 10, "<".repeat(9000))).toMatchObject({ ok: true });
    expect(await feishu.closeStream(stream, 20, "<".repeat(9000))).toMatchObject({ next: "change-content" });
    expect(card).toMatchObject({ text: expect.stringMatching(/^<+…$/), streaming: false });
    expect(await feishu.writeStream("1", 10, "a")).toMatchObject({ next: "give-up" });
  });
});

describe.each(["websocket", "webhook"])("over a %s", (kind) => {
  async function listening(onPress) {
    const keys = { encryptKey: "an-encrypt-key", verificationToken: "a-verification-token" };
    const setup = await setUp({
      credentials: keys,
      transport: { kind, host: "127.0.0.1", port: 0 },
      scopes: [...ALL_SCOPES, "im:chat.members:bot_access"],
    });
    const heard = setup.listen(undefined, { onPress });
    await heard.reaches("connected");
    const port = setup.logs.find(({ msg }) => msg === "webhook listening")?.address.port;
    if (port) setup.app.webhook = { url: `http://127.0.0.1:${port}/webhook/event`, ...keys };
    await setup.feishu.sendCard(setup.to(), CARD);
    return { ...setup, ...heard, card: setup.platform.cards()[0] };
  }

  test("a press is answered with a toast and a card, and so is one that raced", async () => {
    const presses = [];
    const { platform, card, ann, account } = await listening(async (press) =>
      presses.push(press) === 1
        ? { toast: { kind: "success", text: "已停止" }, card: OVER }
        : { toast: { kind: "warning", text: "over" } },
    );
    expect(await platform.press(card, ann, "Stop")).toEqual({ toast: "已停止" });
    expect(await platform.press(card, ann, "Stop")).toEqual({ toast: "over" });
    expect(card).toMatchObject({ tone: "over", buttons: [], updates: 1 });
    const person = { openId: account(ann).openId, unionId: ann.unionId };
    expect(presses[0]).toEqual({
      chat: card.chat,
      messageId: card.id,
      person: { ...person, tenant: TENANT_KEY },
      action: STOP.action,
    });
  });

  test("a press without a union_id gets the one that came with its open_id before, and no other", async () => {
    const people = [];
    const { platform, group, card, ann } = await listening(async ({ person }) => {
      people.push(person.unionId);
      return { toast: { kind: "success", text: "ok" } };
    });
    const bo = platform.addPerson("Bo");
    platform.join(group, bo);
    await platform.press(card, ann, "Stop", ["union_id"]);
    platform.say(group, ann, "@Lead hi");
    await platform.idle();
    await platform.press(card, ann, "Stop", ["union_id"]);
    await platform.press(card, bo, "Stop", ["union_id"]);
    await platform.press(card, ann, "Stop", ["union_id", "open_id"]);
    expect(people).toEqual([undefined, ann.unionId, undefined, undefined]);
  });

  test("an unknown button value gets an empty answer, and a failed press gets Feishu's error", async () => {
    const { platform, feishu, card, ann, app } = await listening(() => Promise.reject(new Error("disk")));
    const before = { ...card };
    await feishu.redrawCard(card.id, { ...CARD, buttons: [{ ...STOP, action: { do: "dance" } }] });
    expect(await platform.press(card, ann, "Stop")).toEqual({});
    expect(await platform.press(before, ann, "Stop")).toEqual({ error: 200671 });
    platform.setOffline(true);
    expect(await platform.press(card, ann, "Stop")).toEqual({ error: 200341 });
    app.callbacks = false;
    expect(await platform.press(card, ann, "Stop")).toEqual({ error: 200340 });
  });

  test("a recall, any bot's joining and its own removal reach the listener", async () => {
    const { platform, group, ann, app, peer, chatEvents, account } = await listening();
    const said = platform.say(group, ann, "hi");
    for (const act of [
      () => platform.recall(said),
      () => platform.leave(group, peer),
      () => platform.join(group, peer),
      () => platform.leave(group, app),
    ]) {
      act();
      await platform.idle();
    }
    const where = { chat: group.id, at: expect.any(Number) };
    expect(chatEvents).toEqual([
      { ...where, kind: "recalled", messageId: said.id },
      {
        ...where,
        kind: "joined",
        name: group.name,
        by: { openId: account(ann).openId, unionId: ann.unionId, tenant: TENANT_KEY },
      },
      { ...where, kind: "left" },
    ]);
  });
});
