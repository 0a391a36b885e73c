/** Milliseconds since the epoch. */
export type Ms = number;

/** Time is passed in, so that a whole crew can run under a simulated clock. */
export interface Clock {
  now(): Ms;
  /** Calls `action` once after `delayMs`. The returned function cancels it. */
  after(delayMs: number, action: () => void): () => void;
}

const TIMER_MS_MAX = 2 ** 31 - 1; // Node fires a longer timer at once.

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, action) {
    const timer = setTimeout(action, Math.min(Math.max(delayMs, 0), TIMER_MS_MAX));
    return () => clearTimeout(timer);
  },
};

/** Resolves after `delayMs`, or as soon as `signal` aborts. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(delayMs, wake);
    signal?.addEventListener("abort", wake);
  });
}

/** The promise's value, or undefined when it takes longer than `limitMs`. It is not cancelled. */
export function within<T>(clock: Clock, limitMs: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(limitMs, () => resolve(undefined));
    void promise.then(resolve, reject).finally(cancel);
  });
}

/** The pause after the nth failure in a row: `firstMs`, doubling up to `maxMs`. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** Math.max(failures - 1, 0), maxMs);
}
