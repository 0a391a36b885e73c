import { type Consent, consentIn, holdsKeyword, mentionsIn, leadKeywordIn } from "./consent.js";
import { type IgnoreReason, ignoreReason } from "./ignored.js";
import type { Member, Word } from "./members.js";
import type { BotId } from "./message.js";

/**
 * Why a message goes to a bot. `addressed`: by a mention, a quote, the keyword or a direct chat. `thread`: it is in a
 * thread that its sender opened with that bot. `overheard`: it may be for the bot, or just talk among people.
 */
export type Contact = "addressed" | "thread" | "overheard";

export interface AddressingInput {
  words: readonly Word[];
  direct: boolean;
  self: BotId;
  members: readonly Member[];
  extraKeywords: readonly string[];
  /** The bot that the message goes to if it mentions nobody or, with `isCertain`, whomever it mentions. */
  talkingTo: { bot: BotId; contact: Contact; isCertain?: true } | undefined;
}

export type AddressingResult =
  | { takes: true; contact: Contact; consent: Consent }
  | ({ takes: false } & IgnoreReason);

const LIST_MARKS = /^(?:[\s,，、•*-]|\d{1,2}[.)、])*$/;
const CONJUNCTION = /^[\s,，、]*(?:[和跟与及&+/＆]|以及|还有|and)?[\s,，、]*$/i;
/** In `@开发 和 @测试 对一下接口` the word means "with", and only the first bot is addressed. */
const CONFERRING = /^\s*(?:对一?下|对接|对齐|核对|商量|沟通|确认一?下)/;

/** Whether a person's message is a request to this bot, and which bots its words allow it to @. */
export function resolveAddressing(input: AddressingInput): AddressingResult {
  const { words, self, members, extraKeywords } = input;
  const { owners, contact } = ownersOf(input);
  if (!owners.includes(self)) {
    const reason =
      owners.length > 0 ? ignoreReason("for-other-bots", owners.join(", ")) : ignoreReason("for-no-bot");
    return { takes: false, ...reason };
  }
  // In talk among people, words such as 大家一起 are not about the bots.
  if (contact === "overheard" && leadKeywordIn(words) === undefined)
    return { takes: true, contact, consent: [] };
  // Where several bots are addressed, each answers by itself and may not @ the others.
  const consent = consentIn(words, members, extraKeywords);
  const others = consent === "all" ? consent : consent.filter((bot) => !owners.includes(bot));
  return { takes: true, contact, consent: others };
}

/** The bots that start a run for this message. Every bot works out the same list. */
function ownersOf(input: AddressingInput): { owners: BotId[]; contact: Contact } {
  const { words, direct, self, members, extraKeywords, talkingTo } = input;
  if (direct) return { owners: [self], contact: "addressed" };
  if (talkingTo?.isCertain) return { owners: [talkingTo.bot], contact: talkingTo.contact };
  const lead = members.find((member) => member.lead)?.id;
  if (words.some((word) => word.kind === "bot")) {
    const addressed = addressedBots(words);
    if (lead !== undefined && addressed.includes(lead)) return { owners: [lead], contact: "addressed" };
    const owners = holdsKeyword(words, extraKeywords) ? addressed.slice(0, 1) : addressed;
    return { owners, contact: "addressed" };
  }
  const keyword = leadKeywordIn(words);
  if (lead !== undefined && keyword !== undefined) {
    const addressed = keyword === "alone" || talkingTo?.contact === "addressed";
    return { owners: [lead], contact: addressed ? "addressed" : "overheard" };
  }
  const mentionsOthers = words.some((word) => word.kind === "person" || word.kind === "everyone");
  if (talkingTo === undefined || mentionsOthers) return { owners: [], contact: "overheard" };
  return { owners: [talkingTo.bot], contact: talkingTo.contact };
}

/** The crew's bots in each row of mentions that starts a line, or else in the first row that is not negated. */
function addressedBots(words: readonly Word[]): BotId[] {
  const rows = rowsOf(words);
  const refused = new Set<Word>(
    mentionsIn(words).flatMap(({ bot, stance }) => (stance === "refused" ? bot : [])),
  );
  const leading = rows.filter((row) => row.startsLine);
  const first = rows.find(({ bots }) => bots.some((bot) => !refused.has(bot))) ?? rows[0];
  const bots = leading.length > 0 ? leading.flatMap((row) => row.bots) : (first?.bots ?? []);
  return [...new Set(bots.flatMap((bot) => bot.id ?? []))];
}

interface Row {
  startsLine: boolean;
  bots: Extract<Word, { kind: "bot" }>[];
}

/** Mentions with nothing between them but spaces, commas or "and". Only rows that hold a bot. */
function rowsOf(words: readonly Word[]): Row[] {
  const rows: Row[] = [];
  let gap = "\n";
  for (const [at, word] of words.entries()) {
    if (word.kind === "text" || word.kind === "inset") {
      gap += word.text;
      continue;
    }
    const next = words[at + 1];
    const confers = /[和跟与]/.test(gap) && next?.kind === "text" && CONFERRING.test(next.text);
    const breaksLine = gap.includes("\n");
    if (breaksLine || confers || !(CONJUNCTION.test(gap) || LIST_MARKS.test(gap)))
      rows.push({
        startsLine: breaksLine && LIST_MARKS.test(gap.slice(gap.lastIndexOf("\n") + 1)),
        bots: [],
      });
    if (word.kind === "bot") rows.at(-1)?.bots.push(word);
    gap = "";
  }
  return rows.filter(({ bots }) => bots.length > 0);
}
