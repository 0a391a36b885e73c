import { within } from "../support/clock.js";
import { cardJson } from "./card-json.js";
import type { Context } from "./context.js";
import { readEvent } from "./events.js";
import type { Reading } from "./incoming.js";
import { inert } from "./outgoing.js";
import type { Listener, PressAnswer } from "./port.js";

/** Only a press has an `answer`. */
export interface Ack {
  answer?: object;
}

/** Where both transports hand in their events. */
export interface Inbox {
  /** What to acknowledge the event with, or undefined to refuse it. It never rejects. */
  take(envelope: unknown): Promise<Ack | undefined>;
  /** Takes no more, and waits for the events under way. */
  close(): Promise<void>;
}

export function openInbox({ log, clock, timing }: Context, listener: Listener): Inbox {
  const underWay = new Set<Promise<unknown>>();
  let closed = false;

  async function handle(envelope: unknown): Promise<Ack | undefined> {
    const reading = readEvent(envelope);
    if (reading.kind === "ignored") {
      const { reason, eventType } = reading;
      log[reading.malformed ? "warn" : "info"]({ reason, eventType }, "event ignored");
      return {};
    }
    try {
      if (reading.kind === "press") return { answer: answerJson(await listener.onPress(reading.press)) };
      await (reading.kind === "message"
        ? listener.onMessage(reading.message)
        : listener.onHappening(reading.happening));
      return {};
    } catch (err) {
      if (reading.kind === "press") log.error({ err, chat: reading.press.chat }, "press not answered");
      else log.error({ err, ...placeOf(reading) }, "event left for Feishu to deliver again");
      return undefined;
    }
  }

  return {
    async take(envelope) {
      if (closed) return undefined;
      const handling = handle(envelope);
      underWay.add(handling);
      return handling.finally(() => underWay.delete(handling));
    },
    async close() {
      closed = true;
      await within(clock, timing.closeMs, Promise.all(underWay));
      // The transports write their acknowledgements a few promise steps later.
      await new Promise(setImmediate);
    },
  };
}

function placeOf(reading: Extract<Reading, { kind: "message" | "happening" }>): object {
  if (reading.kind === "happening") return { chat: reading.happening.chat };
  return { chat: reading.message.chat, message: reading.message.id };
}

function answerJson({ toast, card }: PressAnswer): object {
  return {
    toast: { type: toast.kind, content: inert(toast.text) },
    ...(card && { card: { type: "raw", data: cardJson(card) } }),
  };
}
