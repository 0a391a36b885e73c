import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { errorCode } from "../../support/fs.js";
import { locate } from "../files/locate.js";
import { runInWorker } from "../files/run-in-worker.js";
import { listTree, pathsOf } from "../git/commits.js";
import type { Git } from "../git/git.js";
import { withIndex } from "../git/scratch.js";
import type { ProjectContext } from "../project.js";
import type { Commit } from "../results.js";
import { WorkspaceError } from "../workspace.js";

/**
 * The tree of `onto`, with `path` replaced by its files in the chat's folder. Undefined if it has none.
 * The rest of that folder is not read. The caller holds the repository's lock.
 */
export async function adoptedTree(
  context: ProjectContext,
  git: Git,
  path: string,
  onto: Commit,
): Promise<string | undefined> {
  const failure = { zh: `无法读取 ${path}。`, en: `${path} cannot be read.` };
  const tracked = pathsOf(await listTree(git, onto, `${path}/`)).map((each) => each.slice(path.length + 1));
  return withIndex(git, onto, async (env, files) => {
    const to = join(files, path);
    await mkdir(to, { recursive: true });
    await copyIfThere(context, path, to, tracked);
    if ((await readdir(to)).length === 0) return undefined;
    await git.run(failure, ["--literal-pathspecs", "add", "--all", "--force", "--", path], { env });
    return git.run(failure, ["write-tree"], { env });
  });
}

async function copyIfThere(
  { folder, clock, signal }: ProjectContext,
  path: string,
  to: string,
  tracked: string[],
): Promise<void> {
  try {
    await locate(folder, path, async ({ dir, name }) => {
      await (await dir.enter(name)).close();
      // Addressed through the open parent, so that a symlink swapped in meanwhile cannot redirect the copy.
      await runInWorker(
        { kind: "copy", folder: dir.addressOf(name), to, tracked, submodules: [] },
        clock,
        signal,
      );
    });
  } catch (error) {
    const isAbsent =
      error instanceof WorkspaceError && ["ENOENT", "ENOTDIR"].includes(errorCode(error.cause) ?? "");
    if (!isAbsent) throw error;
  }
}
