import { type IgnoreReason, isForOthers } from "../protocol/ignored.js";
import type { Presence } from "../store/store.js";
import type { Clock } from "../support/clock.js";
import type { Mask } from "../support/secrets.js";
import { oneLine } from "../support/text.js";

// Counted apart, so that a busy group cannot push out the reason why a request got no answer.
const REQUESTS_KEPT = 40;
const FOR_OTHERS_KEPT = 10;
const TEXT_LENGTH_MAX = 300;

type Entry = NonNullable<Presence["ignored"]>[number];

/** What an operator would otherwise search the log for. It is shown through the bot's presence. */
export class RecentErrors {
  latest: Pick<Presence, "lastError" | "ignored">;

  constructor(
    private readonly clock: Clock,
    private readonly mask: Mask,
  ) {
    this.latest = {};
  }

  failed(text: string): void {
    this.latest.lastError = { at: this.clock.now(), text: oneLine(this.mask(text), TEXT_LENGTH_MAX) };
  }

  ignored(chat: string, messageId: string, { reason, code, subject }: IgnoreReason): void {
    const earlier = (this.latest.ignored ?? []).filter((known) => known.messageId !== messageId);
    const all = [...earlier, { at: this.clock.now(), chat, messageId, reason, code, subject }];
    const requests = all.filter((entry) => !isForOthers(entry));
    this.latest.ignored = [
      ...trim(requests, REQUESTS_KEPT),
      ...trim(all.filter(isForOthers), FOR_OTHERS_KEPT),
    ];
  }
}

/**
 * Drops the entries that have the most others with the same chat or reason, the oldest first.
 * The newer half always stays, since `doctor` looks there for the messages that it has just sent.
 */
function trim(entries: Entry[], max: number): Entry[] {
  if (entries.length <= max) return entries;
  const repeats = entries
    .slice(0, -max / 2)
    .map(({ chat, code, reason }) =>
      entries.reduce(
        (sum, other) =>
          sum + Number(other.chat === chat) + Number(other.code === code) + Number(other.reason === reason),
        0,
      ),
    );
  return trim(entries.toSpliced(repeats.indexOf(Math.max(...repeats)), 1), max);
}
