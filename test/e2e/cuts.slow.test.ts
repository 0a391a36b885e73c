import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_SCOPES, HISTORY_SCOPES } from "../../src/playground/emulator/feishu/index.js";
import { gate, isSummary, setUpCrew, startCrew, until } from "../support/in-process.js";
import { call, calls, cutsIn, isOffered, readsOn, shownIn, use } from "../support/script.js";

const rows = (count, mark = "R") =>
  Array.from({ length: count }, (_, at) => `${mark}${at}x,杭州,${at * 7}`).join("\n");
const rowsSeen = (request, mark = "R") =>
  new Set(shownIn(request).match(new RegExp(`${mark}\\d+x`, "g"))).size;

describe("a cut line leads to all that it leaves out", () => {
  let crew;
  beforeAll(async () => {
    crew = await setUpCrew({ apps: { lead: { scopes: [...DEFAULT_SCOPES, ...HISTORY_SCOPES] } } });
    crew.workspace = {
      shell: { run: async () => ({ exitCode: 0, output: rows(3000), timedOut: false, changed: [] }) },
      services: { logs: async () => rows(3000) },
    };
    await crew.start();
  });
  afterAll(() => crew.close());

  /** The last request of a turn that makes one call, and then reads on. */
  async function after(chat, first) {
    crew.script = (request) => (request.step === 0 ? calls(first) : readsOn(request));
    return (await crew.ask(chat, "@队长 看看")).calls.at(-1);
  }

  test.each([call("bash", { command: "make" }), call("service_logs", { name: "web" })])(
    "of $name",
    async (first) => {
      expect(rowsSeen(await after(crew.group(), first))).toBe(3000);
    },
  );

  test("of a request and an answer, in a follow-up, and for this chat only", async () => {
    const chat = crew.group();
    crew.script = () => rows(1000, "A");
    const { calls: first } = await crew.ask(chat, `@队长 整理\n${rows(1000)}`);
    expect(isOffered(first[0], "read_more")).toBe(false);

    crew.script = readsOn;
    const { calls: made } = await crew.ask(chat, "@队长 最后一行是什么");
    const missing = Number(/\[Cut: (\d+) lines/.exec(shownIn(made[0]))[1]);
    expect(rowsSeen(made[0]) + missing).toBe(1000);
    expect([rowsSeen(made.at(-1)), rowsSeen(made.at(-1), "A")]).toEqual([1000, 1000]);

    const elsewhere = await use(crew, crew.group(), [
      ...cutsIn(shownIn(made[0])),
      call("read_more", { id: "../x/y" }),
    ]);
    expect([...elsewhere]).toEqual(Array(3).fill(expect.stringMatching(/^Error: This chat has no text/)));
  });

  test("of an attachment, and the answer says so only if the rest stays unread", async () => {
    const send = async (person, script) => {
      crew.script = script;
      const direct = crew.feishu.directChat(person, crew.apps.lead);
      await crew.ended(crew.feishu.sayFile(direct, person, "表.csv", Buffer.from(rows(4000))));
      return crew.feishu.transcript(direct).at(-1).text;
    };
    expect(await send(crew.ann, () => "好的")).toMatch(/^好的.*表.csv.*只读了前 \d+ 个字符/s);
    expect(await send(crew.bo, readsOn)).toBe("读完了");
    expect(rowsSeen(crew.model.requests.at(-1))).toBe(4000);
  });

  test("of a bundle, and of the chat's history", async () => {
    const chat = crew.group();
    const said = Array.from({ length: 14 }, (_, at) =>
      crew.feishu.say(chat, crew.bo, `${"长".repeat(3100)}R${at}x`),
    );
    expect(rowsSeen(await after(chat, call("chat_history")))).toBe(14);

    const other = crew.group();
    crew.script = readsOn;
    const { calls: made, answer } = await crew.ask(other, "@队长 看看", {
      quote: crew.feishu.forward(other, crew.bo, said),
    });
    expect([rowsSeen(made[0]), rowsSeen(made.at(-1)), answer.text]).toEqual([9, 14, "读完了"]);
  });

  test("of a long file, a long line and a search", async () => {
    const chat = crew.group();
    crew.write(`work/${chat.id}/rows.csv`, rows(2500));
    crew.write(`work/${chat.id}/line.json`, rows(4000, "L").replaceAll("\n", ""));
    expect(rowsSeen(await after(chat, call("read", { path: "rows.csv" })))).toBe(2500);
    expect(rowsSeen(await after(chat, call("grep", { pattern: "^R" })))).toBe(2500);
    expect(shownIn(await after(chat, call("read", { path: "line.json" })))).toContain("L3999x");
  });

  test("of memories", async () => {
    const chat = crew.group();
    await use(
      crew,
      chat,
      Array.from({ length: 12 }, (_, at) => call("memory_store", { content: `R${at}x` })),
    );
    expect(rowsSeen(await after(chat, call("memory_recall")))).toBe(12);
  });

  test("of a result that overflowed the model's context", async () => {
    const chat = crew.group();
    crew.write(`work/${chat.id}/rows.csv`, rows(500));
    const replies = [
      () => calls(call("read", { path: "rows.csv" })),
      () => ({ status: 400, body: { error: { code: "context_length_exceeded", message: "too long" } } }),
    ];
    crew.script = (request) => (replies.shift() ?? readsOn)(request);
    const { calls: made } = await crew.ask(chat, "@队长 看看");
    expect(rowsSeen(made[2])).toBeLessThan(250);
    expect(rowsSeen(made.at(-1))).toBe(500);
  });
});

describe("talk that no longer fits", () => {
  async function talk(summarize) {
    const crew = await startCrew({
      apps: { lead: {} },
      files: { "crew.yaml": "limits:\n  historyTokens: 600\n" },
    });
    onTestFinished(() => crew.close());
    const chat = crew.group();
    let said = 0;
    return {
      crew,
      chat,
      say: async (count, reply = () => "好的") => {
        crew.script = (request) => (isSummary(request) ? summarize(request) : reply(request));
        let asked;
        for (const end = said + count; said < end; said++)
          asked = await crew.ask(chat, `@队长 R${said}x${"长".repeat(80)}`);
        return asked.calls.filter((request) => !isSummary(request));
      },
      settled: () =>
        until("the summary", async () => Object.keys((await crew.store.read(chat.id)).runs).length === 0),
      summaries: async () => (await crew.store.runs({ text: "整理较早的对话", count: 10 })).runs,
    };
  }

  test("is summed up in a run of its own, which no reply waits for and which survives a crash", async () => {
    const held = gate();
    const { crew, chat, say, settled, summaries } = await talk(async (request) => {
      await held;
      return { text: `摘要 ${shownIn(request).match(/R\d+x/g).join("").toLowerCase()}`, tokens: 777 };
    });
    await say(5);
    expect(crew.model.requests).toHaveLength(5);
    await say(2);
    await crew.kill("lead");
    held.open();
    await crew.start();
    await settled();
    expect(await summaries()).toMatchObject([{ status: "done", tokens: 777 }]);

    const made = await say(1, readsOn);
    expect(made[0].messages[0].content).toMatch(/摘要 r0xr1xr2xr3x\n\[Cut: 4 earlier exchanges/);
    expect([rowsSeen(made[0]), rowsSeen(made.at(-1))]).toEqual([4, 8]);
    expect(crew.feishu.transcript(chat).filter(({ fromBot }) => fromBot)).toHaveLength(8);

    await crew.ask(chat, "@队长 /new");
    expect(shownIn((await say(1))[0])).not.toMatch(/摘要|Cut/);
  });

  test("can be read while summaries fail, and is in the next one", async () => {
    let reply = { status: 401 };
    const { crew, chat, say, settled, summaries } = await talk(() => reply);
    await say(6);
    await settled();
    expect(await summaries()).toMatchObject([{ status: "failed" }]);
    expect(rowsSeen((await say(1, readsOn)).at(-1))).toBe(7);

    reply = "摘要";
    await say(2);
    await settled();
    expect(shownIn(crew.model.requests.findLast(isSummary))).toContain("R0x");
    expect(crew.feishu.transcript(chat).filter(({ fromBot }) => fromBot)).toHaveLength(9);
  });
});
