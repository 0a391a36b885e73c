import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { joinParagraphs } from "../../src/protocol/markdown/split.js";
import { streamOf } from "../../src/runtime/delivery/answer-stream.js";
import { answerText } from "../../src/runtime/delivery/answer-text.js";
import { maskContacts } from "../../src/runtime/delivery/refused-content.js";
import { sendPost } from "../../src/runtime/delivery/send.js";
import { wordingOf } from "../../src/runtime/wording/wording.js";
import { chatWith, spec } from "../core/support.js";

test.each([
  [
    "zh",
    "全都做完了\n\n⚠️ 「coder的活」（开发）超时：超过了 1800 秒的时限（`limits.taskTimeoutSeconds`）\n发送 `/retry` 可以接着做没完成的部分。",
  ],
  [
    "en",
    '全都做完了\n\n⚠️ "coder的活" (开发) timed out: it took more than 1800 seconds (`limits.taskTimeoutSeconds`)\nSend `/retry` to go on with what is not done.',
  ],
])("in %s, code says what did not get done, whatever the model claims", (language, expected) => {
  const it = chatWith();
  it.plan(spec("coder"));
  it.tickAt(1_800_000);
  it.finish("t0", { status: "done", text: "全都做完了" });
  expect(
    joinParagraphs(
      answerText(
        it.run(),
        wordingOf({ language, limits: DEFAULT_LIMITS, bots: [{ id: "coder", name: "开发" }] }),
      ),
    ),
  ).toBe(expected);
});

test("phone numbers and addresses can be masked for Feishu's audit", () => {
  expect(maskContacts("找 ann.li@example.com 或 +86 138-0013-8000，单号 202612250001")).toBe(
    "找 a***(at)*** 或 +86 138******00，单号 202612250001",
  );
});

test("what a turn streams after it has timed out does not replace the answer in its card", async () => {
  const it = chatWith({ cards: true, consent: [] });
  it.claim("t0");
  it.apply({ type: "drawing", run: "r", card: "stream", stream: "card" });
  it.apply({ type: "drawn", run: "r", card: "stream", version: "open", messageId: "om_card" });
  const card = { sequence: 0, text: "", refused: [] };
  const change = async (_, sequence, text) => {
    if (sequence <= card.sequence) card.refused.push(text);
    else Object.assign(card, { sequence, text });
    return { ok: card.text === text };
  };
  const context = {
    feishu: { writeStream: change, closeStream: change },
    clock: { now: () => it.now, after: () => () => {} },
    wording: wordingOf({ language: "zh", limits: DEFAULT_LIMITS, bots: [] }),
    mask: (text) => text,
    log: { info() {} },
  };
  const stream = streamOf({ ...context, run: it.run(), task: it.task("t0") });
  stream.write("开头");

  it.tickAt(it.task("t0").deadline);
  await sendPost(it.chat.outbox["r/answer/t0"], it.run(), context);
  it.now += 50;
  stream.write("开头和后文");
  await stream.settle();
  expect(card).toMatchObject({ text: expect.stringContaining("没有完成"), refused: ["开头和后文"] });
});
