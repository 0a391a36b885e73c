import type { Crew } from "../../../config/crew.js";
import type { Run } from "../../../core/state.js";
import { type Consent, consentIn, covers, coversAnyone, mergeConsent } from "../../../protocol/consent.js";
import type { Word } from "../../../protocol/members.js";
import { escapeRegExp } from "../../../support/text.js";

/**
 * What a job needs so that its request has the run's consent, which may have come from the chat's mode, a schedule or
 * an older message. `own` are the texts of the request and its follow-ups, and `earlier` those that are played before.
 */
export function consentPatch(
  { consent, owner, webhook }: Run,
  own: string[],
  earlier: string[],
  crew: Crew,
): { mode?: "full" | "alone"; mentions?: string } {
  if (webhook || crew.bots.find(({ id }) => id === owner)?.delegation === "always") return {};
  const typed = typedConsent(own, crew);
  if (consent === "all") return typed === "all" ? {} : { mode: "full" };
  // A request inherits the consent of a message just before it.
  if (!coversAnyone(consent))
    return coversAnyone(typedConsent([...own, ...earlier], crew)) ? { mode: "alone" } : {};
  const missing = crew.bots.filter(({ id }) => id !== owner && covers(consent, id) && !covers(typed, id));
  return missing.length === 0 ? {} : { mentions: missing.map(({ name }) => `@${name}`).join(" ") };
}

function typedConsent(texts: string[], crew: Crew): Consent {
  const members = crew.bots.map(({ id, name }, at) => ({ id, name, shownAs: name, lead: at === 0 }));
  return texts.map((text) => consentIn(wordsIn(text, crew), members, crew.keywords)).reduce(mergeConsent, []);
}

/** A job's text as the bots will get it: there, `@` and a bot's name is a real mention. */
export function wordsIn(text: string, { bots }: Crew): Word[] {
  const names = bots.map(({ name }) => name).toSorted((a, b) => b.length - a.length);
  return text.split(new RegExp(`@(${names.map(escapeRegExp).join("|")})`)).map((piece, at) => {
    if (at % 2 === 0) return { kind: "text", text: piece };
    return { kind: "bot", id: bots.find(({ name }) => name === piece)?.id, name: piece, openId: "" };
  });
}
