import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { NO_TELEMETRY } from "../../support/pm2.js";

/** Runs the package's pm2 as a process of its own, since `pm2 startup` writes its main file's path into the service. */
export async function runPm2(args: string[]): Promise<void> {
  const pm2 = createRequire(import.meta.url).resolve("pm2/bin/pm2");
  const env = { ...process.env, ...NO_TELEMETRY };
  const child = spawn(process.execPath, [pm2, ...args], { stdio: "inherit", env });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  process.exitCode = code ?? 128 + constants.signals[signal];
}
