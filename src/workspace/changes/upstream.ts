// How a change stands to the project's remote: what it has pushed, what it lacks, and whether it has been merged.
import { commitTree, diffTrees, isAncestor, pathsOf, treeOf } from "../git/commits.js";
import type { Git } from "../git/git.js";
import { holds, readPushes } from "../git/pushes.js";
import { listRemote } from "../git/remote.js";
import type { ProjectContext } from "../project.js";
import type { Commit } from "../results.js";
import type { ChangeCommits, Incoming, LastPush } from "./interface.js";
import { fetchBase, fetchBranch, pushesDirOf } from "./repository.js";

export async function lastPushOf(
  git: Git,
  { name, base, head }: ChangeCommits,
): Promise<LastPush | undefined> {
  const last = (await readPushes(pushesDirOf(git, name))).findLast(({ isUnsent }) => !isUnsent);
  if (!last) return undefined;
  const { branch, commit, tree } = last;
  return { branch, commit, tree, isCurrent: await holds(git, last, { tree: await treeOf(git, head), base }) };
}

/** A squash or a rebase leaves none of the change's commits in `other`, so the files are compared too. */
export async function isMergedInto(git: Git, change: ChangeCommits, other: Commit): Promise<boolean> {
  const last = await lastPushOf(git, change);
  if (!last?.isCurrent) return false;
  if (await isAncestor(git, last.commit, other)) return true;
  const own = pathsOf(await diffTrees(git, change.base, change.head));
  const differing = new Set(pathsOf(await diffTrees(git, change.head, other)));
  return own.length > 0 && !own.some((path) => differing.has(path));
}

export async function fetchIncoming(
  context: ProjectContext,
  git: Git,
  { name, head }: ChangeCommits,
): Promise<Incoming> {
  const pushes = await readPushes(pushesDirOf(git, name));
  const lastByBranch = new Map(pushes.map(({ branch, commit }) => [branch, commit]));
  const tips: { branch?: string; commit: Commit }[] = [];
  for (const branch of lastByBranch.keys()) {
    const { tip } = await listRemote(git, context.remote, `refs/heads/${branch}`);
    if (tip !== undefined) tips.push({ branch, commit: await fetchBranch(context, branch) });
  }
  // Last, so that it is no older than what a colleague has merged into one of those branches.
  const base = await fetchBase(context);

  // A push is a new commit with the change's files. As a parent it becomes the merge base for what was added to it.
  const parents = [...new Set([head, ...lastByBranch.values()])];
  const start =
    parents.length === 1
      ? head
      : await commitTree(git, await treeOf(git, head), parents, `${name}: its pushes`);
  const sources: Incoming["sources"] = [];
  for (const tip of [...tips, { commit: base }]) {
    const known = [start, ...sources.map(({ commit }) => commit)];
    const range = ["rev-list", "--count", tip.commit, "--not", ...known, "--"];
    const count = Number(
      await git.run({ zh: "无法读取新的提交。", en: "The new commits cannot be read." }, range),
    );
    if (count > 0) sources.push({ ...tip, count });
  }
  return { start, base, sources };
}
