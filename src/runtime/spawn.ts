import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_DIR } from "../support/package.js";

export const MAIN_FILE = join(PACKAGE_DIR, "dist", "cli", "main.js");

/**
 * A bot mostly waits, so it trades some speed for a small heap. The HTTP parser of Node's fetch is
 * WebAssembly, and optimising that alone would cost 10 MB.
 */
export const BOT_NODE_FLAGS = [
  "--max-semi-space-size=2",
  "--heap-growing-percent=60",
  "--liftoff-only",
  "--v8-pool-size=1",
];
/** glibc would otherwise keep a heap for each thread. */
export const BOT_ENV = { MALLOC_ARENA_MAX: "1" };

/**
 * Runs `bot <id> <flags>` with its output piped, which the caller must read.
 * The child sends "ready" whenever it has connected, and ends when this process does.
 */
export function spawnBot(id: string, flags: string[], env: NodeJS.ProcessEnv): ChildProcess {
  return spawn(process.execPath, [...BOT_NODE_FLAGS, MAIN_FILE, "bot", id, ...flags], {
    env: { ...BOT_ENV, ...env },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
}
