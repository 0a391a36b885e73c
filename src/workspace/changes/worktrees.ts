import { rename } from "node:fs/promises";
import { z } from "zod";
import { checkOut } from "../git/checkout.js";
import {
  checkedPath,
  commitTree,
  diffTrees,
  type TreeEntry,
  commitMessage,
  pathsOf,
  treeWith,
} from "../git/commits.js";
import type { Git } from "../git/git.js";
import { snapshot } from "../git/snapshot.js";
import type { ProjectContext } from "../project.js";
import { readRecord, writeRecord } from "../records.js";
import type { CommandResult, SetupProblem } from "../results.js";
import { obtainSetup } from "../setup/index.js";
import { placeResult } from "../setup/place.js";
import { type Shell, WorkspaceError } from "../workspace.js";
import type { Collected, Repository, TreeOptions } from "./interface.js";
import { defaultBranchAt, withRepositoryLock } from "./repository.js";
import { tempPathOf, dropTrees, recordPathOf, stampsPathOf, treePathOf } from "./worktree-folders.js";

const TEST_TIMEOUT_MS = 15 * 60_000;

const treeSchema = z.object({
  commit: z.string(),
  /** Its files once `setup` had run, as a git tree. */
  prepared: z.string().optional(),
  /** The litter that it had by then. */
  setupLitter: z.array(z.string()).optional(),
});

export async function openTree(
  context: ProjectContext,
  git: Git,
  shell: Shell,
  id: string,
  { commit, base, setup, approved }: TreeOptions,
): Promise<SetupProblem> {
  const folder = await treePathOf(context.crew, context.chat, id);
  await dropTrees(context, context.chat, (each) => each === id);
  const temp = tempPathOf(folder);
  await checkOut(context, git, temp, commit, base);
  await rename(temp, folder);

  const line = setup ? context.project.setup : undefined;
  if (line === undefined) {
    await writeRecord(recordPathOf(folder), { commit });
    return {};
  }
  const source = { commit, base: await defaultBranchAt(git, commit), approved };
  const { result, problem } = await obtainSetup(
    { ...context, git, shell, line, language: context.crew.language },
    source,
  );
  // The result for other files must not replace any of these.
  if (result) await placeResult(context, result, folder, () => problem === undefined, stampsPathOf(folder));
  const { tree: prepared, litter: setupLitter } = await withRepositoryLock(context, () =>
    snapshot({ ...context, folder }, { git, base: commit }),
  );
  await writeRecord(recordPathOf(folder), { commit, prepared, setupLitter });
  return problem ?? {};
}

async function readWorktree(
  { crew, chat }: ProjectContext,
  id: string,
): Promise<{ folder: string } & z.infer<typeof treeSchema>> {
  const folder = await treePathOf(crew, chat, id);
  const record = await readRecord(recordPathOf(folder), treeSchema);
  if (record) return { folder, ...record };
  throw new WorkspaceError({
    zh: `工作树 ${folder} 已不存在，或没有建完。请重新开始这个阶段。`,
    en: `The worktree ${folder} is gone, or was never finished. Start the stage again.`,
  });
}

export async function collect(
  context: ProjectContext,
  git: Git,
  id: string,
  { commit, message, only, except }: Parameters<Repository["collect"]>[1],
): Promise<Collected> {
  const scope = only === undefined ? "" : `${checkedPath(only)}/`;
  const isWanted = ({ path }: TreeEntry): boolean =>
    `${path}/`.startsWith(scope) && !(except !== undefined && `${path}/`.startsWith(`${except}/`));
  const { folder, commit: start, prepared, setupLitter = [] } = await readWorktree(context, id);
  return withRepositoryLock(context, async () => {
    const { tree: found, litter: leftOut } = await snapshot({ ...context, folder }, { git, base: start });
    const litter = leftOut.filter((path) => !setupLitter.includes(path));
    const withoutSetup =
      prepared === undefined ? found : await treeWith(git, start, await diffTrees(git, prepared, found));
    const all = await diffTrees(git, commit, withoutSetup);
    const [kept, dropped] = [all.filter(isWanted), pathsOf(all.filter((entry) => !isWanted(entry)))];
    if (kept.length === 0) return { commit, files: [], dropped, litter };
    const tree = dropped.length === 0 ? withoutSetup : await treeWith(git, commit, kept);
    return {
      commit: await commitTree(git, tree, [commit], commitMessage(context, message)),
      files: pathsOf(kept),
      dropped,
      litter,
    };
  });
}

export async function runTest(
  context: ProjectContext,
  shell: Shell,
  id: string,
  options?: { keepsOutput?: boolean },
): Promise<CommandResult | undefined> {
  const line = context.project.test;
  if (line === undefined) return undefined;
  const { folder } = await readWorktree(context, id);
  const { chat, signal, crew } = context;
  return shell.run({
    ...options,
    language: crew.language,
    folder,
    line,
    network: false,
    timeoutMs: TEST_TIMEOUT_MS,
    signal,
    user: { chat },
  });
}
