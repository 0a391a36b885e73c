import {
  costIn,
  countText,
  NONE,
  percentText,
  USAGE_WORDS,
  usageCells,
  usageHeader,
} from "../../runtime/extensions/stats-format.js";
import type {
  StatsChart,
  StatsSection,
  StatsTable,
  StatsTile,
} from "../../runtime/extensions/stats-types.js";
import type { StatsScope } from "../../runtime/extensions/stats.js";
import { DELETED_CHATS } from "./day.js";
import type { DaySpend, SpendFigures } from "./spend.js";

const en = {
  title: "Spend",
  counted: "Every model call counts, on the day when it was made.",
  more: (tokens: string): string =>
    `This is ${tokens} tokens more than the table of requests has. That table leaves out unfinished runs, commands, summaries of conversations and deleted chats.`,
  less: (tokens: string): string =>
    `This is ${tokens} tokens less than the table of requests has. Some of those runs began before this period, or before the upgrade that started the record of spend.`,
  deletedChats: "Deleted chats",
  caps: (crew: string, person: string): string =>
    `The daily caps are ${crew} tokens for the crew and ${person} for each person.`,
  by: { day: "Day", chat: "Chat", person: "Person", model: "Model" },
  chatId: "Id",
  ofCap: "Of the cap",
  busiestDay: "Busiest day",
  liftedOn: "Cap lifted on",
  lifted: (share: string): string => `${share} (lifted)`,
  today: "Today, of the crew's cap",
  topPerson: "Today, of a person's cap (highest)",
  chart: "Tokens by day",
  cap: "The crew's cap",
  damaged: (date: string): string =>
    `The record of spend for ${date} is damaged, so some or all of that day's spend is left out.`,
};

const zh: typeof en = {
  title: "用量",
  counted: "每次模型调用都计入，算在调用当天。",
  more: (tokens) => `比请求表多 ${tokens} 个 token：请求表不含尚未结束的运行、命令、对话摘要和已删除的会话。`,
  less: (tokens) =>
    `比请求表少 ${tokens} 个 token：有些运行开始于这段时间之前，或早于开始记录用量的那次升级。`,
  deletedChats: "已删除的会话",
  caps: (crew, person) => `每日上限：所有人合计 ${crew} 个 token，每人 ${person} 个。`,
  by: { day: "日期", chat: "会话", person: "发起人", model: "模型" },
  chatId: "ID",
  ofCap: "占上限",
  busiestDay: "用量最高的一天",
  liftedOn: "解除上限的日期",
  lifted: (share) => `${share}（已解除）`,
  today: "今天占总上限",
  topPerson: "今天占个人上限（最高）",
  chart: "每日 token 用量",
  cap: "每日总上限",
  damaged: (date) => `${date} 的用量记录已损坏，当天的部分或全部用量没有计入。`,
};

export const SPEND_WORDS = { zh, en };

/** `runTokens` are those of the requests and triggered runs that ended in the period. Undefined if nothing was spent. */
export function spendSection(
  figures: SpendFigures,
  runTokens: number,
  scope: StatsScope,
): StatsSection | undefined {
  const words = SPEND_WORDS[scope.language];
  const more = figures.total.tokens - runTokens;
  const notes = [
    words.counted,
    ...(more === 0 ? [] : [words[more > 0 ? "more" : "less"](countText(Math.abs(more)))]),
  ];
  const head = { id: "spend", title: words.title };
  if (figures.byModel.length === 0)
    return more === 0 ? undefined : { ...head, notes, tiles: [], charts: [], tables: [] };
  const { tokensPerDay, tokensPerPersonPerDay } = scope.crew.limits;
  const allChats = scope.chat === undefined;
  return {
    ...head,
    notes: [
      ...notes,
      ...(allChats ? [words.caps(countText(tokensPerDay), countText(tokensPerPersonPerDay))] : []),
    ],
    tiles: [...usageTiles(figures, scope), ...(allChats ? capTiles(figures, scope) : [])],
    charts: scope.dates.length > 1 ? [dayChart(figures, scope)] : [],
    tables: [
      ...(scope.isBrief ? [] : [dayTable(figures, scope)]),
      ...(allChats ? [chatTable(figures, scope)] : []),
      personTable(figures, scope),
      modelTable(figures, scope),
    ],
  };
}

