import { execFileSync } from "node:child_process";
import { setTimeout as pause } from "node:timers/promises";

const REST_MS = 3000;

export function memory(when) {
  return async ({ crew }) => {
    await pause(REST_MS);
    const sizes = [...crew.processes.values()].map(({ pid }) => residentMegabytes(pid));
    const range = `${Math.min(...sizes).toFixed(0)} to ${Math.max(...sizes).toFixed(0)} MB`;
    return [[`RSS per idle bot, ${REST_MS / 1000} s ${when}`, range, "under 100 MB"]];
  };
}

/** `ps` counts in units of 1024 bytes. A MB here is 1024 of those, as in `top` and pm2. */
function residentMegabytes(pid) {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
}
