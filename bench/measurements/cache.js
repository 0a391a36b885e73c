import { join } from "node:path";
import { DOC_SCOPES } from "../../dist/feishu/docs/calls.js";
import { DEFAULT_SCOPES, HISTORY_SCOPES } from "../../dist/playground/emulator/feishu/index.js";
import { gate, isSummary, plan, setUpCrew, until } from "../../test/support/in-process.js";
import { bytesOf, promptOf } from "../../test/support/prefix.js";
import { call, calls, listedCall } from "../../test/support/script.js";
import { kb } from "../figures.js";

const TURNS = 40;
const STEPS = 50;
const MINUTE_MS = 60_000;
const SUMMARY_LENGTH = 550; // The prompt allows 600 characters.

const WORDS =
  `用户 登录 订单 支付 接口 数据库 超时 重试 权限 部署 回滚 日志 告警 队列 索引 配置 网关 库存 退款
  需要 确认 建议 目前 已经 可能 影响 检查 方案 风险 上线 测试 客户 下周 优先 处理 原因 导致 增加`.split(
    /\s+/,
  );

/** How much of the prompts a provider's prefix cache can reuse. The bots run in this process, so that time can be skipped. */
export async function cache(rig) {
  const [talk, turn] = [await conversation(rig), await longTurn(rig)];
  const isLeads = ({ bot = "lead" }) => bot === "lead";
  return [
    ...rows(`Prompt bytes that repeat a prefix, ${TURNS} turns in one chat`, talk, "≥ 90 %"),
    ...rows("  the lead's alone, with the summaries", talk.filter(isLeads)),
    ...rows(
      "  the workers' alone",
      talk.filter((request) => !isLeads(request)),
    ),
    ...rows(`The same in a turn of ${STEPS} steps`, turn, "≥ 95 %"),
  ];
}

function rows(what, requests, goal) {
  const sum = (field) => bytesOf(requests).reduce((total, bytes) => total + bytes[field], 0);
  const [all, uncached, least] = [sum("all"), sum("uncached"), newBytes(requests)];
  const share = (bytes) => `${(100 * (1 - bytes / all)).toFixed(1)} %`;
  return [
    { what, result: share(uncached), floor: `${share(least)} (append-only)`, goal },
    {
      what: `  uncached, of ${kb(all)} in ${requests.length} requests`,
      result: kb(uncached),
      floor: `${kb(least)} (append-only)`,
    },
  ];
}

/**
 * What prompts that only ever grew would leave uncached: each line once for each bot, as each has its own system
 * prompt. Tools come before that, so bots can share them.
 */
function newBytes(requests) {
  const lines = new Map();
  for (const request of requests) {
    const { bot = "lead", body } = request;
    for (const [at, line] of promptOf(request).split("\n").entries())
      lines.set(at < (body.tools?.length ?? 0) ? line : `${bot} ${line}`, line);
  }
  return [...lines.values()].reduce((total, line) => total + Buffer.byteLength(line) + 1, 0);
}

