// The office crew's play. The script chooses the calls, and every figure comes from the real tools.
import { markedBlocks, rosterOf } from "../../runtime/extensions/playground.js";
import type { ScriptReply, ScriptRequest } from "../emulator/model/server.js";
import { SAMPLE_NAME } from "../sample.js";
import { resultOf, type ScriptTurn } from "./turn.js";
import type { ScriptWords } from "./words.js";

const zh = {
  columns: { region: "区域", product: "产品", amount: "金额" },
  chartTitle: "各区域销售额（元）",
  chartTask: "画出各区域的销售额",
  reportTask: "写成 Word 报告",
  source: (path: string) => `数据在 \`${path}\`。（脚本生成的任务）`,
  best: (region: string, amount: string) => `${region}的销售额最高，为 ${amount} 元。`,
  charted: "图表已发到群里。",
  reportName: "销售报告",
  report: (finding: string) =>
    `# 销售报告\n\n**${finding}**\n\n## 按区域\n\n{{table 1}}\n\n## 按产品\n\n{{table 2}}\n\n## 说明\n\n- 数据是虚构的示例。\n- 文字来自脚本，数字由 SQL 算出。`,
  written: "报告已作为 Word 文件发到群里。",
};

const en: typeof zh = {
  columns: { region: "Region", product: "Product", amount: "Amount" },
  chartTitle: "Sales by region (USD)",
  chartTask: "Chart the sales by region",
  reportTask: "Write the report in Word",
  source: (path) => `The data is in \`${path}\`. (A scripted task.)`,
  best: (region, amount) => `${region} sold the most: ${amount} USD.`,
  charted: "The chart is in the group.",
  reportName: "Sales report",
  report: (finding) =>
    `# Sales report\n\n**${finding}**\n\n## By region\n\n{{table 1}}\n\n## By product\n\n{{table 2}}\n\n## Notes\n\n- The data is a made-up sample.\n- The words come from a script, and the figures from SQL.`,
  written: "The report is in the group, as a Word file.",
};

export function isOfficeCrew(bots: readonly { id: string }[]): boolean {
  return ["analyst", "writer"].every((wanted) => bots.some(({ id }) => id === wanted));
}

/** Undefined for any other job. */
export function salesReply(
  request: ScriptRequest,
  turn: ScriptTurn,
  { failed }: ScriptWords,
): ScriptReply | undefined {
  // The sample is in the crew's language, whatever the request's.
  const words = request.system.includes("(default: Chinese)") ? zh : en;
  const { opening, job } = turn;
  const result = resultOf(turn);
  const { origin, text = "" } = turn.task ?? {};
  const path = /`(.+?)`/.exec(text)?.[1];
  const totals = (by: string): object => ({
    sources: [path],
    query: `SELECT ${by}, sum(${words.columns.amount}) AS ${words.columns.amount} FROM sales GROUP BY 1 ORDER BY 2 DESC`,
  });
  const call = (name: string, args: object): ScriptReply => ({ calls: [{ name, arguments: args }] });

  if (origin?.["title"] === words.chartTask) {
    if (result === undefined)
      return call("chart_create", { type: "bar", title: words.chartTitle, ...totals(words.columns.region) });
    const [, region, amount = ""] = /^\| (.+) \| ([\d.]+) \|$/m.exec(result.text) ?? [];
    return region === undefined ? failed("chart_create") : `${words.best(region, amount)}\n${words.charted}`;
  }
  if (origin?.["title"] === words.reportTask) {
    if (result !== undefined) return result.ok ? words.written : failed("word_create");
    const finding = markedBlocks("report", opening)[0]?.text.split("\n")[0] ?? "";
    const tables = [words.columns.region, words.columns.product].map(totals);
    return call("word_create", { name: words.reportName, markdown: words.report(finding), tables });
  }

  const file = markedBlocks("file", opening).find((block) => block.origin["name"] === SAMPLE_NAME);
  if (!file || origin || result !== undefined || !isOfficeCrew(rosterOf(request.system))) return undefined;
  const description = words.source(file.origin["path"] ?? "");
  const tasks = [
    { id: "chart", assignee: "analyst", title: words.chartTask, description },
    { id: "report", assignee: "writer", title: words.reportTask, description, dependencies: ["chart"] },
  ];
  return call("team_task", { prompt: job, tasks });
}
