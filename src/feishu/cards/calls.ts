import { z } from "zod";
import type { Api } from "../api/client.js";
import { STREAM_OFF } from "../api/failure.js";
import type { Reply } from "../api/http.js";
import { messagePath, post } from "../outgoing/send.js";
import type { Feishu } from "../port.js";
import { cardJson, STREAM_ELEMENT, streamCard } from "./json.js";

type CardCalls = Pick<
  Feishu,
  "sendCard" | "redrawCard" | "openStream" | "sendStream" | "writeStream" | "closeStream"
>;

const CARDS = "/cardkit/v1/cards";
const anything = z.unknown();
const created = z
  .object({ data: z.object({ card_id: z.string().min(1) }) })
  .transform(({ data }) => data.card_id);

export function cardCalls(api: Api): CardCalls {
  const change = (
    method: "PUT" | "PATCH",
    stream: string,
    part: string,
    body: object,
  ): Promise<Reply<unknown>> =>
    api({
      route: "stream",
      method,
      path: `${CARDS}/${encodeURIComponent(stream)}${part}`,
      body,
      answer: anything,
    });
  const setStreaming = (stream: string, sequence: number, on: boolean): Promise<Reply<unknown>> =>
    change("PATCH", stream, "/settings", {
      sequence,
      settings: JSON.stringify({ config: { streaming_mode: on } }),
    });

  return {
    sendCard: (to, card) => post(api, to, "interactive", cardJson(card)),
    redrawCard: (messageId, card) =>
      api({
        route: "redraw",
        method: "PATCH",
        path: messagePath(messageId),
        body: { content: JSON.stringify(cardJson(card)) },
        answer: anything,
      }),
    openStream: (text) =>
      api({ route: "stream", path: CARDS, body: sourceOf(streamCard(text, true).json), answer: created }),
    sendStream: (to, stream) => post(api, to, "interactive", { type: "card", data: { card_id: stream } }),

    async writeStream(stream, sequence, text) {
      const { content } = streamCard(text, true);
      const write = (at: number): Promise<Reply<unknown>> =>
        change("PUT", stream, `/elements/${STREAM_ELEMENT}/content`, { sequence: at, content });
      const written = await write(sequence);
      if (!isStreamingOff(written)) return written;
      // A write that arrives after `closeStream` cannot reopen the stream, because its sequence is lower.
      const reopened = await setStreaming(stream, sequence + 1, true);
      return reopened.ok ? write(sequence + 2) : reopened;
    },

    // The whole card is replaced, which works whether or not the streaming had timed out.
    async closeStream(stream, sequence, text) {
      const ended = await setStreaming(stream, sequence, false);
      if (!ended.ok && !isStreamingOff(ended)) return ended;
      const { json, whole } = streamCard(text, false);
      const replaced = await change("PUT", stream, "", { sequence: sequence + 1, card: sourceOf(json) });
      if (!replaced.ok || whole) return replaced;
      const detail = {
        zh: "文字太长，卡片只显示了开头。",
        en: "The text is too long for a card, which shows only its start.",
      };
      return { ok: false, next: "change-content", audit: false, detail };
    },
  };
}

function isStreamingOff({ code }: Reply<unknown>): boolean {
  return code !== undefined && STREAM_OFF.includes(code);
}

function sourceOf(json: object): object {
  return { type: "card_json", data: JSON.stringify(json) };
}
