import { botsAskedFor, type Consent, holdsKeyword, says, SUMMONS } from "./consent.js";
import type { Member, Word } from "./members.js";
import type { BotId } from "./message.js";

export interface Hearing {
  words: readonly Word[];
  direct: boolean;
  self: BotId;
  members: readonly Member[];
  extraKeywords: readonly string[];
  /** The bot that the message quotes, or with which its sender opened the thread. */
  talkingTo: BotId | undefined;
}

export type Verdict = { takes: true; consent: Consent } | { takes: false; reason: string };

/** Whether a person's message is a request to this bot, and which bots its words allow it to @. */
export function judge(hearing: Hearing): Verdict {
  const { words, self, members } = hearing;
  const keyword = holdsKeyword(words, hearing.extraKeywords);
  const owners = ownersOf(hearing, keyword);
  if (!owners.includes(self)) {
    const reason = owners.length > 0 ? `it is for ${owners.join(", ")}` : "it addresses no bot of the crew";
    return { takes: false, reason };
  }
  // Bots that each answer alone have no consent for one another.
  const named = botsAskedFor(words, members).filter((bot) => !owners.includes(bot));
  return { takes: true, consent: keyword ? "all" : named };
}

/** The bots that start a run for this message. Every bot works out the same list. */
function ownersOf({ words, direct, self, members, talkingTo }: Hearing, keyword: boolean): BotId[] {
  if (direct) return [self];
  const lead = members.find((member) => member.lead)?.id;
  if (words.some((word) => word.kind === "bot")) {
    const addressed = addressedBots(words);
    if (lead !== undefined && addressed.includes(lead)) return [lead];
    return keyword ? addressed.slice(0, 1) : addressed;
  }
  if (lead !== undefined && says(words, [SUMMONS])) return [lead];
  const mentionsOthers = words.some((word) => word.kind === "person" || word.kind === "everyone");
  return talkingTo === undefined || mentionsOthers ? [] : [talkingTo];
}

/** The crew's bots among those whose mention starts a line, or else the first bot mentioned. */
function addressedBots(words: readonly Word[]): BotId[] {
  const bots = words.filter((word) => word.kind === "bot");
  const leading: typeof bots = [];
  let inRow = true;
  for (const word of words) {
    if (word.kind === "bot" && inRow) leading.push(word);
    if (word.kind === "text" || word.kind === "inset") {
      const lastLine = word.text.slice(word.text.lastIndexOf("\n") + 1);
      inRow = (inRow || word.text.includes("\n")) && /^(?:[\s,，、•*-]|\d{1,2}[.)、])*$/.test(lastLine);
    }
  }
  const addressed = leading.length > 0 ? leading : bots.slice(0, 1);
  return [...new Set(addressed.flatMap((bot) => bot.id ?? []))];
}
