import type { Place, Run } from "../core/state.js";
import { type IgnoreReason, ignoreReason } from "../protocol/ignored.js";
import { foldName } from "../support/text.js";
import type { Crew } from "./crew.js";

type Someone = Pick<Run["requester"], "unionId" | "company">;

/** Why this person is shut out of this chat, by their company or by `allow` in crew.yaml. Undefined if they are not. */
export function denialReason(crew: Crew, { chat, direct }: Place, person: Someone): IgnoreReason | undefined {
  const { admins, allow } = crew;
  const { unionId } = person;
  if (admins.includes(unionId)) return undefined;
  const outsider = outsiderReason(crew, person);
  if (outsider) return outsider;
  if (allow.users.length > 0 && !isListed(crew, unionId)) return ignoreReason("user-not-allowed", unionId);
  if (!direct && allow.chats.length > 0 && !allow.chats.includes(chat))
    return ignoreReason("chat-not-allowed", chat);
  return undefined;
}

/** Why a person or a bot that may be of another company is ignored. Undefined for a colleague and for a guest. */
export function outsiderReason(crew: Crew, { unionId, company = "own" }: Someone): IgnoreReason | undefined {
  if (company === "own" || isListed(crew, unionId)) return undefined;
  return ignoreReason(company === "other" ? "other-company" : "unknown-company", unionId);
}

/** A name in `allow.bots` does not count, since another company can give its bot any name. */
function isListed({ admins, allow }: Crew, unionId: string): boolean {
  return [admins, allow.users, allow.guests, allow.bots].some((ids) => ids.includes(unionId));
}

/**
 * Whether the requester may use files and the shell. Anyone in the company can open an unobserved direct
 * chat, so there it takes an admin or an entry in `allow.users`.
 */
export function mayUseWorkspace(
  crew: Crew,
  { place, requester, webhook }: Pick<Run, "place" | "requester" | "webhook">,
): boolean {
  if (webhook) return true; // The operator has named its chat.
  if (requester.bot) return isTrustedBot(crew, requester);
  if (denialReason(crew, place, requester)) return false;
  return !place.direct || [...crew.admins, ...crew.allow.users].includes(requester.unionId);
}

/**
 * Whether `allow.bots` lists a foreign bot, by union_id or by name. A bot that shares its name with another
 * arrives here with its name altered, so it matches only by union_id.
 */
export function isTrustedBot({ allow }: Crew, { unionId, name }: Run["requester"]): boolean {
  return allow.bots.some((entry) =>
    entry.startsWith("on_") ? entry === unionId : foldName(entry) === foldName(name),
  );
}
