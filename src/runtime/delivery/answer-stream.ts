import { OPEN, STREAM_CARD } from "../../core/cards.js";
import { handedOut, mayStaySilent } from "../../core/state.js";
import { MESSAGE_BYTES_MAX, splitMarkdown } from "../../protocol/markdown/split.js";
import { untagged } from "../../protocol/reply.js";
import { type Ms, within } from "../../support/clock.js";
import type { TurnContext } from "../feature.js";
import { mayMentionAnyone } from "../turn/mentionable-bots.js";
import { sendByRoute } from "./route.js";
import { writeSequence } from "./stream-card.js";

/** Streaming starts once an answer has been arriving for this long. */
const SLOW_MS = 1500;
/** Calls are metered, so each pause is longer than the one before. Feishu types the new words out meanwhile. */
const GAP = { firstMs: 700, growth: 1.3 };
const SETTLE_MS_MAX = 3000;

export interface Stream {
  write: (text: string) => void;
  /** Waits briefly for the call under way, so that the answer finds its card recorded. */
  settle: () => Promise<unknown>;
}

/** Streams an answer into a card. Undefined where the reply may turn into tasks, or may not be posted at all. */
export function streamOf(turn: TurnContext): Stream | undefined {
  const { feishu, clock, mask, run, task, log } = turn;
  const earlier = run.cards?.[STREAM_CARD];
  if (!run.cards || task.via !== "request" || mayMentionAnyone(turn) || handedOut(run).length > 0)
    return undefined;
  if (mayStaySilent(run) || (earlier && earlier.messageId === undefined)) return undefined;

  let stream = earlier?.stream;
  let length = Infinity;
  let notBefore: Ms = 0;
  let gapMs = GAP.firstMs;
  let pendingCall: Promise<void> | undefined;
  let over = false;

  /** The card is recorded before it is sent, so that a crash cannot leave the answer in one that nobody sees. */
  async function open(text: string): Promise<boolean> {
    const made = await feishu.openStream(text);
    if (!made.ok) log.info({ detail: made.detail }, "cannot stream the answer");
    const about = { run: run.id, card: STREAM_CARD };
    if (!made.ok || over || !(await turn.record({ type: "drawing", ...about, stream: made.value })))
      return false;
    const route = { key: `${run.id}/card/${STREAM_CARD}`, isResult: true };
    const sent = await sendByRoute(run, route, (to) => feishu.sendStream(to, made.value));
    if (!sent.ok || sent.value.messageId === "") return false;
    stream = made.value;
    return turn.record({ type: "drawn", ...about, version: OPEN, ...sent.value });
  }

  async function show(whole: string): Promise<void> {
    // The last word may be the first half of a secret, which masking would miss.
    const settled = untagged(mask(whole.slice(0, 2 * MESSAGE_BYTES_MAX)).replace(/[!-~]+$/, ""));
    const [text = ""] = splitMarkdown(settled);
    if (text === "") return;
    if (stream === undefined) over = !(await open(text)) || over;
    else await feishu.writeStream(stream, writeSequence(run, clock.now()), text);
    notBefore = clock.now() + gapMs;
    gapMs *= GAP.growth;
  }

  return {
    write(text) {
      if (text.length < length) notBefore = clock.now() + SLOW_MS;
      length = text.length;
      if (over || pendingCall || clock.now() < notBefore) return;
      pendingCall = show(text)
        .catch((error: unknown) => log.debug({ err: error }, "stopped streaming"))
        .finally(() => (pendingCall = undefined));
    },
    async settle() {
      over = true;
      if (pendingCall) await within(clock, SETTLE_MS_MAX, pendingCall);
    },
  };
}
