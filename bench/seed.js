// Fills a store through its own code, so that it holds what a year of real runs would have left.
import fs from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { openCrewStore } from "../dist/store/index.js";
import { openStore, systemFiles } from "../dist/store/lowdb/index.js";
import { systemClock } from "../dist/support/clock.js";
import { openLog } from "../dist/support/log.js";
import { runIdOf } from "../dist/bot/intake.js";

const DAY_MS = 24 * 3600 * 1000;
const HISTORY_MS = 365 * DAY_MS;
const RETENTION_MS = 30 * DAY_MS;
const DATABASE_WRITERS = 8;

/** Archives `count` copies of a real run, each with ids, a time and a chat of its own. */
export async function seed(crew, run, chats, count) {
  const keys = Object.values(run.tasks).flatMap((task) => task.steps);
  const steps = await Promise.all(keys.map((key) => crew.store.get(run.id, key)));
  const clock = { ...systemClock };
  const store = await hurriedStore(crew, clock);
  const serials = Array(count).keys();

  async function write() {
    for (const serial of serials) {
      const ageMs = Math.round(HISTORY_MS * (1 - serial / count));
      const copy = copyOf(run, serial, chats[serial % chats.length].id, ageMs);
      clock.now = () => copy.postedAt;
      if (ageMs < RETENTION_MS) for (const step of steps) await store.put(copy.id, step);
      await store.archive(copy);
      await nextTurn(); // The emulator in this process has bots to keep connected.
    }
  }
  await Promise.all(Array.from({ length: crew.databaseUrl ? DATABASE_WRITERS : 1 }, write));
  clock.now = Date.now;
  await store.prune(Date.now() - RETENTION_MS);
  await store.close();
}

function copyOf(run, serial, chat, ageMs) {
  const mark = serial.toString(16).padStart(8, "0");
  const text = JSON.stringify(run)
    .replaceAll(run.place.chat, chat)
    .replace(/"om_\w{8}/g, `"om_${mark}`)
    .replace(/("(?:at|\w+At)":)(\d+)/g, (_, key, at) => `${key}${at - ageMs}`);
  const copy = JSON.parse(text);
  return { ...copy, id: runIdOf(copy.owner, copy.tasks.t0.messageId) };
}

/** The crew's store. On files it waits neither for the disk nor for other threads. */
function hurriedStore({ dir, databaseUrl }, clock) {
  const [dataDir, log] = [join(dir, "data"), openLog("silent", [])];
  if (!databaseUrl) return openStore(dataDir, { log, clock, files: hurriedFiles });
  return openCrewStore({ dataDir, databaseUrl }, { log });
}

const hurriedFiles = {
  ...systemFiles,
  ...Object.fromEntries(
    ["mkdir", "readFile", "rename", "rm", "stat"].map((name) => [
      name,
      async (...args) => fs[`${name}Sync`](...args),
    ]),
  ),
  async open(...args) {
    const fd = fs.openSync(...args);
    return {
      fd,
      writeFile: async (text) => fs.writeFileSync(fd, text),
      truncate: async (bytes) => fs.ftruncateSync(fd, bytes),
      sync: async () => {},
      close: async () => fs.closeSync(fd),
    };
  },
};
