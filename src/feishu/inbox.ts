import { within } from "../support/clock.js";
import type { Context } from "./context.js";
import { readEvent } from "./incoming.js";
import type { Listener } from "./port.js";

/** Where both transports hand in their events. */
export interface Inbox {
  /** Whether to acknowledge the event. It never rejects. */
  take(envelope: unknown): Promise<boolean>;
  /** Takes no more, and waits for the events under way. */
  close(): Promise<void>;
}

export function openInbox({ log, clock, timing }: Context, listener: Listener): Inbox {
  const underWay = new Set<Promise<boolean>>();
  let closed = false;

  async function handle(envelope: unknown): Promise<boolean> {
    const reading = readEvent(envelope);
    if (reading.kind === "ignored") {
      const { reason, eventType } = reading;
      log[reading.malformed ? "warn" : "info"]({ reason, eventType }, "event ignored");
      return true;
    }
    const { message } = reading;
    try {
      await listener.onMessage(message);
      return true;
    } catch (err) {
      log.error({ err, chat: message.chat, message: message.id }, "event left for Feishu to deliver again");
      return false;
    }
  }

  return {
    async take(envelope) {
      if (closed) return false;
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
