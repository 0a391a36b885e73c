import { randomUUID } from "node:crypto";
import { lstat, mkdir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { shortHash } from "../../store/names.js";
import { ifPresent } from "../../support/fs.js";
import type { Language } from "../../support/language.js";
import { remove } from "../files/system-tools.js";
import { checkOut } from "../git/checkout.js";
import { listTree, pathsOf } from "../git/commits.js";
import type { Git } from "../git/git.js";
import type { ProjectContext } from "../project.js";
import type { CommandResult, Commit } from "../results.js";
import { diskUsage } from "../shell/limits/folder-size.js";
import { type Shell, WorkspaceError } from "../workspace.js";
import { separateInputs, watchFiles } from "./inputs.js";
import { keep, pathsIn, resultsDirOf, type SetupResult, trimResults, withResult } from "./kept.js";
import { copyFolder, placeResult } from "./place.js";
import { filesWith, workspacePathOf } from "./relocate.js";

const TIMEOUT_MS = 15 * 60_000;
const TAIL_LENGTH_MAX = 2000;

export interface SetupContext extends ProjectContext {
  /** A private repository that has the commits. */
  git: Git;
  shell: Shell;
  /** The project's `setup`. */
  line: string;
  /** Of a failure's first line: the crew's where the chat is shown it, and else English. */
  language: Language;
}

export interface FailedSetup {
  failure: string;
  commit: Commit;
  /** What it had read by then. */
  inputs: string[];
}

export async function keyOf(context: SetupContext): Promise<string> {
  const { platform, arch, version } = process;
  return shortHash(JSON.stringify([context.line, platform, arch, version, await resultsDirOf(context)]));
}

/**
 * Runs `setup` in a fresh checkout of `commit`, and keeps its result. With `earlier` it starts from that result's
 * packages and download cache. The caller holds the lock for running it.
 */
export async function runSetup(
  context: SetupContext,
  commit: Commit,
  { network, earlier }: { network: boolean; earlier?: SetupResult },
): Promise<SetupResult | FailedSetup> {
  const { git, shell, line, chat, signal } = context;
  const dir = join(await resultsDirOf(context), randomUUID());
  const { checkout, home, outputs, cache, record } = pathsIn(dir);
  await trimResults(context);
  try {
    await checkOut(context, git, checkout, commit);
    if (earlier) {
      await placeResult(context, earlier, checkout, () => false);
      await withResult(context, earlier, () => copyFolder(context, pathsIn(earlier.dir).cache, home));
    } else await mkdir(home);
    const watch = await watchFiles(checkout, pathsOf(await listTree(git, commit)));
    const command = { folder: checkout, home, line, network, timeoutMs: TIMEOUT_MS };
    const finished = await shell.run({ ...command, language: context.language, signal, user: { chat } });

    await moveFolder(checkout, outputs);
    await moveFolder(home, cache);
    // What an earlier run has read, this one may have skipped.
    const read = await separateInputs({ ...watch, folder: outputs });
    const inputs = [...new Set([...read, ...(earlier?.inputs ?? [])])];
    if (finished.exitCode !== 0) return { failure: failureOf(finished, context.language), commit, inputs };

    await keepOnlySubmodules(context, join(outputs, ".git"));
    const [key, withPath, bytes] = await Promise.all([
      keyOf(context),
      filesWith(context, outputs, workspacePathOf(dir, checkout)),
      diskUsage([dir]),
    ]);
    const result = { key, commit, hadNetwork: network, inputs, withPath, bytes };
    await keep(dir, result);
    await trimResults(context);
    return { ...result, dir };
  } finally {
    if (!(await ifPresent(lstat(record)))) await remove(context, dir);
  }
}

/** Under macOS's sandbox, a command can replace its own folder with a symlink. */
async function moveFolder(from: string, to: string): Promise<void> {
  await ifPresent(rename(from, to));
  if (!(await ifPresent(lstat(to)))?.isDirectory())
    throw new WorkspaceError({
      zh: "项目的 setup 删除了它自己的文件夹。",
      en: "The project's setup removed its own folder.",
    });
}

/** Each folder has a repository of its own, but the submodules that `setup` has fetched need theirs. */
async function keepOnlySubmodules(context: ProjectContext, gitDir: string): Promise<void> {
  const names = (await ifPresent(lstat(gitDir)))?.isDirectory() ? await readdir(gitDir) : [];
  if (!names.includes("modules")) return remove(context, gitDir);
  for (const name of names) if (name !== "modules") await remove(context, join(gitDir, name));
}

function failureOf({ exitCode, output, timedOut }: CommandResult, language: Language): string {
  const minutes = TIMEOUT_MS / 60_000;
  const ending = timedOut
    ? { zh: `它运行了 ${minutes} 分钟仍未结束。`, en: `It took over ${minutes} minutes.` }
    : exitCode === undefined
      ? { zh: "它被信号终止。", en: "It was ended by a signal." }
      : { zh: `它的退出码是 ${exitCode}。`, en: `It exited with ${exitCode}.` };
  const tail =
    output.length > TAIL_LENGTH_MAX
      ? `…${output.slice(-TAIL_LENGTH_MAX).replace(/^[\uDC00-\uDFFF]/, "")}`
      : output;
  return `${ending[language]}\n${tail}`.trimEnd();
}
