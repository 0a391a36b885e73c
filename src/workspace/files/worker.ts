import { parentPort } from "node:worker_threads";
import { WorkspaceError } from "../workspace.js";
import { copy } from "./copy.js";
import { restore, stampCopy } from "./restore.js";
import type { WorkerReply, WorkerJob } from "./run-in-worker.js";
import { glob, grep } from "./search.js";
import { stamps } from "./stamps.js";

async function runJob(job: WorkerJob): Promise<WorkerReply> {
  try {
    if (job.kind === "stamps") return { result: await stamps(job) };
    if (job.kind === "stamp-copy") return { result: stampCopy(job) };
    if (job.kind === "restore") return { result: restore(job) };
    return { result: await (job.kind === "copy" ? copy(job) : { glob, grep }[job.kind](job)) };
  } catch (error) {
    if (error instanceof WorkspaceError) return { refusal: error.text };
    throw error;
  }
}

// A rejection is unhandled, which ends the thread with that error.
parentPort?.on("message", (job: WorkerJob) => void runJob(job).then((done) => parentPort?.postMessage(done)));
