// Builds what a model is shown of a conversation: its stored exchanges, and those of the chat's live runs.
import { waitsOnlyForPeople } from "../../core/people.js";
import { type Chat, isInProgress, type Run, type RunId } from "../../core/state.js";
import type { ModelMessage } from "../../model/model.js";
import { cutLine, READ_MORE } from "../../protocol/cut.js";
import { marked } from "../../protocol/markup.js";
import type { BotId } from "../../protocol/message.js";
import { findRun } from "../../store/runs.js";
import { scoped } from "../../support/scoped.js";
import { type Conversation, newest, prefaceTokens, readConversation, runsIn } from "./conversation.js";
import { textId } from "./cuts.js";
import {
  type ConversationOptions,
  type Exchange,
  exchangeOf,
  isPartOfConversation,
  plainLines,
  tokensOf,
} from "./exchange.js";

/** In an id of `read_more`: the exchanges before that run's. */
export const BEFORE = "before";
const PAGE = { tokens: 6000, exchanges: 50 };

/** Gets each mark and answer that carries no outside text. */
type OnOwnText = (text: string) => void;
type Talk = Pick<Exchange, "lines" | "ownTextOnly">;
/** A chat can have hundreds of live runs, so the exchange of one is built only if it is shown. */
type Listed = Exchange | (Pick<Exchange, "run" | "at" | "by"> & { live: Run });

/** For each process. A run that changes is a new object, so no entry goes stale. */
const liveExchanges = scoped(() => new WeakMap<Run, Promise<Exchange | undefined>>());
const markOf = scoped(({ from, text }: Exchange["lines"][number]) => marked("message", { from }, text));

/** What was said before this run's request, in the same chat or thread, as `self` should see it. */
export async function loadConversation(
  run: Run,
  self: BotId,
  options: ConversationOptions,
  onOwnText: OnOwnText,
): Promise<ModelMessage[]> {
  const { store, tokensMax } = options;
  const { chat, conversation, exchanges } = await readAround(
    run,
    (other) => other.createdAt <= run.createdAt,
    options,
  );
  // A worker starts later, and gets what was said meanwhile after the request.
  const listed = exchanges.filter(({ at = 0 }) => self === run.owner || at <= run.createdAt);
  const isListed = listed.some((exchange) => exchange.run === run.follows);
  const followedRun =
    run.follows === undefined || isListed ? undefined : await findRun(store, chat, run.follows);
  const followed = followedRun && (await exchangeOf(followedRun, options));

  const { summary, older = [] } = conversation;
  const extra = followed ? [followed] : [];
  const fitting = await readNewest(listed, options);
  const isWhole =
    older.length === 0 && fitting.length === listed.length && tokensOf([...extra, ...fitting]) <= tokensMax;
  const shown = isWhole
    ? fitting
    : newest(fitting, tokensMax - prefaceTokens(conversation) - tokensOf(extra));
  const preface = prefaceOf(summary, older.length + listed.length - shown.length, shown[0]?.run ?? run.id);
  return messagesOf([preface, ...extra, ...shown], self, onOwnText);
}

/** The talk that awaits a summary, in the very messages with which `self`'s last turn began. */
export function unsummedMessages(
  { summary, older = [], unsummed = [] }: Conversation,
  self: BotId,
): ModelMessage[] {
  const [first] = unsummed;
  return first ? messagesOf([prefaceOf(summary, older.length, first.run), ...unsummed], self) : [];
}

/** What the requester has said in this conversation since the run began, as marked data. What was `heard` is left out. */
export async function saidSince(
  run: Run,
  heard: { isNew(id: RunId): boolean; texts: readonly string[] },
  options: ConversationOptions,
  onOwnText: OnOwnText,
): Promise<string[]> {
  const { unionId } = run.requester;
  const isLater = (other: Run): boolean =>
    other.createdAt > run.createdAt && other.requester.unionId === unionId;
  const requests = (await readAround(run, isLater, options)).exchanges.filter(
    ({ run: id, at = 0, by }) => at > run.createdAt && by === unionId && heard.isNew(id),
  );
  const shown = await readNewest(requests, options, (exchange) => ({
    ...exchange,
    lines: exchange.lines.slice(0, 1).filter(({ text }) => !heard.texts.includes(text)),
  }));
  const missing = requests.length - shown.length;
  return [
    ...(missing > 0 ? [cutLine(`${missing} messages`, "chat_history", {})] : []),
    ...shown.flatMap(({ run: id, lines, ownTextOnly }) =>
      lines.map(({ from, text }) => {
        const message = marked("message", { from, run: id }, text);
        if (ownTextOnly) onOwnText(message);
        return message;
      }),
    ),
  ];
}

/** The requester's runs before this one in its conversation, newest first. */
export async function* earlierRunsOf(run: Run, options: ConversationOptions): AsyncGenerator<Run> {
  const { chat, exchanges } = await readAround(run, (other) => other.createdAt <= run.createdAt, options);
  const own = exchanges.filter(({ at = 0, by }) => at <= run.createdAt && by === run.requester.unionId);
  for (const { run: id } of own.slice(-PAGE.exchanges).toReversed()) {
    const found = await findRun(options.store, chat, id);
    if (found && !found.erased) yield found;
  }
}

