import type { Limits } from "../../../core/limits.js";
import type { Bilingual } from "../../../support/language.js";

export const MB = 1024 * 1024;
/** Runtimes start many threads each, so threads have a wider limit than processes. */
export const THREADS_PER_PROCESS = 8;
/** What a command may still add to a full folder, so that tools which clean up can write their own small files. */
export const FULL_FOLDER_SLACK_MB = 1;
const SIGXFSZ_STATUS = 128 + 25;

export type ResourceLimits = Pick<
  Limits,
  "commandMemoryMB" | "commandProcesses" | "commandTmpMB" | "chatFolderMB"
>;

export function describeLimit(limits: ResourceLimits, setting: keyof ResourceLimits): Bilingual {
  const what = {
    commandMemoryMB: { zh: "MB 内存", en: "MB of memory" },
    commandProcesses: { zh: "个进程", en: "processes" },
    commandTmpMB: { zh: "MB 的 /tmp 和主目录空间", en: "MB for /tmp and the home folder" },
    chatFolderMB: { zh: "MB 的会话文件夹空间", en: "MB for the chat's folder" },
  };
  return {
    zh: `上限 ${limits[setting]} ${what[setting].zh}（limits.${setting}）`,
    en: `the limit of ${limits[setting]} ${what[setting].en} (limits.${setting})`,
  };
}

/** Shell commands that have the kernel stop what is too fast for the watchdog: `fallocate` and a fork bomb. */
export function limitCommands(
  { chatFolderMB, commandProcesses }: ResourceLimits,
  { fullFolderBytes, hasOwnUsers }: { fullFolderBytes: number | undefined; hasOwnUsers: boolean },
): string[] {
  // Far past the limit there is no slack, or each command could add a little more.
  const slackMB = (fullFolderBytes ?? 0) > 1.1 * chatFolderMB * MB ? 0 : FULL_FOLDER_SLACK_MB;
  const fileMB = fullFolderBytes === undefined ? chatFolderMB : slackMB;
  // Above the watchdog's limit, which is the one that gets named. Outside a user namespace it would count
  // all of the user's threads, and it never holds for root.
  const threads = hasOwnUsers ? [`-u ${2 * commandProcesses * THREADS_PER_PROCESS}`] : [];
  // Each fails where the machine's own limit is lower, which then stays.
  return [`-f ${fileMB * 1024}`, "-c 0", ...threads].map((option) => `ulimit ${option} 2>/dev/null`);
}

/** Variables that make runtimes fit the limits. */
export function limitVariables({ commandMemoryMB }: ResourceLimits): Record<string, string> {
  return {
    // A JVM sizes its heap by the machine's memory, and would let garbage grow past the limit.
    JAVA_TOOL_OPTIONS: `-XX:MaxRAM=${commandMemoryMB}m -XX:MaxRAMPercentage=60.0`,
    // .NET otherwise maps its code from a sparse file that is larger than `ulimit -f` allows.
    DOTNET_EnableWriteXorExecute: "0",
  };
}

/** Notes on the limits that the kernel enforces, which show only in how a command ends. */
export function limitsIn(limits: ResourceLimits, exitCode: number, output: string): Bilingual[] {
  const notes: Bilingual[] = [];
  if (/no space left on device/i.test(output)) {
    const { zh, en } = describeLimit(limits, "commandTmpMB");
    notes.push({
      zh: `会话文件夹之外的「No space left」表示达到了${zh}。`,
      en: `"No space left" outside the chat's folder means ${en}.`,
    });
  }
  if (exitCode === SIGXFSZ_STATUS || /file size limit exceeded|file too large/i.test(output)) {
    const { zh, en } = describeLimit(limits, "chatFolderMB");
    notes.push({ zh: `有文件过大，达到了${zh}。`, en: `A file that is too large has met ${en}.` });
  }
  return notes;
}
