// The program that pm2 runs for a service. It holds the service's proxy, port and watchdog, so that they
// outlive the bot. Its arguments are the file of the service's plan, and the service's log.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import { systemClock as clock, within } from "../../support/clock.js";
import { FILE_MODE } from "../../support/fs.js";
import type { Bilingual } from "../../support/language.js";
import { messageOf } from "../../support/text.js";
import { MB } from "../shell/limits/limits.js";
import { RUN_RECORD_SUFFIX, type RunRecord } from "../shell/network/published-ports.js";
import type { Plan } from "../shell/plan.js";
import { startPlan } from "../shell/start.js";

const LOG_MB_MAX = 10;
const DRAIN_MS_MAX = 2000;
const OFFLINE =
  "[sandbox] Restarted without the network, because files have changed since the approval. " +
  "Stop it and start it again to get the network back.";

const [planFile = "", logFile = ""] = process.argv.slice(2);
const recordFile = planFile + RUN_RECORD_SUFFIX;
let loggedBytes = 0;

/** pm2 appends this process's output to the log, and never shortens it. */
function log(text: string | Buffer): void {
  loggedBytes += Buffer.byteLength(text);
  if (loggedBytes > LOG_MB_MAX * MB) {
    loggedBytes = 0;
    if (existsSync(logFile)) truncateSync(logFile);
    process.stdout.write(`[sandbox] The log reached ${LOG_MB_MAX} MB, and was emptied.\n`);
  }
  if (process.stdout.writableLength < LOG_MB_MAX * MB) process.stdout.write(text);
}

/** Whether anything in `folder` has changed since the plan was saved. A command cannot set a file's ctime. */
function hasChanged(folder: string): Promise<boolean> {
  return promisify(execFile)("find", [folder, "-cnewer", planFile, "-print", "-quit"]).then(
    ({ stdout }) => stdout !== "",
    () => true,
  );
}

function record(fields: Omit<RunRecord, "pid">): void {
  writeFileSync(recordFile, JSON.stringify({ ...fields, pid: process.pid }), { mode: FILE_MODE });
}

async function run(): Promise<number> {
  const plan = JSON.parse(readFileSync(planFile, "utf8")) as Plan;
  const isRestart = existsSync(recordFile);
  const offline = isRestart && plan.isolation !== "off" && (await hasChanged(plan.folder ?? "/"));
  if (offline) log(`${OFFLINE}\n`);
  const options = { piped: false, secrets: [], onNote: ({ en }: Bilingual) => log(`${en}\n`) };
  const program = await startPlan(offline ? { ...plan, network: undefined } : plan, options);
  record({ port: plan.publishedPort, alsoOn: plan.alsoOn, offline });
  const drained = finished(program.stdout.on("data", log));
  const status = await program.exited;
  await within(clock, DRAIN_MS_MAX, drained);
  return status;
}

// pm2's daemon holds the other end, and a service must not outlive it unseen.
process.stdin.on("close", () => process.exit(1)).resume();
const status = await run().catch((error: unknown) => {
  log(`${messageOf(error)}\n`);
  record({ offline: false });
  return 1;
});
process.stdout.write("", () => process.exit(status));
