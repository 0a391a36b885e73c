import { lruCache } from "../../support/cache.js";
import { within } from "../../support/clock.js";
import { cardJson } from "../cards/json.js";
import type { Context } from "../context.js";
import { escapeMentions } from "../outgoing/content.js";
import type { Listener, Press, PressAnswer } from "../port.js";
import { type ParsedEvent, parseEvent } from "./parse-event.js";

const UNION_IDS_MAX = 10_000;

/** An event's acknowledgement. Only a button press has an `answer`. */
export interface Ack {
  answer?: object;
}

/** Passes events from either transport to the listener. */
export interface Dispatcher {
  /** What to acknowledge the event with, or undefined to refuse it. It never rejects. */
  dispatch(envelope: unknown): Promise<Ack | undefined>;
  /** Refuses further events, and waits for those being handled. */
  close(): Promise<void>;
}

export function openDispatcher({ log, clock, timing }: Context, listener: Listener): Dispatcher {
  const inFlight = new Set<Promise<unknown>>();
  const unionIds = lruCache<string>(UNION_IDS_MAX);
  let closed = false;

  /** Remembers which union_id goes with an open_id, and fills in one that is missing. */
  function withUnionId(person: Press["person"]): Press["person"] {
    const { openId, unionId } = person;
    if (openId === undefined) return person;
    if (unionId !== undefined) unionIds.set(openId, unionId);
    return { ...person, unionId: unionIds.get(openId) };
  }

  async function handle(envelope: unknown): Promise<Ack | undefined> {
    const parsed = parseEvent(envelope);
    if (parsed.ownTenant !== undefined) listener.onTenant?.(parsed.ownTenant);
    if (parsed.kind === "other-reaction") return {};
    if (parsed.kind === "ignored") {
      const { reason, eventType } = parsed;
      log[parsed.malformed ? "warn" : "info"]({ reason, eventType }, "event ignored");
      return {};
    }
    const person = withUnionId(actorOf(parsed));
    try {
      if (parsed.kind === "press")
        return { answer: answerJson(await listener.onPress({ ...parsed.press, person })) };
      if (parsed.kind === "message") await listener.onMessage(parsed.message);
      else if (parsed.kind === "reaction") await listener.onReaction(parsed.reaction);
      else await listener.onChatEvent(parsed.event);
      return {};
    } catch (err) {
      if (parsed.kind === "press") log.error({ err, chat: parsed.press.chat }, "press not answered");
      else log.error({ err, ...logFieldsOf(parsed) }, "event left for Feishu to deliver again");
      return undefined;
    }
  }

  return {
    async dispatch(envelope) {
      if (closed) return undefined;
      const handling = handle(envelope);
      inFlight.add(handling);
      return handling.finally(() => inFlight.delete(handling));
    },
    async close() {
      closed = true;
      await within(clock, timing.closeMs, Promise.all(inFlight));
      // The transports write their acknowledgements a few promise steps later.
      await new Promise(setImmediate);
    },
  };
}

function actorOf(parsed: Exclude<ParsedEvent, { kind: "ignored" | "other-reaction" }>): Press["person"] {
  if (parsed.kind === "press") return parsed.press.person;
  if (parsed.kind === "message") return parsed.message.sender;
  if (parsed.kind === "reaction") return parsed.reaction.person;
  return parsed.event.kind === "joined" ? parsed.event.by : {};
}

function logFieldsOf(parsed: Extract<ParsedEvent, { kind: "message" | "chat-event" | "reaction" }>): object {
  if (parsed.kind === "reaction") return { message: parsed.reaction.messageId };
  if (parsed.kind === "chat-event") return { chat: parsed.event.chat };
  return { chat: parsed.message.chat, message: parsed.message.id };
}

function answerJson({ toast, card }: PressAnswer): object {
  return {
    toast: { type: toast.kind, content: escapeMentions(toast.text) },
    ...(card && { card: { type: "raw", data: cardJson(card) } }),
  };
}