/** The newest page of the exchanges before one run's, in the conversation of `run`. */
export async function talkBefore(cursor: RunId, run: Run, options: ConversationOptions): Promise<string> {
  const isEarlier = (other: Run): boolean => other.createdAt <= run.createdAt;
  const { chat, conversation, exchanges } = await readAround(run, isEarlier, options);
  const all = [...(conversation.older ?? []), ...exchanges.map((exchange) => exchange.run)];
  const rest = all.includes(cursor) ? all.slice(0, all.indexOf(cursor)) : all;
  const page: Exchange[] = [];
  for (const id of rest.slice(-PAGE.exchanges).toReversed()) {
    const known = exchanges.find((exchange) => exchange.run === id);
    const archived = known ? undefined : await findRun(options.store, chat, id);
    const exchange = known ? await read(known, options) : archived && (await exchangeOf(archived, options));
    page.unshift(exchange ?? { run: id, lines: [] });
    if (tokensOf(page) >= PAGE.tokens) break;
  }
  const preface = prefaceOf(undefined, rest.length - page.length, page[0]?.run ?? cursor);
  return plainLines([preface, ...page].flatMap(({ lines }) => lines));
}

function messagesOf(talk: readonly Talk[], self: BotId, onOwnText?: OnOwnText): ModelMessage[] {
  const messages: ModelMessage[] = [];
  for (const { lines, ownTextOnly } of talk) {
    for (const line of lines) {
      const last = messages.at(-1);
      const isOwnAnswer = line.answerOf === self;
      const content = isOwnAnswer ? line.text : markOf(line);
      if (ownTextOnly) onOwnText?.(content);
      if (isOwnAnswer) messages.push({ role: "assistant", content });
      else if (last?.role === "user") last.content += `\n${content}`;
      else messages.push({ role: "user", content });
    }
  }
  return messages;
}

/** What stands in for the `missing` exchanges before the run `next`. */
function prefaceOf(summary: Conversation["summary"], missing: number, next: RunId): Talk {
  const cut = missing > 0 && cutLine(`${missing} earlier exchanges`, READ_MORE, { id: textId(next, BEFORE) });
  const text = [summary?.text, cut].filter(Boolean).join("\n");
  return {
    lines: text === "" ? [] : [{ from: summary ? "a summary of earlier talk" : "the crew", text }],
    ownTextOnly: summary?.ownTextOnly ?? true,
  };
}

/** The stored exchanges of a run's conversation, followed by those of the other live runs that are `wanted`. */
async function readAround(
  run: Run,
  wanted: (other: Run) => boolean,
  options: ConversationOptions,
): Promise<{ chat: Chat; conversation: Conversation; exchanges: Listed[] }> {
  // A run joins the conversation before it leaves the chat's state, so reading in this order misses none.
  const chat = await options.store.read(run.place.chat);
  const conversation = await readConversation(run, options.store);
  const { since = 0, unsummed = [], exchanges } = conversation;
  const stored = new Set([run.id, ...runsIn(conversation)]);
  const live = Object.values(chat.runs).filter(
    (other) =>
      !stored.has(other.id) &&
      other.place.thread === run.place.thread &&
      wanted(other) &&
      (other.createdAt >= since || isInProgress(other)) &&
      isPartOfConversation(other),
  );
  const all = [
    ...unsummed,
    ...exchanges,
    ...live.filter((other) => !waitsOnlyForPeople(other)).map(listingOf),
  ];
  // Runs may wait for people for days. Only the latest is shown, at its own time, so that it ages like other talk.
  const oldest = conversation.older?.length ? (all[0]?.at ?? since) : since;
  const waiting = live.findLast((other) => waitsOnlyForPeople(other) && other.createdAt >= oldest);
  if (waiting)
    all.splice(all.findLastIndex(({ at = 0 }) => at <= waiting.createdAt) + 1, 0, listingOf(waiting));
  return { chat, conversation, exchanges: all };
}

function listingOf(live: Run): Listed {
  return { run: live.id, at: live.createdAt, by: live.requester.unionId, live };
}

async function read(listed: Listed, options: ConversationOptions): Promise<Exchange> {
  if (!("live" in listed)) return listed;
  const known = liveExchanges(options.wording);
  if (!known.has(listed.live)) known.set(listed.live, exchangeOf(listed.live, options));
  return (await known.get(listed.live)) ?? { run: listed.run, lines: [] };
}

/** The newest exchanges that fit the conversation's tokens, each as far as `partOf` keeps it. It reads no older one. */
async function readNewest(
  listed: readonly Listed[],
  options: ConversationOptions,
  partOf = (exchange: Exchange): Exchange => exchange,
): Promise<Exchange[]> {
  const fitting: Exchange[] = [];
  let tokens = 0;
  for (const each of listed.toReversed()) {
    const exchange = partOf(await read(each, options));
    if ((tokens += tokensOf([exchange])) > options.tokensMax) break;
    fitting.push(exchange);
  }
  return fitting.toReversed();
}
