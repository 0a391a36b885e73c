import { sleep, systemClock as clock } from "../../../support/clock.js";
import type { Bilingual } from "../../../support/language.js";
import { messageOf } from "../../../support/text.js";
import type { SupervisedProcess } from "../supervisor.js";
import { FolderSize } from "./folder-size.js";
import {
  describeLimit,
  FULL_FOLDER_SLACK_MB,
  MB,
  type ResourceLimits,
  THREADS_PER_PROCESS,
} from "./limits.js";
import { descendantsOf, proportionalMemoryOf, sandboxInitOf, tmpBytesOf } from "./usage.js";

const PAUSE_MS_MIN = 50;
const PAUSE_MS_MAX = 250;
const SIZE_AGE_MS_MAX = 5 * 60_000;

type Setting = keyof ResourceLimits;

/** Ends a program that passes a limit. It polls, because cgroups need root or systemd. */
export class Watchdog {
  /** A program may start in a full folder, to clean it up. It is ended if the folder grows further. */
  static async prepare(
    limits: ResourceLimits,
    size: FolderSize,
    note: (text: Bilingual) => void,
  ): Promise<Watchdog> {
    return new Watchdog(limits, size, note, await size.over(limits.chatFolderMB * MB));
  }

  private constructor(
    private readonly limits: ResourceLimits,
    private readonly size: FolderSize,
    private readonly note: (text: Bilingual) => void,
    /** The size of the folder, if it is over its limit at the start. */
    readonly fullFolderBytes: number | undefined,
  ) {}

  /** Gives the program's exit status, after the last note. */
  async watch(program: SupervisedProcess, isInBubblewrap: boolean): Promise<number> {
    const { limits, size, fullFolderBytes } = this;
    const done = new AbortController();
    const end = (why: Bilingual): void => {
      if (!done.signal.aborted)
        this.note({ zh: `命令已被终止：${why.zh}。`, en: `The command was ended: ${why.en}.` });
      done.abort();
      program.kill();
    };
    const folderBytesMax =
      fullFolderBytes === undefined ? limits.chatFolderMB * MB : fullFolderBytes + FULL_FOLDER_SLACK_MB * MB;
    const scratchSize = new FolderSize(isInBubblewrap ? [] : [program.scratch]);
    let root = isInBubblewrap ? undefined : program.pid;
    const checkProcesses = async (): Promise<Setting | undefined> => {
      root ??= sandboxInitOf(program.pid);
      if (root === undefined) return undefined;
      if (isInBubblewrap && (await tmpBytesOf(root)) > limits.commandTmpMB * MB) return "commandTmpMB";
      return passedByProcesses(root, limits);
    };
    const checkDisk = async (): Promise<Setting | undefined> => {
      if (await size.over(folderBytesMax, SIZE_AGE_MS_MAX)) return "chatFolderMB";
      return (await scratchSize.over(limits.commandTmpMB * MB)) ? "commandTmpMB" : undefined;
    };
    // Two loops, so that a slow `du` does not hold up the check of memory.
    for (const check of [checkProcesses, checkDisk]) {
      void firstResultOf(check, done.signal).then(
        (setting) =>
          setting &&
          end({
            zh: `达到了${describeLimit(limits, setting).zh}`,
            en: `it reached ${describeLimit(limits, setting).en}`,
          }),
        (error: unknown) =>
          end({
            zh: `无法检查它的资源用量（「${messageOf(error)}」）`,
            en: `its limits could not be checked (${messageOf(error)})`,
          }),
      );
    }

    const status = await program.exited;
    done.abort();
    const bytes = await size.over(limits.chatFolderMB * MB).catch(() => undefined);
    if (bytes !== undefined) {
      this.note({
        zh: `文件夹已有 ${Math.ceil(bytes / MB)} MB，超过了${describeLimit(limits, "chatFolderMB").zh}。请先删除一些文件。`,
        en:
          `The folder holds ${Math.ceil(bytes / MB)} MB, over ${describeLimit(limits, "chatFolderMB").en}. ` +
          "Remove files first, in a command of its own: until then a command can write next to nothing.",
      });
    }
    return status;
  }
}

async function passedByProcesses(root: number, limits: ResourceLimits): Promise<Setting | undefined> {
  const processes = await descendantsOf(root, limits.commandProcesses + 1);
  const total = (key: "threads" | "memoryBytes"): number => processes.reduce((sum, one) => sum + one[key], 0);
  const load = Math.max(processes.length, total("threads") / THREADS_PER_PROCESS);
  if (load > limits.commandProcesses) return "commandProcesses";
  const bytesMax = limits.commandMemoryMB * MB;
  if (total("memoryBytes") <= bytesMax) return undefined;
  const isOver = async (): Promise<boolean> => (await proportionalMemoryOf(processes)) > bytesMax;
  // Twice, because for the moment of a `vfork` a process's memory is counted for its child too.
  return (await isOver()) && (await isOver()) ? "commandMemoryMB" : undefined;
}

/** Repeats `check` until it finds something: often at first, and never for more than a third of the time. */
async function firstResultOf<T>(
  check: () => Promise<T | undefined>,
  signal: AbortSignal,
): Promise<T | undefined> {
  for (let pauseMs = PAUSE_MS_MIN, tookMs = 0; ; pauseMs = Math.min(pauseMs * 1.05, PAUSE_MS_MAX)) {
    await sleep(clock, Math.max(pauseMs, 2 * tookMs), signal);
    if (signal.aborted) return undefined;
    const startedAt = performance.now();
    const result = await check();
    if (result !== undefined) return result;
    tookMs = performance.now() - startedAt;
  }
}
