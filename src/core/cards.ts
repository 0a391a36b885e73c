import type { Ms } from "../support/clock.js";
import { memoized } from "../support/memo.js";
import { type Draft, logRule } from "./draft.js";
import type { CardEvent } from "./events.js";
import { isSending, postsOf } from "./outbox.js";
import { awaitedPeople, awaitedPerson } from "./people.js";
import { isAsking, questionOfCard } from "./questions.js";
import type { PersonExecutor } from "./schemas/person.js";
import {
  type CardState,
  type Chat,
  handedOut,
  isInProgress,
  mayStaySilent,
  ROOT,
  type Run,
  taskOf,
} from "./state.js";

/** The keys of a run's cards, beside those of its questions and of people's tasks. */
const RUN_CARD = "run";
export const STREAM_CARD = "stream";
export const NEXT_CARD = "next";
export const OPEN = "open";
export const CLOSED = "closed";

/** The delay before a run's first card: its posts go first, and a run that ends sooner needs no card. */
const QUIET_MS = 1000;
/** A request that hands nothing out gets a card once it has worked for this long, in this many steps. */
const LONG_TURN = { ms: 5000, steps: 3 };
/**
 * The pauses between updates. Feishu meters calls, so they grow: linearly when a task starts or ends, threefold
 * for other progress.
 */
const CHANGE_GAP_MS = 1000;
const PROGRESS_GAP_MS = 4000;

/** A card that is out of date, with the version that it should show. */
export interface Redraw {
  run: Run;
  card: string;
  version: string;
}

/** Each with the earliest time to draw it. */
export const staleCardsOf = memoized((run: Run): readonly (Redraw & { at: Ms })[] => {
  const { cards } = run;
  if (cards === undefined) return [];
  return [...new Set([RUN_CARD, NEXT_CARD, ...Object.keys(cards)])].flatMap((card) => {
    const state = cards[card];
    const wanted = state?.lost ? undefined : desiredVersionOf(run, card, state);
    if (wanted === undefined || wanted.version === state?.version) return [];
    return { run, card, version: wanted.version, at: Math.max(wanted.at, state?.notBefore ?? 0) };
  });
});

/** Posts go before new cards, which share the group's rate limit. Cards also wait for their run's answer. */
export function awaitsPost(chat: Chat, { run, card }: Redraw): boolean {
  if (run.cards?.[card]?.messageId === undefined && isSending(chat, run.owner)) return true;
  return postsOf(chat, run.id).some(
    ({ sender, content, failures }) => sender === run.owner && (content.kind === "answer" || failures === 0),
  );
}

function desiredVersionOf(
  run: Run,
  card: string,
  state: CardState | undefined,
): { version: string; at: Ms } | undefined {
  const root = taskOf(run, ROOT);
  const over = root.state === "ended";
  const closed = state?.triedAt === undefined ? undefined : { version: CLOSED, at: 0 };
  if (card === NEXT_CARD) return over && run.next !== undefined ? { version: OPEN, at: 0 } : undefined;
  if (card === STREAM_CARD) return over ? closed : undefined;
  if (state?.asks) return questionOfCard(run, state.asks) ? { version: OPEN, at: 0 } : closed;
  if (state?.person) {
    const { task, decision } = state.person;
    const person = awaitedPerson(run, run.tasks[task])?.person;
    if (person === undefined || (decision !== undefined && decision !== person.decision?.serial))
      return closed;
    return { version: decision === undefined ? `${waitVersionOf(person)} ${person.willAsk}` : OPEN, at: 0 };
  }
  if (!isInProgress(run)) return closed;

  const handed = handedOut(run);
  if (handed.length === 0 && root.steps.length < LONG_TURN.steps) return undefined;
  // A run that may stay silent gets no card until it has posted a task.
  if (mayStaySilent(run) && !handed.some(({ via }) => via === "mention")) return undefined;
  const tasks = [root, ...handed];
  const count = (test: (task: (typeof tasks)[number]) => unknown): number => tasks.filter(test).length;
  const shape = [
    tasks.length,
    count((task) => task.startedAt),
    count((task) => task.report),
    count((task) => task.report?.status === "done"),
    count(isAsking),
    awaitedPeople(run).reduce((sum, { person }) => sum + waitVersionOf(person), 0),
  ].join();
  const version = `${shape}/${tasks.reduce((sum, task) => sum + task.steps.length, 0)}`;
  if (state?.drawnAt === undefined) {
    const began = handed[0]?.createdAt ?? run.createdAt + LONG_TURN.ms - QUIET_MS;
    return { version, at: Math.max(began, run.postedAt ?? 0) + QUIET_MS };
  }
  const gapMs = state.version?.startsWith(`${shape}/`)
    ? PROGRESS_GAP_MS * 3 ** Math.min(state.draws, 6)
    : CHANGE_GAP_MS * Math.min(state.draws + 1, 30);
  return { version, at: state.drawnAt + gapMs };
}

/** Changes whenever what a card says of a person's open task does. The time that has passed is no part of that. */
function waitVersionOf({ dueAt = 0, decision }: PersonExecutor): number {
  return dueAt + (decision?.serial ?? 0);
}

/** False if the event is stale. */
export function applyCardEvent(draft: Draft, event: CardEvent): boolean {
  const { run, now } = draft;
  if (run.cards === undefined) return false;
  if (event.type === "drawing") {
    const known = run.cards[event.card];
    if (event.stream !== undefined && (known !== undefined || !isInProgress(run))) return false;
    if (known?.triedAt === undefined)
      run.cards[event.card] = { draws: 0, failures: 0, ...known, stream: event.stream, triedAt: now };
    return true;
  }
  const state = run.cards[event.card];
  if (state === undefined) return false;
  if (event.type === "undrawn") {
    state.failures++;
    state.notBefore = event.until;
    state.lost = event.until === undefined;
    if (state.lost)
      logRule(draft, ROOT, {
        zh: `放弃了一张卡片：${event.detail.zh}`,
        en: `a card was given up: ${event.detail.en}`,
      });
    return true;
  }
  if (event.messageId !== undefined) {
    state.messageId = event.messageId;
    run.messages[event.messageId] = run.owner;
  }
  Object.assign(state, { version: event.version, draws: state.draws + 1, drawnAt: now, failures: 0 });
  return true;
}
