import { createHash } from "node:crypto";
import type { Request } from "../run/events.js";
import { canRetry, keysToInherit } from "../run/retry.js";
import { ROOT, type Run, type RunId, taskOf } from "../run/state.js";
import type { Store } from "../store/store.js";
import type { Ms } from "../support/clock.js";
import { stageAsResumed } from "./stage-retry.js";

/** It follows from the old run's id, so a run is retried once. */
export function retryIdOf(old: RunId): RunId {
  return createHash("sha256").update(`retry/${old}`).digest("hex").slice(0, 16);
}

/** A request that takes an ended run up again. */
export async function retryOf(ended: Run, store: Store, now: Ms): Promise<Request | "nothing" | "pruned"> {
  if (!canRetry(ended)) return "nothing";
  const old = await stageAsResumed(ended, store);
  const run = retryIdOf(old.id);
  for (const key of keysToInherit(old)) {
    const [kept] = await Promise.allSettled([store.get(old.id, key)]);
    if (kept.status === "rejected") return "pruned";
    await store.put(run, kept.value);
  }
  const { owner, requester, place, consent, follows, schedule, enclosed, stageWords } = old;
  const { title, input, messageId, command } = taskOf(old, ROOT);
  return {
    run,
    owner,
    requester,
    place,
    consent,
    follows,
    schedule,
    enclosed,
    stageWords,
    title,
    input,
    messageId,
    command,
    sentAt: now,
    cards: old.cards !== undefined,
    revives: old,
  };
}
