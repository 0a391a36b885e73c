import { escapeRegExp, foldName } from "../support/text.js";
import { HIDDEN, linesOf, proseOf } from "./code.js";
import { type Member, namesOf, type Word } from "./members.js";
import type { BotId } from "./message.js";

/** The bots that an owner may @. */
export type Consent = "all" | BotId[];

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

// "不要群内协作" and "don't ask coder" hold the words, and mean the opposite.
const NOT_NEGATED =
  "(?<!(?:不要|不用|不必|不需要|不许|无需|禁止|(?<![分特个区类级])别)(?:再|去|进行)?\\s*|\\b(?:don['’]?t|not|never|no need to)\\s+)";
const ASKING = "(?:让|叫|喊|问问|问一?下|请教|交给|派给|\\b(?:ask|tell|have|let|get)\\s(?:the\\s)?)\\s*";
const AND = "\\s*(?:[、,和跟与及]|还有|\\band\\b)\\s*";
// Bots are named after their trade, so "让测试通过" and "叫开发环境" ask for nobody.
const NOT_A_BOT = "(?!通过|用例|环境|人员|同学|者|工具|文档|数据|结果|代码|脚本|流程|效率)";

/** What the person typed themselves: no code and no quotation. */
function typedText(words: readonly Word[]): string {
  const text = words.map((word) => (word.kind === "text" ? word.text : HIDDEN)).join("");
  const typed = linesOf(text).map((line) => (/^\s*>/.test(line.text) ? "" : proseOf(line)));
  return foldName(typed.join("\n"));
}

/** A pattern for the phrase, as whole words where the script has spaces between words. */
export function phrase(text: string): string {
  return `${/^\w/.test(text) ? "(?<!\\w)" : ""}${escapeRegExp(text)}${/\w$/.test(text) ? "(?!\\w)" : ""}`;
}

export function says(words: readonly Word[], keywords: readonly string[]): boolean {
  const any = keywords.map((keyword) => phrase(foldName(keyword))).join("|");
  return new RegExp(`(?=${any})${NOT_NEGATED}`).test(typedText(words));
}

export function holdsKeyword(words: readonly Word[], extraKeywords: readonly string[]): boolean {
  return says(words, [...KEYWORDS, ...extraKeywords]);
}

/** The bots that the person mentions, or asks for by name. */
export function botsAskedFor(words: readonly Word[], members: readonly Member[]): BotId[] {
  const patternOf = (member: Member): string =>
    namesOf(member)
      .map((name) => phrase(foldName(name)))
      .join("|");
  const name = `@?(?:${members.map(patternOf).join("|")})${NOT_A_BOT}`;
  const asks = new RegExp(`(?=${ASKING})${NOT_NEGATED}${ASKING}${name}(?:${AND}${name})*`, "g");
  const asked = (typedText(words).match(asks) ?? []).join("\n");
  return members
    .filter(
      (member) =>
        new RegExp(patternOf(member)).test(asked) ||
        words.some((word) => word.kind === "bot" && word.id === member.id),
    )
    .map((member) => member.id);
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
  if (typed === "all" || earlier.consent === "all") return "all";
  return [...new Set([...earlier.consent, ...typed])];
}
