import type { Member } from "../a2a/members.js";
import type { BotId } from "../a2a/message.js";
import type { Crew } from "../config/crew.js";
import type { Failure, Feishu, Outcome } from "../feishu/port.js";
import type { ChatId } from "../run/state.js";
import type { Store } from "../store/store.js";
import type { Log } from "../support/log.js";
import { foldName } from "../support/text.js";

const REMEMBERED_MAX = 2000; // Then the oldest are forgotten, and looked up again if needed.

/** Which ids this app has for the other bots of its crew. An open_id is per app. */
export class Peers {
  readonly #ids = new Map<BotId, string>();
  readonly #inChat = new Map<ChatId, Set<BotId>>();
  readonly #senders = new Map<string, string>();

  constructor(private readonly parts: { crew: Crew; store: Store; feishu: Feishu; log: Log }) {}

  /** The crew, under the names that its bots have in Feishu. */
  async members(): Promise<Member[]> {
    const presences = await this.parts.store.presences();
    return this.parts.crew.bots.map(({ id, name, role, app }) => ({
      id,
      name,
      lead: role === "lead",
      shownAs: app && (presences.find((presence) => presence.bot === id)?.feishuName ?? name),
    }));
  }

  /** A person mentioned the bot. That serves where the chat's bots cannot be listed. */
  sawMention(chat: ChatId, bot: BotId, openId: string): void {
    if (!this.#ids.has(bot)) this.#ids.set(bot, openId);
    remember(this.#inChat, chat, new Set([...(this.#inChat.get(chat) ?? []), bot]));
  }

  /** A bot sent this message. Which bot it was is known from the store, never from the text. */
  sawMessage(messageId: string, senderOpenId: string): void {
    remember(this.#senders, messageId, senderOpenId);
  }

  /** The peers that are in the chat now. If Feishu does not say, those last known to be. */
  async inChat(chat: ChatId): Promise<{ openIds: Map<BotId, string>; failure?: Failure }> {
    const listed = await this.parts.feishu.botsIn(chat);
    if (listed.ok) {
      const present = new Set<BotId>();
      for (const { id, shownAs } of await this.members()) {
        const rows = listed.value.filter(
          (row) => shownAs !== undefined && foldName(row.name) === foldName(shownAs),
        );
        const row = rows.length === 1 ? rows[0] : rows.find(({ openId }) => openId === this.#ids.get(id));
        if (row) this.#ids.set(id, row.openId);
        if (row) present.add(id);
        else if (rows.length > 1)
          this.parts.log.warn({ chat, peer: id }, "several bots in the chat have its name");
      }
      remember(this.#inChat, chat, present);
    } else {
      this.parts.log.warn({ chat, detail: listed.detail }, "could not list the chat's bots");
    }
    const present = this.#inChat.get(chat);
    const openIds = new Map([...this.#ids].filter(([bot]) => present?.has(bot)));
    return listed.ok ? { openIds } : { openIds, failure: listed };
  }

  /** The id of the bot that posted `messageId`; undefined if the chat's list does not show it. */
  async senderOf(
    chat: ChatId,
    bot: BotId,
    messageId: string | undefined,
  ): Promise<Outcome<string | undefined>> {
    const exact = this.#senders.get(messageId ?? "");
    if (exact !== undefined) this.#ids.set(bot, exact);
    const known = this.#ids.get(bot);
    if (known !== undefined) return { ok: true, value: known };
    const { openIds, failure } = await this.inChat(chat);
    const found = this.#senders.get(messageId ?? "") ?? openIds.get(bot);
    return found === undefined && failure ? failure : { ok: true, value: found };
  }
}

function remember<T>(map: Map<string, T>, key: string, value: T): void {
  map.delete(key);
  map.set(key, value);
  for (const oldest of map.keys()) {
    if (map.size <= REMEMBERED_MAX) break;
    map.delete(oldest);
  }
}
