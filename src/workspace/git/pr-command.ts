import { createReadStream } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { FOLDER_MODE, ifPresent } from "../../support/fs.js";
import { pollUntil } from "../../support/poll.js";
import { clip, oneLine } from "../../support/text.js";
import type { ProjectContext } from "../project.js";
import type { PrResult } from "../results.js";
import { runProgram } from "./program.js";

const TIMEOUT_MS = 120_000;
const OUTPUT_BYTES_READ = 1_000_000;
const OUTPUT_LENGTH_MAX = 4000;
const TITLE_LENGTH_MAX = 200;

/** The command outlives a bot that is killed, so it leaves its result in files of the folder `$0`. */
const RECORDER = 'echo $$ >"$0/pid"; bash --norc -c "$1" >"$0/output" 2>&1; echo $? >"$0/status"';

/** Runs the project's `pr`, and records its result in the new folder `dir`. */
export async function runPr(
  context: ProjectContext,
  dir: string,
  line: string,
  { branch, base, message, isDraft }: { branch: string; base: string; message: string; isDraft: boolean },
): Promise<PrResult> {
  const { clock, signal } = context;
  const env = {
    PATH: process.env["PATH"],
    HOME: homedir(),
    CREW_BRANCH: branch,
    CREW_BASE: base,
    CREW_REPO: context.remote.url,
    CREW_TITLE: oneLine(message.split("\n")[0] ?? "", TITLE_LENGTH_MAX),
    CREW_BODY: message.replace(/^.*\n*/, ""),
    CREW_DRAFT: String(isDraft),
  };
  const cwd = join(dir, "empty");
  await mkdir(cwd, { recursive: true, mode: FOLDER_MODE });
  const args = ["--norc", "-c", RECORDER, dir, line];
  const { exceeded } = await runProgram({
    file: "bash",
    args,
    cwd,
    env,
    timeoutMs: TIMEOUT_MS,
    clock,
    signal,
  });
  const result = await resultIn(context, dir);
  if (!exceeded) return result;
  const note = {
    zh: `它超过了${exceeded === "time" ? "时间" : "输出"}上限。`,
    en: `It went over its limit for ${exceeded}.`,
  };
  return { ok: false, output: `${result.output}\n[${note[context.crew.language]}]`.trim() };
}

/** The result of the `pr` that was last started in `dir`. Waits for one that a killed bot has left running. */
export async function earlierPr(context: ProjectContext, dir: string): Promise<PrResult> {
  const isOver = async (): Promise<boolean> =>
    context.signal.aborted ||
    (await numberIn(dir, "status")) !== undefined ||
    !isRunning(await numberIn(dir, "pid"));
  await pollUntil(isOver, Boolean, TIMEOUT_MS);
  context.signal.throwIfAborted();
  return resultIn(context, dir);
}

async function resultIn({ mask }: ProjectContext, dir: string): Promise<PrResult> {
  const status = await numberIn(dir, "status");
  const printed = await ifPresent(text(createReadStream(join(dir, "output"), { end: OUTPUT_BYTES_READ })));
  const output = clip(mask(printed ?? "").trim(), OUTPUT_LENGTH_MAX);
  return status === undefined ? { ok: false, output, interrupted: true } : { ok: status === 0, output };
}

async function numberIn(dir: string, name: string): Promise<number | undefined> {
  const content = await ifPresent(readFile(join(dir, name), "utf8"));
  return content ? Number(content) : undefined;
}

function isRunning(pid: number | undefined): boolean {
  try {
    return pid !== undefined && process.kill(pid, 0);
  } catch {
    return false;
  }
}
