// The crew of crew.js with its bots in the test's own process, which is far cheaper. Use it unless the
// test is about signals, exit codes, the environment or the bundled command. Only the import differs:
//
//   import { plan, startCrew } from "./in-process.js";
//
//   const crew = await startCrew({ apps: { lead: {}, coder: {} }, files: { "crew.yaml": "cards: off" } });
//   onTestFinished(() => crew.close());
//   crew.script = ({ bot, step }) => (bot === "lead" && step === 0 ? plan(["coder", "写接口"]) : "好了");
//   const { answer, run, posts, calls } = await crew.ask(crew.group(), "@队长 群内协作 做登录");
//
// Everything is real, as there: `startBot`, the settings, lowdb, the SDK against the emulator, the model client.
// - `crew.kill(id)` is a crash: from then on the bot saves, posts and logs nothing. "SIGTERM" shuts it down.
// - Bots and Feishu share `crew.clock`, so take the time from `crew.clock.now()`. It runs in real time, and
//   `crew.clock.advance(ms)` jumps over a card's delay or a deadline. `await crew.fastForward(promise)` keeps
//   jumping until the promise settles. Network timeouts stay in real time, and model retries pause only briefly.
//   `crew.clock.step(ms)` sets the bots' clock wrong, as a bad NTP step does: Feishu's time and timers do not move.
// - Commands run without the sandbox, since trying it out starts a process. A test that runs one is a slow test.
// - File parsers and SQL run in the test's process too, with no limit on their memory or time.
// - Set `crew.features` before the start to run with another list of features.
// - Set `crew.workspace` before the start to replace parts of the workspace, as the flows' tests replace git.
import { setMaxListeners } from "node:events";
import { loadCrew } from "../../dist/cli/crew.js";
import { FEATURES } from "../../dist/features/index.js";
import { openFeishu } from "../../dist/feishu/index.js";
import { openEndpoint } from "../../dist/model/endpoint.js";
import { withRetries } from "../../dist/model/retry.js";
import { startBot } from "../../dist/runtime/start-bot.js";
import { followApps } from "../../dist/store/follow-apps.js";
import { onOneHost } from "../../dist/store/index.js";
import { openStore } from "../../dist/store/lowdb/index.js";
import { openLog } from "../../dist/support/log.js";
import { maskOf } from "../../dist/support/secrets.js";
import { openWorkspace } from "../../dist/workspace/index.js";
import { gate, setUpCrew as setUpWith, started } from "./crew.js";

export { API_KEY, arrows, gate, isSummary, NAMES, plan, until } from "./crew.js";

const RETRY_SPEED_UP = 50;
const FAST_FORWARD = { stepMs: 200, everyMs: 10 };

setMaxListeners(0); // Every pause of a bot listens for its shutdown.

export async function setUpCrew(options = {}) {
  const clock = options.beside?.clock ?? adjustableClock();
  const crew = await setUpWith({ ...options, feishu: { now: clock.now, ...options.feishu }, launch });
  function fastForward(promise) {
    const timer = setInterval(() => clock.advance(FAST_FORWARD.stepMs), FAST_FORWARD.everyMs);
    return promise.finally(() => clearInterval(timer));
  }
  return Object.assign(crew, { clock, fastForward });
}

export const startCrew = async (options) => started(await setUpCrew(options));

