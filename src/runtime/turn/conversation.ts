// Stores the conversation of a chat or thread. conversation-messages.ts shows it to a model.
import { z } from "zod";
import type { Run, RunId } from "../../core/state.js";
import { headOf } from "../../protocol/cut.js";
import type { DocumentKind, Store } from "../../store/store.js";
import { estimateTokens } from "../../support/text.js";
import type { BotContext } from "../feature.js";
import { type ConversationOptions, type Exchange, exchangeOf, exchangeSchema, tokensOf } from "./exchange.js";

/** From old to new: `older`, `unsummed`, `exchanges`. */
const conversationSchema = z.object({
  exchanges: z.array(exchangeSchema),
  /** When it was last cleared. */
  since: z.number().optional(),
  /** Exchanges that no longer fit, until a summary holds them. */
  unsummed: z.array(exchangeSchema).optional(),
  /** The run whose exchange last moved some there. */
  overflowedBy: z.string().optional(),
  /** The runs of the exchanges before those. `read_more` reads them from the archive. */
  older: z.array(z.string()).optional(),
  summary: z.object({ text: z.string(), ownTextOnly: z.boolean() }).optional(),
});
export type Conversation = z.infer<typeof conversationSchema>;

const CONVERSATION: DocumentKind<Conversation> = {
  name: "conversation",
  schema: conversationSchema,
  empty: () => ({ exchanges: [] }),
  renameBots(conversation, { id }) {
    const renamed = (exchange: Exchange): Exchange => ({
      ...exchange,
      lines: exchange.lines.map((line) => ({ ...line, answerOf: line.answerOf && id(line.answerOf) })),
    });
    const { exchanges, unsummed } = conversation;
    return { ...conversation, exchanges: exchanges.map(renamed), unsummed: unsummed?.map(renamed) };
  },
};

/** Of the conversation's tokens. */
export const SUMMARY_SHARE = 0.15;
/** What is kept is billed uncached after each summary, so a conversation is trimmed far and seldom. */
const KEPT_SHARE = 0.4;
const UNSUMMED_SHARE = 2;
const OLDER_MAX = 500;
const PREFACE_TOKENS = 40; // The cut line before the exchanges, and the mark around it and the summary.

export function conversationOptionsOf({
  store,
  wording,
  crew,
}: Pick<BotContext, "store" | "wording" | "crew">): ConversationOptions {
  return { store, wording, tokensMax: crew.limits.historyTokens };
}

export function readConversation({ place }: Run, store: Store): Promise<Conversation> {
  return store.readDocument(place.chat, CONVERSATION, place.thread ?? "chat");
}

function change(
  { place }: Pick<Run, "place">,
  store: Store,
  edit: (current: Conversation) => Conversation,
): Promise<Conversation> {
  return store.updateDocument(place.chat, CONVERSATION, place.thread ?? "chat", edit);
}

/** Adds a finished run to its conversation. True if that has left talk to sum up. Doing it twice is harmless. */
export async function appendToConversation(run: Run, options: ConversationOptions): Promise<boolean> {
  const { store, tokensMax } = options;
  const exchange = await exchangeOf(run, options);
  if (exchange === undefined) return false;
  const after = await change(run, store, (current) => {
    if (runsIn(current).includes(run.id) || run.createdAt < (current.since ?? 0)) return current;
    const all = [...current.exchanges, exchange];
    const room = tokensMax - (runsIn(current).length > current.exchanges.length ? prefaceTokens(current) : 0);
    if (all.length === 1 || tokensOf(all) <= room) return { ...current, exchanges: all };
    const exchanges = all.slice(-Math.max(newest(all, tokensMax * KEPT_SHARE).length, 1));
    const unsummed = [...(current.unsummed ?? []), ...all.slice(0, -exchanges.length)];
    // While summaries keep failing, the oldest talk can only be read back.
    const excess = unsummed.length - newest(unsummed, tokensMax * UNSUMMED_SHARE).length;
    return retire({ ...current, exchanges, unsummed, overflowedBy: run.id }, unsummed.slice(0, excess));
  });
  return after.overflowedBy === run.id;
}

/** Puts a summary in place of the old one and of the exchanges that were unsummed in `base`. */
export async function saveSummary(
  run: Run,
  base: Conversation,
  text: string,
  { store, tokensMax }: ConversationOptions,
): Promise<void> {
  // A model may write more than it was asked to. The cut line below the summary leads to the talk itself.
  const fits = (tokensMax * SUMMARY_SHARE) / Math.max(estimateTokens(text), 1);
  const sources = [base.summary ?? [], base.unsummed ?? []].flat();
  const summary = {
    text: headOf(text, Math.floor(text.length * fits)),
    ownTextOnly: sources.every(({ ownTextOnly }) => ownTextOnly),
  };
  await change(run, store, (current) =>
    current.since === base.since && current.summary?.text === base.summary?.text
      ? retire({ ...current, summary }, base.unsummed ?? [])
      : current,
  );
}

/** Keeps only the ids of these unsummed exchanges. */
function retire(conversation: Conversation, retired: readonly Exchange[]): Conversation {
  const { older = [], unsummed = [] } = conversation;
  const ids = retired.map(({ run }) => run);
  return {
    ...conversation,
    older: [...new Set([...older, ...ids])].slice(-OLDER_MAX),
    unsummed: unsummed.filter(({ run }) => !ids.includes(run)),
  };
}

/** Clears the conversation. Runs that began before this one are not added to it later. */
export async function clearConversation(run: Run, store: Store): Promise<void> {
  await change(run, store, (current) =>
    current.since === run.createdAt ? current : { exchanges: [], since: run.createdAt },
  );
}

/** Removes a run's exchange, for retention. The summary goes too if it may have been made from that. */
export async function removeFromConversation(run: Pick<Run, "id" | "place">, store: Store): Promise<void> {
  await change(run, store, (current) => {
    const { exchanges, unsummed, older = [], summary } = current;
    const isListed = runsIn(current).includes(run.id);
    const isSummed = isListed ? older.includes(run.id) : older.length >= OLDER_MAX;
    if (!isListed && !(isSummed && summary)) return current;
    const isOther = (exchange: Exchange): boolean => exchange.run !== run.id;
    return {
      ...current,
      exchanges: exchanges.filter(isOther),
      unsummed: unsummed?.filter(isOther),
      older: older.filter((id) => id !== run.id),
      summary: isSummed ? undefined : summary,
    };
  });
}

/** The room that is kept before the exchanges, once some are left out. */
export function prefaceTokens({ summary }: Conversation): number {
  return estimateTokens(summary?.text ?? "") + PREFACE_TOKENS;
}

export function runsIn({ older = [], unsummed = [], exchanges }: Conversation): RunId[] {
  return [...older, ...[...unsummed, ...exchanges].map(({ run }) => run)];
}

/** The newest exchanges that fit. */
export function newest(exchanges: readonly Exchange[], tokensMax: number): Exchange[] {
  let tokens = 0;
  return exchanges.slice(
    exchanges.findLastIndex((exchange) => (tokens += tokensOf([exchange])) > tokensMax) + 1,
  );
}