/** Three people talk with the lead for some hours, under the default limits. */
async function conversation(rig) {
  const { crew, between, prose } = await open(rig);
  const people = [crew.ann, crew.bo, crew.feishu.addPerson("采薇")];
  const chat = crew.feishu.addGroup({ members: [...people, ...Object.values(crew.apps)] });
  const handOut = (...bots) => [plan(...bots.map((bot) => [bot, prose(30)]))];
  const steps = {
    3: [calls(call("memory_store", { key: "发布窗口", content: "发布窗口是每周四晚上八点" }))],
    6: loadAndUse("tasks_add", { titles: [prose(15), prose(15), prose(15)] }),
    10: handOut("coder", "tester"),
    17: loadAndUse("schedule_add", { text: prose(30), cron: "0 9 * * 1" }),
    22: handOut("coder"),
    26: [calls(call("memory_recall", { query: "发布窗口" }))],
    30: loadAndUse("doc_create", { title: "上线方案", markdown: prose(900) }),
    35: handOut("debug", "coder"),
  };
  const topics = { 3: "记住发布窗口。", 14: "发布窗口是什么时候？", 33: "发布窗口能改吗？" };
  const held = gate();
  let turn, from;
  crew.script = async (request) => {
    if (isSummary(request)) return prose(SUMMARY_LENGTH);
    if (request.bot !== "lead") {
      if (turn === 22) await held;
      return prose(between(300, 700));
    }
    const reply = steps[turn]?.[request.step] ?? { text: prose(between(100, 500)) };
    return { reasoning: prose(between(40, 160)), ...(typeof reply === "function" ? reply(request) : reply) };
  };
  for (turn = 0; turn < TURNS; turn++) {
    const handsOut = [10, 22, 35].includes(turn);
    const text = `@队长 ${handsOut ? "群内协作 " : ""}${topics[turn] ?? ""}${prose(between(15, 120))}`;
    // Turn 23 comes from the same person while the worker of turn 22 is busy.
    if (turn !== 23) from = people[between(0, 2)];
    const message = crew.feishu.say(chat, from, text);
    if (turn === 22) {
      await until("the worker", () => crew.model.requests.at(-1).bot === "coder");
      continue;
    }
    await crew.ended(message);
    if (turn === 23) held.open();
    await until(
      "the chat's runs",
      async () => Object.keys((await crew.store.read(chat.id)).runs).length === 0,
    );
    crew.clock.advance(between(1, 8) * MINUTE_MS);
  }
  return checked(crew.model.requests);
}

/** The lead reads and writes files until its last step. One output is too long to show, and it loads a tool midway. */
async function longTurn(rig) {
  const { crew, between, prose } = await open(rig);
  const source = (lines) =>
    Array.from(
      { length: lines },
      () => `const v${between(0, 1e6)} = load(${between(0, 1e6)}); // ${prose(6)}`,
    ).join("\n");
  const steps = Array.from({ length: STEPS - 1 }, (_, at) => {
    if (at % 5 === 4) return calls(call("write", { path: `new${at}.js`, content: source(between(10, 40)) }));
    crew.write(`files/${at}.js`, source(between(10, 90)));
    return calls(call("read", { path: `${at}.js` }));
  });
  crew.write("files/test.log", source(400));
  steps[15] = calls(call("bash", { command: "cat test.log" }));
  steps.splice(25, 2, ...loadAndUse("tasks_add", { titles: [prose(15), prose(15)] }));
  crew.script = (request) => {
    const reply = steps[request.step] ?? { text: prose(500) };
    return { reasoning: prose(between(40, 160)), ...(typeof reply === "function" ? reply(request) : reply) };
  };
  const asked = await crew.ask(crew.group(), `@队长 ${prose(100)}`);
  if (asked.calls.length !== STEPS) throw new Error(`The turn took ${asked.calls.length} steps.`);
  return checked(asked.calls);
}

/** Two steps of a model that calls only what the request lists. */
function loadAndUse(name, args) {
  return [
    calls(call("load_tools", { names: [name] })),
    (request) => calls(listedCall(request, call(name, args))),
  ];
}

/** A call that failed would leave its result out of the figures. */
function checked(requests) {
  const failed = requests.find(({ last }) => last.startsWith("Error: "));
  if (failed) throw new Error(failed.last);
  return requests;
}

/** The default crew, and seeded Chinese text in which no line comes twice. */
async function open(rig) {
  const scopes = [...DEFAULT_SCOPES, ...HISTORY_SCOPES, ...DOC_SCOPES];
  const crew = await setUpCrew({ apps: { lead: { scopes }, coder: {}, debug: {}, tester: {} } });
  rig.atEnd(() => crew.close());
  crew.workspace = { folders: { open: async () => ({ path: join(crew.dir, "files") }) } };
  let seed = 1;
  const between = (min, max) => min + ((seed = (seed * 48_271) % 2_147_483_647) % (max - min + 1));
  function prose(length) {
    let text = "";
    for (let count = 1; text.length < length; count++)
      text += WORDS[between(0, WORDS.length - 1)] + (count % 36 === 0 ? "。\n" : count % 6 === 0 ? "，" : "");
    return `${text}。`;
  }
  return { crew: await crew.start(), between, prose };
}
