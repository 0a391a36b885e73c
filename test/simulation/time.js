/** A small seeded generator (mulberry32), with the ways of drawing that the simulation needs. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (min, max) => min + Math.floor(next() * (max - min + 1));
  return {
    int,
    chance: (probability) => next() < probability,
    pick: (items) => items[int(0, items.length - 1)],
  };
}

/** A clock that jumps from timer to timer. Timers of the same instant fire in the order they were set. */
export function virtualClock(start) {
  let now = start;
  const timers = []; // The next one last.
  return {
    now: () => now,
    after(delayMs, action) {
      const timer = { at: now + Math.max(Math.ceil(delayMs), 0), action };
      let index = timers.length;
      while (index > 0 && timers[index - 1].at <= timer.at) index--;
      timers.splice(index, 0, timer);
      return () => {
        const at = timers.indexOf(timer);
        if (at >= 0) timers.splice(at, 1);
      };
    },
    /** Fires one timer, and lets all that it set off come to rest. */
    step() {
      const timer = timers.pop();
      now = timer.at;
      timer.action();
      // Node runs a tick queued from a microtask only once no microtask is left.
      return new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));
    },
  };
}
