import { listTree, pathsOf } from "../git/commits.js";
import type { Git } from "../git/git.js";
import { withIndex } from "../git/scratch.js";
import type { Commit } from "../results.js";

const FAILURE = { zh: "无法合并改动。", en: "The work cannot be merged." };

/**
 * Merges in a private work tree, since `merge-tree --write-tree` needs git 2.38. The caller holds the
 * repository's lock.
 */
export function mergedTree(
  git: Git,
  ours: Commit,
  theirs: Commit,
  base?: Commit,
): Promise<{ tree: string; conflicts: string[] }> {
  return withIndex(git, ours, async (indexEnv) => {
    const env = { ...indexEnv, [`GITHEAD_${ours}`]: "ours", [`GITHEAD_${theirs}`]: "theirs" };
    const run = (...args: string[]): Promise<string> => git.run(FAILURE, args, { env });
    await run("checkout-index", "--all", "--index");
    // Detecting renamed folders could make a conflict that has no markers for a model to resolve.
    const merge = [
      "-c",
      "merge.directoryRenames=false",
      "merge-recursive",
      ...(base ? [base] : []),
      "--",
      ours,
      theirs,
    ];
    const result = await git.attempt(merge, { env });
    if (result.ok) return { tree: await run("write-tree"), conflicts: [] };

    const unmerged = (await run("ls-files", "-z", "--unmerged")).match(/(?<=\t)[^\0]+/g);
    if (!unmerged) throw git.errorOf(FAILURE, result);
    // Where a file met a folder, it was set aside under a name such as `path~ours`.
    const setAside = (await run("ls-files", "-z", "--others")).split("\0");
    const unsettled = new Set([...unmerged, ...setAside]);
    await run("add", "--all", "--force");
    const tree = await run("write-tree");
    return { tree, conflicts: pathsOf(await listTree(git, tree)).filter((path) => unsettled.has(path)) };
  });
}
