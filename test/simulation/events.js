const ACKNOWLEDGE_MS = 3000;
const REDELIVERY_MS = [15_000, 15_000, 15_000, 300_000];

/** The connections over which Feishu sends each bot its events: late, twice or not at all. */
export function eventLinks(world) {
  const { clock, random } = world;
  const listeners = new Map();
  let undelivered = 0;

  /**
   * Tries until it is acknowledged. `hand` gives the event to a listener, and `isLost` says whether
   * a try that failed is the last.
   */
  function deliver(bot, event, delayMs, tries = 0) {
    undelivered++;
    clock.after(delayMs, () => {
      const listener = listeners.get(bot);
      const began = clock.now();
      const settle = (acknowledged) => {
        undelivered--;
        if (!acknowledged && !event.isLost?.(!listener && tries === 0))
          deliver(bot, event, REDELIVERY_MS[Math.min(tries, 3)], tries + 1);
      };
      if (!listener) return settle(false);
      const cancel = clock.after(ACKNOWLEDGE_MS, () => settle(false));
      const onAck = () => {
        event.acknowledged?.(began);
        if (clock.now() - began >= ACKNOWLEDGE_MS) return;
        cancel();
        settle(true);
      };
      event.hand(listener).then(onAck, () => {});
    });
  }

  function push(bot, event) {
    const late = world.fault("late-event") ? random.int(0, 20_000) : 0;
    deliver(bot, event, late + random.int(0, 30));
    if (world.fault("event-copy")) deliver(bot, event, random.pick([0, 13, random.int(0, 60_000)]));
  }

  function listen(bot, listener, life) {
    let state = "connecting";
    const become = (next) => {
      state = next;
      if (next === "connected") listeners.set(bot, listener);
      else listeners.delete(bot);
      if (next !== "closed") listener.onLink({ state });
    };
    const connect = (delayMs) => life.clock.after(delayMs, () => state !== "closed" && become("connected"));
    connect(random.int(10, 500));
    life.onDeath(() => become("closed"));
    life.disconnect = () => {
      if (state !== "connected") return;
      become("reconnecting");
      connect(random.int(100, 20_000));
    };
    return { link: () => ({ state, lastFrameAt: clock.now() }), close: async () => become("closed") };
  }

  return { push, listen, listenerOf: (bot) => listeners.get(bot), isQuiet: () => undelivered === 0 };
}