/** Does what `runBot` does in a process. Gives the members of a child process that crew.js uses. */
function launch(id, { dir, env, logs, clock: crewClock, workspace, features = FEATURES }) {
  const crew = loadCrew(dir, env);
  const bot = crew.bots.find((each) => each.id === id);
  const [ready, closed] = [gate(), gate()];
  const [life, link] = [{ over: false }, { over: false }];
  const write = (line) => life.over || logs.push(JSON.parse(line));
  const log = openLog(crew.logLevel, crew.secrets, { write }).child({ bot: id });
  const clockOn = (after) => ({
    now: () => crewClock.now() + crewClock.errorMs(),
    after: (delayMs, action) => after(delayMs, () => life.over || action()),
  });
  const [clock, networkClock] = [clockOn(crewClock.after), clockOn(unrefTimer)];
  const retryClock = clockOn((delayMs, action) => unrefTimer(delayMs / RETRY_SPEED_UP, action));

  const { webhookBodyBytes, modelIdleSeconds } = crew.limits;
  const feishu = openFeishu({ ...bot, domain: crew.domain, webhookBodyBytes, log, clock: networkClock });
  let connection;
  // Closing waits for the events being handled, and a killed bot's handlers never return.
  const killed = gate();
  const untilKilled = (handler) => (event) =>
    Promise.race([handler(event), killed.then(() => Promise.reject(new Error("killed")))]);
  const listen = (listener) =>
    (connection = feishu.listen({
      ...listener,
      onMessage: untilKilled(listener.onMessage),
      onChatEvent: untilKilled(listener.onChatEvent),
      onReaction: untilKilled(listener.onReaction),
      onPress: untilKilled(listener.onPress),
    }));
  const modelOptions = { idleMs: modelIdleSeconds * 1000, clock: networkClock, mask: maskOf(crew.secrets) };
  const models = new Map();
  function modelOf(whose) {
    const open = () => whose.endpoints.map((endpoint) => openEndpoint(endpoint, modelOptions));
    if (!models.has(whose)) models.set(whose, withRetries(open(), { clock: retryClock, log }));
    return models.get(whose);
  }

  const storeCalls = new Set();
  const starting = openStore(crew.dataDir, { log, clock }).then(async (opened) => {
    const store = await followApps(onOneHost(opened), crew, { record: true });
    if (!(await store.occupy(id))) throw new Error(`${id} is running already`);
    for (const warning of crew.warnings) log.warn(warning);
    const dependencies = {
      features,
      crew,
      bot,
      store: whileAlive(life, store, storeCalls),
      feishu: whileAlive(link, { ...feishu, listen }),
      workspace: { ...openWorkspace({ ...crew, sandbox: false }, log), runJob, ...workspace },
      modelOf,
      clock,
      log,
    };
    return {
      store,
      running: await startBot(dependencies, ({ state }) => state === "connected" && ready.open()),
    };
  });

  async function end(signal) {
    link.over = signal === "SIGKILL"; // At once, so that a post under way is never known to have arrived.
    const { store, running } = await starting;
    if (signal !== "SIGKILL") await running.stop();
    // A write that was cut off half-way would keep its lock, which only the end of a process frees.
    while (storeCalls.size > 0) await Promise.allSettled(storeCalls);
    life.over = link.over = true;
    if (signal === "SIGKILL") void running.stop(); // It aborts model calls and commands, and can save nothing.
    killed.open();
    void connection?.close();
    await store.close();
    return signal === "SIGKILL" ? null : 0;
  }
  let ending;
  return {
    ready: starting.then(() => ready),
    closed,
    kill: (signal) => closed.open((ending ??= end(signal))),
  };
}

/** The job's own code, without a process and its limits. */
export async function runJob({ module, input }) {
  return { result: await (await import(module)).run(input) };
}

/** The same methods, which do nothing and never return once the life is over. `pending` has the calls under way. */
function whileAlive(life, methods, pending = new Set()) {
  const guard =
    (method) =>
    (...args) => {
      if (life.over) return new Promise(() => {});
      const result = method(...args);
      if (!(result instanceof Promise)) return result;
      pending.add(result);
      return result.finally(() => {
        pending.delete(result);
        return life.over && new Promise(() => {});
      });
    };
  return Object.fromEntries(
    Object.entries(methods).map(([name, value]) => [
      name,
      typeof value === "function" ? guard(value) : value,
    ]),
  );
}

function unrefTimer(delayMs, action) {
  const timer = setTimeout(() => action(), Math.min(Math.max(delayMs, 0), 2 ** 31 - 1)).unref();
  return () => clearTimeout(timer);
}

/** Real time, plus whatever `advance` has added. */
function adjustableClock() {
  let [addedMs, errorMs] = [0, 0];
  const timers = new Set();
  const now = () => Date.now() + addedMs;
  function arm(timer) {
    timer.cancel?.();
    timer.cancel = unrefTimer(timer.at - now(), () => timers.delete(timer) && timer.action());
  }
  return {
    now,
    after(delayMs, action) {
      const timer = { at: now() + delayMs, action };
      timers.add(timer);
      arm(timer);
      return () => {
        timers.delete(timer);
        timer.cancel();
      };
    },
    errorMs: () => errorMs,
    step: (ms) => void (errorMs += ms),
    advance(ms) {
      addedMs += ms;
      for (const timer of timers) arm(timer);
    },
  };
}
