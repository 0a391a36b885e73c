import { escapeRegExp, foldName } from "../support/text.js";
import { HIDDEN, linesOf, proseOf } from "./code.js";
import { type Member, namesOf, type Word } from "./members.js";
import type { BotId } from "./message.js";

/** The bots that an owner may @. */
export type Consent = "all" | BotId[];

/** A chat's standing consent: by people's words, never, or always. */
export const MODES = ["normal", "alone", "full"] as const;
export type Mode = (typeof MODES)[number];

/** With this keyword a message needs no mention: the lead takes it. */
export const SUMMONS = "群内协作";

const KEYWORDS = [
  SUMMONS,
  "分配任务",
  "协作完成",
  "大家一起",
  "各自负责",
  "work together",
  "as a team",
  "team up",
  "assign tasks",
  "split the work",
  "collaborate",
  "delegate this",
];

export const FOLLOW_UP_MS = 10 * 60_000;

// "不要用群内协作" and "no need to ask coder" hold the words and mean the opposite; "要不要" and "不如" do not.
const NEGATION = /[不没勿]|(?<![分特个区类级])别|禁止|无需|n['’]t\b|\b(?:not|no|never|without|dont)\b/;
const NO_NEGATION = /(.)[不没]\1|不如|不妨|不然|要不|不错|不行就|没问题|why not|why don['’]t/g;
const NEGATION_REACH = { han: 6, words: 4 };

const ASKING =
  "(?<!怎么|如何|怎样)(?:让|叫|喊|问问|问一?下|请教|交给|派给|\\b(?:ask|tell|let)\\s(?:the\\s)?)\\s*";
// These ask for a bot only before a verb: "请测试一下" and "we have debug logs" do not.
const ASKING_WEAKLY = "(?:请|找|麻烦|\\b(?:have|get)\\s(?:the\\s)?)\\s*";
const TO_DO = "(?=\\s*(?:看|来|帮|改|查|验证|确认|处理|to\\s|take\\s|look|check|review|fix))";
const AND = "\\s*(?:[、,和跟与及]|还有|\\band\\b)\\s*";
/** Bots are named after their trade, so "让测试通过" and "@开发者" mean no bot. */
export const NOT_A_BOT =
  "(?![都全]?通过|用例|环境|人员|同学|者|组|团队|工具|文档|数据|结果|代码|脚本|流程|效率|覆盖率|[/.-]\\w)";
const LINK = /\[[^[\]\n]{0,200}\]\(https?:[^\s)]*\)|https?:\/\/[!-~]+/g;

/** What the person typed themselves: no code, no quotation, and no link or its title. */
function typedText(words: readonly Word[]): string {
  const text = words.map((word) => (word.kind === "text" ? word.text : HIDDEN)).join("");
  const typed = linesOf(text).map((line) => (/^\s*>/.test(line.text) ? "" : proseOf(line)));
  return foldName(typed.join("\n").replace(LINK, HIDDEN))
    .replace(/[^\S\n]+/g, " ")
    .replace(/\s{2,}/g, "\n");
}

/** The matches of a pattern, apart from those that the words just before them, in the same clause, deny. */
function find(words: readonly Word[], pattern: string): { meant: string[]; denied: string[] } {
  const text = typedText(words);
  const found = { meant: [] as string[], denied: [] as string[] };
  for (const { 0: match, index } of text.matchAll(new RegExp(pattern, "g"))) {
    const clause =
      text
        .slice(Math.max(index - 40, 0), index)
        .split(/[,.;:!?。\n]/)
        .at(-1)
        ?.replace(NO_NEGATION, "")
        .trim() ?? "";
    const near = /[a-z]$/.test(clause)
      ? clause.split(" ").slice(-NEGATION_REACH.words).join(" ")
      : clause.slice(-NEGATION_REACH.han);
    found[NEGATION.test(near) ? "denied" : "meant"].push(match);
  }
  return found;
}

/** A pattern for the phrase, as whole words where the script has spaces between words. */
export function phrase(text: string): string {
  return `${/^\w/.test(text) ? "(?<!\\w)" : ""}${escapeRegExp(text)}${/\w$/.test(text) ? "(?!\\w)" : ""}`;
}

function anyOf(phrases: readonly string[]): string {
  return phrases.map((each) => phrase(foldName(each))).join("|");
}

export function says(words: readonly Word[], keywords: readonly string[]): boolean {
  return find(words, anyOf(keywords)).meant.length > 0;
}

export function holdsKeyword(words: readonly Word[], extraKeywords: readonly string[]): boolean {
  return says(words, [...KEYWORDS, ...extraKeywords]);
}

function askingFor(members: readonly Member[]): string {
  const name = `@?(?:${anyOf(members.flatMap(namesOf))})${NOT_A_BOT}`;
  const names = `${name}(?:${AND}${name})*`;
  return `${ASKING}${names}|${ASKING_WEAKLY}${names}${TO_DO}`;
}

/** Whether the words could ask for a bot whose name is not known yet. */
export function mayAskForBot(words: readonly Word[]): boolean {
  return find(words, `${ASKING}|${ASKING_WEAKLY}.{1,30}?${TO_DO}`).meant.length > 0;
}

/** The bots that the person mentions, or asks for by name. */
export function botsAskedFor(words: readonly Word[], members: readonly Member[]): BotId[] {
  const asked = find(words, askingFor(members)).meant.join("\n");
  const mentioned = (id: BotId): boolean => words.some((word) => word.kind === "bot" && word.id === id);
  return members
    .filter((member) => mentioned(member.id) || new RegExp(anyOf(namesOf(member))).test(asked))
    .map(({ id }) => id);
}

/** Whether the person says no to a collaboration or to a bot. That ends the consent that they had given. */
export function withdraws(
  words: readonly Word[],
  members: readonly Member[],
  extraKeywords: readonly string[],
): boolean {
  return find(words, `${anyOf([...KEYWORDS, ...extraKeywords])}|${askingFor(members)}`).denied.length > 0;
}

export function covers(consent: Consent, bot: BotId): boolean {
  return consent === "all" || consent.includes(bot);
}

export function coversAnyone(consent: Consent): boolean {
  return consent === "all" || consent.length > 0;
}

/** A message's own consent, with that of the person's last message if it follows closely enough. */
export function withFollowUp(
  typed: Consent,
  sentAt: number,
  earlier: { consent: Consent; at: number } | undefined,
): Consent {
  if (earlier === undefined || sentAt < earlier.at || sentAt - earlier.at > FOLLOW_UP_MS) return typed;
  return united(earlier.consent, typed);
}

export function united(one: Consent, other: Consent): Consent {
  return one === "all" || other === "all" ? "all" : [...new Set([...one, ...other])];
}

export function inMode(mode: Mode | undefined, consent: Consent): Consent {
  return mode === "alone" ? [] : mode === "full" ? "all" : consent;
}
