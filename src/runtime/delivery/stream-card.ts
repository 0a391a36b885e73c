import { OPEN, STREAM_CARD } from "../../core/cards.js";
import { type Post, ROOT, type Run, taskOf } from "../../core/state.js";
import type { Ms } from "../../support/clock.js";

/** Half of the positive 32-bit numbers, less room for the calls that follow one. As milliseconds, 12 days. */
const SEQUENCES = 2 ** 30 - 100;

/** Feishu wants a rising sequence number with each call on a card. The time rises across processes too. */
export function writeSequence(run: Run, now: Ms): number {
  return sequenceAfter(now - run.createdAt);
}

/**
 * Above every `writeSequence`. A turn that has timed out or been stopped may write once more before it is aborted,
 * and Feishu must refuse that write, or it would replace the answer.
 */
export function closeSequence(run: Run, now: Ms): number {
  return 2 ** 30 + sequenceAfter(now - (taskOf(run, ROOT).endedAt ?? now));
}

function sequenceAfter(elapsedMs: number): number {
  return Math.min(Math.max(elapsedMs, 1), SEQUENCES);
}

/**
 * The card that an answer's first message goes into: the one that it streamed into, while that is
 * the run's last message. After one failure the answer is posted, and never goes back to the card.
 */
export function streamForAnswer(post: Post, run: Run): { stream: string; messageId: string } | undefined {
  const { stream, messageId, version, drawnAt = 0 } = run.cards?.[STREAM_CARD] ?? {};
  const fresh =
    post.content.kind === "answer" && post.sent.length === 0 && post.failures === 0 && !post.refusal;
  return fresh &&
    version === OPEN &&
    drawnAt >= (run.postedAt ?? 0) &&
    stream !== undefined &&
    messageId !== undefined
    ? { stream, messageId }
    : undefined;
}
