import type { Crew } from "../../config/crew.js";
import type { Language } from "../../support/language.js";
import { localTime } from "../../support/time.js";
import type { Notice, Problem } from "./incidents.js";

/** `who` is a bot with its id, or models with their host. */
interface AlertWords {
  who(name: string, id: string): string;
  causes: Record<Problem["cause"], (who: string) => string>;
  since(time: string): string;
  said(detail: string): string;
  /** `logs` is the command that shows the bot's log. */
  fixes: Record<Problem["cause"], (logs: string) => string>;
  recovered: Record<Problem["kind"], (who: string) => string>;
  removed: Record<Problem["kind"], (who: string) => string>;
  wasDown(who: string, from: string, to: string, logs: string): string;
}

const ALERT_WORDS: Record<Language, AlertWords> = {
  zh: {
    who: (name, id) => `${name}（${id}）`,
    causes: {
      gone: (who) => `机器人 ${who}的进程没有在运行。`,
      unresponsive: (who) => `机器人 ${who}的进程没有响应。`,
      crashing: (who) => `机器人 ${who}反复崩溃。`,
      disconnected: (who) => `机器人 ${who}连不上飞书。`,
      key: (who) => `模型 ${who}的 API Key 被拒绝。`,
      balance: (who) => `模型 ${who}的余额或额度已用完。`,
    },
    since: (time) => `故障开始于 ${time}。`,
    said: (detail) => `错误原文：${detail}`,
    fixes: {
      gone: (logs) => `请用 ${logs} 查看原因，再运行 \`feishu-crew start\`。`,
      unresponsive: () => "请检查服务器的内存和磁盘，再运行 `feishu-crew restart`。",
      crashing: (logs) => `请用 ${logs} 查看原因，并检查服务器的内存。`,
      disconnected: () =>
        "请检查网络，并运行 `feishu-crew doctor`。改了配置之后，运行 `feishu-crew restart`。",
      key: () => "请在 `.env` 里换上有效的 Key，再运行 `feishu-crew restart`。",
      balance: () => "请到模型服务商处充值，或等额度重置。不需要重启。",
    },
    recovered: {
      bot: (who) => `机器人 ${who}已恢复。`,
      model: (who) => `模型 ${who}的 Key 又能用了。`,
    },
    removed: {
      bot: (who) => `告警解除：配置里已经没有机器人 ${who}的应用。`,
      model: (who) => `告警解除：配置里的模型 ${who}或它的 Key 已经换掉。`,
    },
    wasDown: (who, from, to, logs) =>
      `机器人 ${who}没有正常退出，从 ${from} 到 ${to} 不在线，现在已重新启动。可以用 ${logs} 查看原因。`,
  },
  en: {
    who: (name, id) => `${name} (${id})`,
    causes: {
      gone: (who) => `The bot ${who} is not running.`,
      unresponsive: (who) => `The bot ${who} does not respond.`,
      crashing: (who) => `The bot ${who} keeps crashing.`,
      disconnected: (who) => `The bot ${who} cannot connect to Feishu.`,
      key: (who) => `The API key for ${who} is refused.`,
      balance: (who) => `The balance or quota for ${who} is used up.`,
    },
    since: (time) => ` The trouble began on ${time}.`,
    said: (detail) => `The error: ${detail}`,
    fixes: {
      gone: (logs) => `See why with ${logs}, then run \`feishu-crew start\`.`,
      unresponsive: () => "Check the server's memory and disk, then run `feishu-crew restart`.",
      crashing: (logs) => `See why with ${logs}, and check the server's memory.`,
      disconnected: () =>
        "Check the network, and run `feishu-crew doctor`. After changing a setting, run `feishu-crew restart`.",
      key: () => "Put a valid key in `.env`, then run `feishu-crew restart`.",
      balance: () =>
        "Top up the account with the provider, or wait for the quota to reset. No restart is needed.",
    },
    recovered: {
      bot: (who) => `The bot ${who} is back.`,
      model: (who) => `The key for ${who} works again.`,
    },
    removed: {
      bot: (who) => `The alert is over: the settings no longer have an app for the bot ${who}.`,
      model: (who) => `The alert is over: the settings no longer use ${who} with the key that failed.`,
    },
    wasDown: (who, from, to, logs) =>
      `The bot ${who} did not stop cleanly, and was down from ${from} to ${to}. It has started again. See why with ${logs}.`,
  },
};

export function noticeText({ event, problem, at }: Notice, { language, timezone }: Crew): string {
  const words = ALERT_WORDS[language];
  const who = whoOf(problem, words);
  const since = timeText(problem.since, timezone);
  const logs = problem.kind === "bot" ? `\`feishu-crew logs ${problem.bot}\`` : "";
  if (event === "was-down") return `⚠️ ${words.wasDown(who, since, timeText(at, timezone), logs)}`;
  if (event !== "opened") return `✅ ${words[event][problem.kind](who)}${words.since(since)}`;
  // The detail comes from outside. As code, it cannot become a link or a mention.
  const said = problem.detail ? [words.said(`\`${problem.detail.replaceAll("`", "'")}\``)] : [];
  return [`🚨 ${problemText(problem, language, timezone)}`, ...said, words.fixes[problem.cause](logs)].join(
    "\n\n",
  );
}

export function problemText(problem: Problem, language: Language, timezone: string): string {
  const words = ALERT_WORDS[language];
  return words.causes[problem.cause](whoOf(problem, words)) + words.since(timeText(problem.since, timezone));
}

function whoOf(problem: Problem, words: AlertWords): string {
  return problem.kind === "bot"
    ? words.who(problem.name, problem.bot)
    : words.who(problem.models.join(", "), problem.host);
}

/** Without the weekday, which is in English. */
function timeText(at: number, timezone: string): string {
  return localTime(at, timezone).slice(4);
}
