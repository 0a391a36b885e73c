import { DAYS_DEFAULT, DAYS_MAX } from "./period.js";

const en = {
  help: `\`/stats\`: this chat's requests and tokens over ${DAYS_DEFAULT} days. \`/stats 7\`: over 7`,
  usage: `Usage: \`/stats\`, or \`/stats <days>\` with a number from 1 to ${DAYS_MAX}`,
  caption: (days: number, first: string, last: string, timezone: string): string =>
    days === 1 ? `Today, ${last} (${timezone})` : `${days} days, ${first} to ${last} (${timezone})`,
  requests: "Requests",
  triggered: "Schedules and webhooks",
  withoutTriggered: "without schedules and webhooks",
  noRequests: "No request has ended in this period.",
  kind: "Kind",
  count: "Count",
  outcomes: { done: "Done", notDone: "Not done", stopped: "Stopped" },
  median: "Median",
  medianTime: "Median time",
  p95: "p95",
  unpriced: (models: string[]): string =>
    `The cost is unknown wherever a model without a price was used. Add ${models.join(", ")} to prices in crew.yaml.`,
  unknownModel: "The cost is unknown wherever tokens were recorded without their model.",
  damagedRun: (id: string): string => `Run ${id} cannot be read, so some figures leave it out.`,
  moreDamaged: (count: number): string => `Further runs that cannot be read: ${count}.`,
  damagedSummaries: (count: number): string =>
    `Damaged entries in the list of runs: ${count}. The figures may lack that many runs.`,
  cut: (runs: string): string =>
    `The period has more than ${runs} runs, and the older ones are left out. Choose a shorter period, or one chat.`,
};

const zh: typeof en = {
  help: `\`/stats\`：本会话最近 ${DAYS_DEFAULT} 天的请求和用量。\`/stats 7\`：最近 7 天`,
  usage: `用法：\`/stats\`，或 \`/stats <天数>\`，天数为 1 到 ${DAYS_MAX}`,
  caption: (days, first, last, timezone) =>
    days === 1 ? `今天，${last}（${timezone}）` : `最近 ${days} 天，${first} 至 ${last}（${timezone}）`,
  requests: "请求",
  triggered: "定时任务和 Webhook",
  withoutTriggered: "不含定时任务和 Webhook",
  noRequests: "这段时间没有已结束的请求。",
  kind: "类别",
  count: "数量",
  outcomes: { done: "已完成", notDone: "未完成", stopped: "已停止" },
  median: "耗时中位数",
  medianTime: "耗时中位数",
  p95: "P95",
  unpriced: (models) =>
    `用到未定价模型的地方，费用未知。请在 crew.yaml 的 prices 中添加 ${models.join("、")}。`,
  unknownModel: "部分 token 没有记录所用的模型，相应的费用未知。",
  damagedRun: (id) => `运行 ${id} 无法读取，部分数字没有计入它。`,
  moreDamaged: (count) => `另有 ${count} 次运行无法读取。`,
  damagedSummaries: (count) => `运行列表里有 ${count} 条记录已损坏，对应的运行可能没有计入。`,
  cut: (runs) => `这段时间的运行超过 ${runs} 次，较早的没有计入。请缩短时间范围，或只看一个会话。`,
};

export const STATS_WORDS = { zh, en };
