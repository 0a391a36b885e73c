import type { ChatId, Company, Run } from "../core/state.js";
import type { Feishu, Outcome } from "../feishu/port.js";
import { lruCache } from "../support/cache.js";
import { BilingualError } from "../support/language.js";

const CACHED_MAX = 10_000;

/** Tells colleagues from people and bots of other companies, by Feishu's tenant keys. */
export class Companies {
  /** The app's own tenant key. Every event gives it, and the bot's presence keeps it across restarts. */
  ownTenant: string | undefined;
  readonly #lookedUp = lruCache<Company>(CACHED_MAX);

  constructor(private readonly feishu: Feishu) {}

  /** Calls Feishu only where a tenant key is missing. It throws where another try may succeed. */
  async of({ openId, tenant }: { openId: string; tenant?: string }, chat: ChatId): Promise<Company> {
    if (tenant && this.ownTenant) return tenant === this.ownTenant ? "own" : "other";
    const company = this.#lookedUp.get(openId) ?? (await this.#lookUp(openId, tenant, chat));
    if (company === undefined) return this.#fromMembers(openId, chat);
    if (company !== "unknown") this.#lookedUp.set(openId, company);
    return company;
  }

  /** As `of`, in the run's owner. What an earlier release has stored names no company. */
  async ofRequester(requester: Run["requester"], chat: ChatId): Promise<Company> {
    const { company = "unknown" } = requester;
    return company === "unknown" ? this.of(requester, chat) : company;
  }

  /** Undefined if the app may not read the chat's details. */
  async #lookUp(openId: string, tenant: string | undefined, chat: ChatId): Promise<Company | undefined> {
    const { feishu } = this;
    tenant ??= valueOf(await feishu.members(chat, openId))?.find((each) => each.openId === openId)?.tenant;
    if (tenant) this.ownTenant ??= valueOf(await feishu.ownTenant());
    if (tenant && this.ownTenant) return tenant === this.ownTenant ? "own" : "other";
    const isExternal = valueOf(await feishu.isExternal(chat));
    return isExternal === undefined ? undefined : isExternal ? "unknown" : "own";
  }

  /** For an app that has had no event yet and has no scope to ask with: a chat of one company is taken for its own. */
  async #fromMembers(openId: string, chat: ChatId): Promise<Company> {
    const members = valueOf(await this.feishu.members(chat)) ?? [];
    const tenant = members.find((each) => each.openId === openId)?.tenant;
    // The first event may have come during the look-ups.
    if (tenant && this.ownTenant) return tenant === this.ownTenant ? "own" : "other";
    return tenant && members.every((each) => each.tenant === tenant) ? "own" : "unknown";
  }
}

function valueOf<T>(outcome: Outcome<T>): T | undefined {
  if (outcome.ok) return outcome.value;
  if (outcome.next === "retry" || outcome.next === "wait") throw new BilingualError(outcome.detail);
  return undefined;
}
