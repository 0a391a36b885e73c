import { autoRecall } from "../../dist/features/memory/auto-recall.js";
import { commit, readHead } from "../../dist/features/memory/pages.js";
import { memoryTools } from "../../dist/features/memory/tools.js";
import { number } from "../figures.js";
import { percentile, timed } from "../timing.js";

const MEMORIES = 10_000;
const ROUNDS = 30;

const WORDS =
  `用户 登录 订单 支付 缓存 接口 数据库 超时 重试 权限 部署 回滚 日志 告警 队列 索引 配置 网关 库存 退款
  JWT Redis PostgreSQL token webhook Docker`.split(/\s+/);

/** Few words, so that every query matches much of the memory, which is the slow case. */
function sentences(count) {
  let seed = 1;
  const word = () => WORDS[(seed = (seed * 48_271) % 2_147_483_647) % WORDS.length];
  const phrase = () => `${word()}的${word()}使用 ${word()} ${word()}`;
  return Array.from({ length: count }, (_, at) => `${phrase()}，${phrase()} ${at}`);
}

/** This process recalls, as a bot does, from a chat in which a real bot stores. */
export async function recall(rig) {
  const crew = await (await rig.crew({ apps: { lead: {} } })).start();
  const chat = crew.group();
  const { store } = crew;
  const count = rig.scaled(MEMORIES);
  const facts = { class: "permanent", author: "队长", requester: "安然", at: Date.now() };
  const put = sentences(count).map((content, at) => ({ key: `k${at}`, content, ...facts }));
  await commit(store, chat.id, { head: await readHead(store, chat.id), memories: [] }, { put, remove: [] });
  function botStores(content) {
    crew.script = ({ step }) =>
      step === 0 ? { calls: [{ name: "memory_store", arguments: { content } }] } : "好了";
    return crew.ask(chat, "@队长 记住");
  }
  const { run } = await botStores("第一条");

  const context = { crew: { timezone: "UTC" }, store, clock: Date, run, task: run.tasks.t0 };
  const tool = memoryTools.find(({ name }) => name === "memory_recall");
  const search = (query) => tool.run({ query }, context);
  const first = await timed(() => search("用户登录"));
  const request = sentences(30).join("。");
  const [warm, fresh, automatic] = [[], [], []];
  for (let round = 0; round < rig.scaled(ROUNDS); round++) {
    const fact = `fresh${round}`;
    await botStores(fact);
    fresh.push(
      await timed(async () => {
        if (!(await search(`用户登录 ${fact}`)).includes(fact)) throw new Error(`${fact} was not recalled`);
      }),
    );
    warm.push(await timed(() => search("用户登录")));
    automatic.push(await timed(() => autoRecall(context, request)));
  }

  const figure = (samples) =>
    `${[50, 95].map((rank) => percentile(samples, rank).toFixed(1)).join(" / ")} ms`;
  const row = (what, samples) => ({ what, result: figure(samples), goal: "< 30 ms" });
  return [
    row(`Recall over ${number(count)} memories, median / p95`, warm),
    row("  right after another process has stored one", fresh),
    row("  unasked, for a long request that matches all", automatic),
    { what: "  the first after a start", result: `${first.toFixed(0)} ms` },
  ];
}
