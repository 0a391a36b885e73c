import { z } from "zod";
import { lruCache } from "../../support/cache.js";
import type { Clock } from "../../support/clock.js";
import type { Api } from "../api/client.js";
import { list } from "../api/pagination.js";
import type { Failure, Feishu, Outcome } from "../port.js";

const ENTRIES_MAX = 10_000;
const NAME_MS = 6 * 3_600_000; // Then it is read again, since people change their names.
const REFUSAL_MS = 10 * 60_000; // Then it is asked again, since a scope may have been granted.
const MEMBER_PAGES_MAX = 10; // Of 100 each. Later members are looked up one by one.

const memberSchema = z.object({ member_id: z.string(), name: z.string().min(1) });
const contactSchema = z.object({
  data: z.object({ users: z.array(z.object({ name: z.string().nullish() })).nullish() }),
});
const NOT_FOUND: Failure = {
  ok: false,
  next: "give-up",
  detail: { zh: "飞书没有给出此人的姓名。", en: "Feishu gives no name for this person." },
};

/** Looks up people's names. Calls are metered, so names and permanent failures are both cached. */
export function openNames(api: Api, clock: Clock): Feishu["personName"] {
  const names = lruCache<string>(ENTRIES_MAX, { clock, afterMs: NAME_MS });
  const refusals = lruCache<Failure>(ENTRIES_MAX, { clock, afterMs: REFUSAL_MS });
  const inFlight = new Map<string, Promise<Outcome<string>>>();

  async function fromMembers(chat: string, openId: string): Promise<Outcome<string>> {
    const members = await list(api, {
      route: "members",
      path: `/im/v1/chats/${encodeURIComponent(chat)}/members`,
      query: { member_id_type: "open_id", page_size: 100 },
      row: memberSchema,
      pagesMax: MEMBER_PAGES_MAX,
      enough: (rows) => rows.some((row) => row.member_id === openId),
    });
    if (!members.ok) return members;
    for (const { member_id, name } of members.value) names.set(member_id, name);
    return found(names.get(openId));
  }

  async function fromContacts(openId: string): Promise<Outcome<string>> {
    const contact = await api({
      route: "contact",
      path: "/contact/v3/users/basic_batch",
      query: { user_id_type: "open_id" },
      body: { user_ids: [openId] },
      answer: contactSchema,
    });
    if (!contact.ok) return contact;
    const name = contact.value.data.users?.[0]?.name;
    if (name) names.set(openId, name);
    return found(name);
  }

  /** A missing scope is cached for the whole source, and another permanent failure only for this subject. */
  async function lookUp(
    source: string,
    subject: string,
    read: () => Promise<Outcome<string>>,
  ): Promise<Outcome<string>> {
    const key = `${source} ${subject}`;
    const known = refusals.get(source) ?? refusals.get(key) ?? inFlight.get(key);
    if (known !== undefined) return known;
    const reading = read();
    inFlight.set(key, reading);
    const outcome = await reading;
    inFlight.delete(key);
    if (!outcome.ok && outcome.next === "grant-scope") refusals.set(source, outcome);
    if (!outcome.ok && ["give-up", "not-permitted"].includes(outcome.next)) refusals.set(key, outcome);
    return outcome;
  }

  return async ({ chat }, openId) => {
    const name = names.get(openId);
    if (name !== undefined) return found(name);
    const member = await lookUp("members", `${chat} ${openId}`, () => fromMembers(chat, openId));
    if (member.ok) return member;
    const contact = await lookUp("contacts", openId, () => fromContacts(openId));
    // If both fail, prefer the first failure: it names a scope that every crew needs, or is transient.
    return contact.ok || member.next === "give-up" ? contact : member;
  };
}

function found(name: string | null | undefined): Outcome<string> {
  return name ? { ok: true, value: name } : NOT_FOUND;
}
