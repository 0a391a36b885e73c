import { z } from "zod";
import { CREW_CHAT, type Chat, type ChatId, type Run, type RunId } from "../../core/state.js";
import { CHAT_NAME } from "../../runtime/chat-names.js";
import type { BotContext } from "../../runtime/feature.js";
import { postNotice } from "../../runtime/post-notice.js";
import { runIdFrom } from "../../runtime/run-id.js";
import { copyMode, MODE } from "../../runtime/saved-mode.js";
import { findRun } from "../../store/runs.js";
import type { Damage } from "../../store/store.js";
import { scoped } from "../../support/scoped.js";
import { DAMAGE_WORDS, type DamageWords } from "./words.js";

const RUNS_CONSULTED = 20;

/** A notice is a run, whose `data` lists the damage that it covers. That is how each is told only once. */
const toldSchema = z.array(z.string()).default([]);

export class Notifier {
  /** The ids of damage that needs nothing more. */
  readonly #done = new Set<string>();
  /** Chats with no run to show which bot is in them. They are told after their next one. */
  readonly #unreachable = new Set<ChatId>();

  constructor(private readonly runtime: BotContext) {}

  async tellChats(): Promise<void> {
    const { store, log } = this.runtime;
    const all = await store.damage();
    const chats = new Set(all.filter(({ id }) => !this.#done.has(id)).map(({ chat }) => chat));
    for (const chat of chats) {
      if (chat === CREW_CHAT || this.#unreachable.has(chat)) continue;
      try {
        // Saving the mode reads the state, and so may find more damage for the same notice.
        const { guessed = false } = await copyMode(store, chat);
        const damage = await store.damage(chat);
        if (await this.#tell(chat, damage, guessed)) for (const { id } of damage) this.#done.add(id);
      } catch (err) {
        log.error({ err, chat }, "could not tell the chat of its damage; will try again");
      }
    }
  }

  sawRunIn(chat: ChatId): void {
    this.#unreachable.delete(chat);
  }

  /** False if it has to be tried again. */
  async #tell(chat: ChatId, damage: Damage[], isModeLost: boolean): Promise<boolean> {
    const { store, crew } = this.runtime;
    const words = DAMAGE_WORDS[crew.language];
    const state = await store.read(chat);
    const untold = await this.#untold(state, damage);
    const losses = [...new Set(untold.flatMap((each) => lossOf(each, words) ?? []))];
    if (isModeLost && untold.some(({ document }) => (document?.kind ?? MODE.name) === MODE.name))
      losses.push(words.mode);
    if (untold[0] === undefined || losses.length === 0) return true;

    const latest = await this.#latestRun(state);
    if (latest === undefined) {
      this.#unreachable.add(chat);
      return false;
    }
    const run = noticeIdOf(untold[0]);
    return postNotice(
      {
        run,
        owner: latest.owner,
        place: { chat, direct: latest.place.direct },
        title: words.title,
        data: { damage: { told: untold.map(({ id }) => id) } },
        text: words.notice(losses),
      },
      this.runtime,
    );
  }

  async #untold(state: Chat, damage: Damage[]): Promise<Damage[]> {
    const told: string[] = [];
    for (const each of damage) {
      const notice = await findRun(this.runtime.store, state, noticeIdOf(each));
      told.push(...toldSchema.parse(notice?.data?.["damage"]?.["told"]));
    }
    return damage.filter(({ id }) => !told.includes(id));
  }

  async #latestRun({ id: chat, runs }: Chat): Promise<Pick<Run, "owner" | "place"> | undefined> {
    const { store, crew } = this.runtime;
    const canPost = ({ owner }: Pick<Run, "owner">): boolean =>
      crew.bots.some(({ id, app }) => id === owner && app);
    return (
      Object.values(runs).findLast(canPost) ??
      (await store.runs({ chat, count: RUNS_CONSULTED })).runs.find(canPost)
    );
  }
}

export const notifierOf = scoped((runtime: BotContext) => new Notifier(runtime));

function noticeIdOf({ id }: Damage): RunId {
  return runIdFrom(`damage/${id}`);
}

/** Undefined for the two documents that are rebuilt from others. */
function lossOf({ document, rolledBack }: Damage, words: DamageWords): string | undefined {
  if (document === undefined) return rolledBack ? words.latestChanges : words.state;
  const { kind, key } = document;
  if (kind === MODE.name || kind === CHAT_NAME.name || (kind === "memory" && key === "head"))
    return undefined;
  if (kind === "change") return words.change(key);
  return words.documents[kind] ?? words.otherDocument(kind);
}
