import { CLOSED, NEXT_CARD, type Redraw } from "../../core/cards.js";
import type { CardEvent } from "../../core/events.js";
import type { Outcome, Sent } from "../../feishu/port.js";
import { backoffMs } from "../../support/clock.js";
import { cardOf } from "./cards.js";
import { sendByRoute, UUID_WINDOW_MS } from "./route.js";
import type { Sender } from "./send.js";
import { closeSequence } from "./stream-card.js";

const FAILURES_MAX = 6; // About 15 s. Nothing depends on a card, but one that is given up keeps its buttons.

/** Sends or updates a card once, and says what to record. `isRepeat`: an earlier send may have got through. */
export async function drawCard(redraw: Redraw, isRepeat: boolean, sender: Sender): Promise<CardEvent> {
  const { clock, log } = sender;
  const { run, card, version } = redraw;
  const { failures = 0, messageId } = run.cards?.[card] ?? {};
  const drawn = await draw(redraw, sender);
  // A repeated uuid returns the card as it was first sent, so an empty version forces an update.
  if (drawn.ok) return { type: "drawn", run: run.id, card, version: isRepeat ? "" : version, ...drawn.value };

  const { detail } = drawn;
  const willRetry = (drawn.next === "retry" || drawn.next === "wait") && failures + 1 < FAILURES_MAX;
  log.warn({ detail }, willRetry ? "could not draw a card; will try again" : "could not draw a card");
  // Only this version is given up, or the card's buttons would outlive the run.
  if (!willRetry && messageId !== undefined && version !== CLOSED)
    return { type: "drawn", run: run.id, card, version };
  const pauseMs = drawn.next === "wait" ? drawn.afterMs : backoffMs(failures + 1, 500, 5000);
  return { type: "undrawn", run: run.id, card, detail, until: willRetry ? clock.now() + pauseMs : undefined };
}

async function draw(
  redraw: Redraw,
  { feishu, wording, mask, clock }: Sender,
): Promise<Outcome<Partial<Sent>>> {
  const { run, card: key } = redraw;
  const now = clock.now();
  const { messageId, stream, asks, person, triedAt = now } = run.cards?.[key] ?? {};
  const updated = (outcome: Outcome<unknown>): Outcome<Partial<Sent>> =>
    outcome.ok ? { ok: true, value: {} } : outcome;
  if (stream !== undefined)
    return updated(await feishu.closeStream(stream, closeSequence(run, now), wording.words.chat.seeBelow));

  const shown = cardOf(redraw, wording, now);
  const card = { ...shown, title: shown.title && mask(shown.title), body: mask(shown.body) };
  if (messageId !== undefined) return updated(await feishu.redrawCard(messageId, card));
  const unknown = {
    ok: false,
    next: "give-up",
    detail: { zh: "它可能已经在群里了", en: "it may be in the chat already" },
  } as const;
  if (now - triedAt > UUID_WINDOW_MS) return unknown;
  const route = {
    key: `${run.id}/card/${key}`,
    parent: (asks ?? person)?.messageId,
    toPerson: asks?.to,
    isResult: key === NEXT_CARD || person !== undefined,
  };
  const sent = await sendByRoute(run, route, (to) => feishu.sendCard(to, card));
  return sent.ok && sent.value.messageId === "" ? unknown : sent;
}
