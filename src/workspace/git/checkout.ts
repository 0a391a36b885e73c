import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { ProjectContext } from "../project.js";
import type { Commit } from "../results.js";
import { commitTree } from "./commits.js";
import { Git, IDENTITY, objectFormatOf } from "./git.js";

/**
 * Makes a standalone repository for the model, which git outside the sandbox never opens again. Its commits are
 * new ones with the same files: a shallow copy of the real two would not know that one follows the other.
 */
export async function checkOut(
  context: ProjectContext,
  repository: Git,
  folder: string,
  commit: Commit,
  base?: Commit,
): Promise<void> {
  const git = new Git(join(folder, ".git"), context);
  await mkdir(git.dir, { recursive: true });
  // In quotes, since a colon would end the path.
  const env = {
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.dir, "objects")),
    GIT_WORK_TREE: folder,
  };
  const failure = { zh: "无法创建工作树。", en: "The worktree cannot be made." };
  const run = (args: string[], input?: string): Promise<string> => git.run(failure, args, { env, input });

  await run(["init", "--quiet", "--template=", "--initial-branch=work", objectFormatOf(commit)]);
  for (const [key, value] of Object.entries(IDENTITY)) await run(["config", `user.${key}`, value]);
  const first = await commitTree(git, `${base ?? commit}^{tree}`, [], "Base", { env });
  const head =
    (base ?? commit) === commit
      ? first
      : await commitTree(git, `${commit}^{tree}`, [first], "The change so far", { env });
  const branches = [`work ${head}`, ...(base === undefined ? [] : [`base ${first}`])];
  await run(["update-ref", "--stdin"], branches.map((each) => `create refs/heads/${each}\n`).join(""));
  await run(
    ["pack-objects", "--quiet", "--revs", "--window=0", join(git.dir, "objects", "pack", "pack")],
    `${head}\n`,
  );
  await run(["read-tree", "--reset", "-u", head]);
}
