import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { type Clock, within } from "../../support/clock.js";
import type { Bilingual } from "../../support/language.js";
import { PACKAGE_DIR } from "../../support/package.js";
import { WorkspaceError } from "../workspace.js";
import type { CopyJob } from "./copy.js";
import type { RestoreJob, StampCopyJob } from "./restore.js";
import type { SearchJob } from "./search.js";

const WORKER_FILE = join(PACKAGE_DIR, "dist", "workspace", "files", "worker.js");
const SEARCH_TIMEOUT_MS = 20_000;
const COPY_TIMEOUT_MS = 300_000;
const HEAP_MB_MAX = 512;
const IDLE_MS = 2000; // Starting a thread costs more than most jobs, which come in bursts.

export type WorkerJob =
  | ({ kind: "glob" | "grep" } & SearchJob)
  | ({ kind: "copy" } & CopyJob)
  | ({ kind: "stamp-copy" } & StampCopyJob)
  | ({ kind: "restore" } & RestoreJob)
  | { kind: "stamps"; folder: string };
export type WorkerReply = { result: string } | { refusal: Bilingual };

let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

/** Walks a folder in a worker thread that can be terminated, because a pattern or a .gitignore rule can backtrack forever. */
export async function runInWorker(job: WorkerJob, clock: Clock, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const [limitMs, fix] = ["copy", "stamp-copy", "restore"].includes(job.kind)
    ? [
        COPY_TIMEOUT_MS,
        {
          zh: "请把生成的文件夹写进 .gitignore，并让其中的规则保持简单。",
          en: "Name generated folders in .gitignore, and keep its patterns simple.",
        },
      ]
    : [
        SEARCH_TIMEOUT_MS,
        { zh: "请改用更简单的模式，或缩小路径范围。", en: "Use a simpler pattern, or a narrower path." },
      ];
  const worker = takeIdleWorker() ?? startWorker();
  let reply: WorkerReply | undefined;
  try {
    worker.postMessage(job);
    [reply] = ((await within(clock, limitMs, once(worker, "message", { signal }))) ?? []) as WorkerReply[];
  } finally {
    if (reply && !idle) keepIdleWorker(worker);
    else await worker.terminate();
  }
  if (!reply)
    throw new WorkspaceError({
      zh: `遍历文件用了 ${limitMs / 1000} 秒以上。${fix.zh}`,
      en: `Going through the files took over ${limitMs / 1000} s. ${fix.en}`,
    });
  if ("refusal" in reply) throw new WorkspaceError(reply.refusal);
  return reply.result;
}

function startWorker(): Worker {
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_MB_MAX } };
  // An error that comes after the wait has ended would otherwise end the process.
  return new Worker(WORKER_FILE, options).on("error", () => {});
}

function keepIdleWorker(worker: Worker): void {
  worker.unref();
  idle = { worker, timer: setTimeout(() => void takeIdleWorker()?.terminate(), IDLE_MS).unref() };
}

function takeIdleWorker(): Worker | undefined {
  const taken = idle;
  idle = undefined;
  clearTimeout(taken?.timer);
  taken?.worker.ref();
  return taken?.worker;
}
