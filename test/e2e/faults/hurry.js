// Loaded into a bot's process, so that the half minute which a pong may take passes in three seconds.
const { setTimeout: later } = globalThis;
globalThis.setTimeout = (action, delayMs, ...rest) =>
  later(action, delayMs >= 30_000 && delayMs < 60_000 ? delayMs / 10 : delayMs, ...rest);