function capText(day: DaySpend | undefined, { language }: StatsScope): string {
  const share = percentText(day?.cap?.share ?? 0);
  return day?.cap?.lifted ? SPEND_WORDS[language].lifted(share) : share;
}

function busiest<Day extends DaySpend>(days: readonly Day[]): Day | undefined {
  return days.toSorted((a, b) => b.tokens - a.tokens)[0];
}

function usageTiles({ total }: SpendFigures, scope: StatsScope): StatsTile[] {
  const words = USAGE_WORDS[scope.language];
  return [
    {
      name: words.tokens,
      value: countText(total.tokens),
      note: `${words.cached} ${percentText(total.cachedShare)}`,
    },
    { name: words.cost, value: costIn(scope, total.cost) },
  ];
}

function capTiles({ byDay, byPerson }: SpendFigures, scope: StatsScope): StatsTile[] {
  const words = SPEND_WORDS[scope.language];
  const today = byDay.at(-1);
  const top = busiest(
    byPerson.flatMap(({ person, name = person, days }) =>
      days.filter(({ date }) => date === today?.date).map((day) => ({ ...day, name })),
    ),
  );
  return [
    { name: words.today, value: capText(today, scope), note: countText(today?.tokens ?? 0) },
    {
      name: words.topPerson,
      value: capText(top, scope),
      note: top && `${top.name} ${countText(top.tokens)}`,
    },
  ];
}

function dayChart({ byDay }: SpendFigures, { crew, chat, language, bars }: StatsScope): StatsChart {
  const words = SPEND_WORDS[language];
  return {
    title: words.chart,
    unit: "count",
    labels: bars,
    series: [{ name: USAGE_WORDS[language].tokens, tone: "busy", values: byDay.map(({ tokens }) => tokens) }],
    cap: chat === undefined ? { name: words.cap, value: crew.limits.tokensPerDay } : undefined,
  };
}

function dayTable({ byDay, total }: SpendFigures, scope: StatsScope): StatsTable {
  const words = SPEND_WORDS[scope.language];
  const ifCapped = (cell: string): string[] => (scope.chat === undefined ? [cell] : []);
  return [
    [words.by.day, ...usageHeader(scope), ...ifCapped(words.ofCap)],
    ...byDay
      .filter(({ tokens, cap }) => tokens > 0 || cap?.lifted)
      .toReversed()
      .map((day) => [day.date, ...usageCells(scope, day), ...ifCapped(capText(day, scope))]),
    [USAGE_WORDS[scope.language].total, ...usageCells(scope, total), ...ifCapped(NONE)],
  ];
}

function chatTable({ byChat }: SpendFigures, scope: StatsScope): StatsTable {
  const words = SPEND_WORDS[scope.language];
  return [
    [words.by.chat, ...usageHeader(scope), words.chatId],
    ...byChat.map((row) =>
      row.chat === DELETED_CHATS
        ? [words.deletedChats, ...usageCells(scope, row), NONE]
        : [row.name ?? row.chat, ...usageCells(scope, row), row.chat],
    ),
  ];
}

function personTable({ byPerson }: SpendFigures, scope: StatsScope): StatsTable {
  const words = SPEND_WORDS[scope.language];
  const ifCapped = (cells: string[]): string[] => (scope.chat === undefined ? cells : []);
  const capCells = (days: DaySpend[]): string[] => {
    const day = busiest(days);
    const lifted = days.filter(({ cap }) => cap?.lifted).map(({ date }) => date);
    return [day?.date ?? NONE, capText(day, scope), lifted.join(", ") || NONE];
  };
  return [
    [words.by.person, ...usageHeader(scope), ...ifCapped([words.busiestDay, words.ofCap, words.liftedOn])],
    ...byPerson.map((row) => [
      row.name || row.person,
      ...usageCells(scope, row),
      ...ifCapped(capCells(row.days)),
    ]),
  ];
}

function modelTable({ byModel }: SpendFigures, scope: StatsScope): StatsTable {
  return [
    [SPEND_WORDS[scope.language].by.model, ...usageHeader(scope)],
    ...byModel.map((row) => [row.model || USAGE_WORDS[scope.language].unknown, ...usageCells(scope, row)]),
  ];
}
