import { withRetries } from "../../dist/model/retry.js";
import { startBot } from "../../dist/runtime/start-bot.js";
import { hostileModel } from "./model.js";
import { featuresOf } from "./webhooks.js";

const DISK_FULL = new Error("ENOSPC: no space left on device");
export const isPlanted = (error) =>
  error === DISK_FULL ||
  /^a simulated fault of the kind (?:retry|wait)$|not recorded as posted yet$/.test(error.message);
const never = () => new Promise(() => {});

/** One life of a bot's process: the real bot, on dependencies that stop answering the moment it is killed. */
export function startProcess(world, bot, onEnd) {
  const { random } = world;
  const mourners = [];
  let alive = true;
  const clock = {
    now: world.clock.now,
    after: (delayMs, action) => world.clock.after(delayMs, () => alive && action()),
  };
  const pause = (msMax) => new Promise((resolve) => clock.after(random.int(0, msMax), resolve));

  const life = {
    clock,
    disconnect() {},
    onDeath: (mourn) => mourners.push(mourn),
    kill() {
      if (!alive) return;
      alive = false;
      for (const mourn of mourners) mourn();
      onEnd();
    },
    stop: () => void running.then((started) => started.stop()).then(() => life.kill()),
    /** A call takes time, before or after its effect. The process may die between the effect and the answer. */
    gate:
      (call, msMax, crashes = true) =>
      async (...args) => {
        const early = random.chance(0.5);
        if (!early) await pause(msMax);
        if (!alive) return never();
        const result = await call(...args);
        if (crashes && world.fault("crash-in-call")) life.kill();
        if (early) await pause(msMax);
        return alive ? result : never();
      },
  };

  const log = logOf(world, bot);
  const running = startBot(
    {
      features: featuresOf(world),
      crew: world.crew,
      bot,
      clock,
      log,
      store: storeOf(world, bot, life),
      feishu: world.feishu.portOf(bot.id, life),
      workspace: {
        folders: { open: async (chat) => ({ path: chat }) },
        shell: { run: life.gate((command) => world.checks.ran(command), 2000) },
      },
      modelOf: () => withRetries([hostileModel(world, bot, clock)], { clock, log }),
    },
    () => {},
  );
  return life;
}

function storeOf(world, bot, life) {
  const store = world.disk.open();
  void store.occupy(bot.id); // As `runBot` does. The last life has closed its store by now.
  const died = new Promise((resolve) => life.onDeath(resolve));
  life.onDeath(() => void store.close());
  const read = (name) => life.gate((...args) => store[name](...args), 3, false);
  const write = (call) =>
    life.gate(async (...args) => {
      if (world.fault("full-disk")) throw DISK_FULL;
      const result = await call(...args);
      // The rename went through, and the sync of the folder did not.
      if (world.fault("unsynced-write")) throw DISK_FULL;
      return result;
    }, 5);

  const update = (chat, change) =>
    store.update(chat, async (current) => {
      // A process that dies holding the lock loses it, and writes nothing.
      const next = await Promise.race([change(current), died.then(() => current)]);
      if (next !== current) world.checks.committed(current, next);
      return next;
    });
  const reads = [
    "read",
    "liveChats",
    "busyChats",
    "chats",
    "get",
    "archived",
    "archivedByMessage",
    "runs",
    "readDocument",
    "presences",
    "isOccupied",
    "damage",
  ];
  const writes = ["put", "archive", "prune"];
  return {
    ...Object.fromEntries(reads.map((name) => [name, read(name)])),
    ...Object.fromEntries(writes.map((name) => [name, write((...args) => store[name](...args))])),
    announce: life.gate((presence) => {
      if (presence.heardUntil !== undefined) world.heardBefore.add(presence.bot);
      return store.announce(presence);
    }, 3),
    storedIdOf: store.storedIdOf,
    update: write(update),
    updateDocument: write(async (chat, kind, ...rest) => {
      const next = await store.updateDocument(chat, kind, ...rest);
      if (kind.name === "schedules") world.checks.scheduled(next.schedules);
      return next;
    }),
    signal: (bot, chat) => world.fault("lost-signal") || store.signal(bot, chat),
    watch: (bot, wake) => store.watch(bot, (chat) => life.clock.after(1, () => wake(chat))),
  };
}

function logOf(world, bot) {
  const note = (fields, message) => world.trace?.(bot.id, message ?? fields, message ? fields : "");
  const log = {
    child: () => log,
    debug: note,
    info: note,
    warn: note,
    error(fields, message) {
      note(fields, message);
      if (fields.err) world.expected(fields.err);
    },
  };
  return log;
}
