import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { clip } from "../../support/text.js";
import { runApart } from "../files/apart.js";
import type { Diff } from "../workspace.js";
import type { Clone } from "./clone.js";
import type { Job } from "./job.js";
import { sweep } from "./records.js";

const FAILURE = "The work cannot be read.";
const SUBMODULE_MODE = "160000";
const STAT_FILES_MAX = 200;
const PATCH_LENGTH_MAX = 4_000_000;

/** An empty, private folder for the length of `use`. The caller holds the git lock. */
export async function withScratch<T>({ git }: Clone, use: (dir: string) => Promise<T>): Promise<T> {
  try {
    return await use(await mkdtemp(join(git.dir, "scratch-")));
  } finally {
    await sweep(git.dir, (name) => name.startsWith("scratch-"));
  }
}

/**
 * The folder's files as a git tree. Git reads a private copy of them: in the folder itself it would open
 * nested repositories, run their hooks, and follow a symlink that is swapped in while it works.
 */
export async function snapshot({ folder, clock, signal }: Job, clone: Clone): Promise<string> {
  const { git, base } = clone;
  const listing = await git.run(FAILURE, ["ls-tree", "-r", "-z", base]);
  const entries = listing.split("\0").filter(Boolean);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const submodules = entries.filter((entry) => entry.startsWith(SUBMODULE_MODE)).map(pathOf);
  return withScratch(clone, async (scratch) => {
    const to = join(scratch, "files");
    await mkdir(to);
    await runApart({ kind: "copy", folder, to, tracked: entries.map(pathOf), submodules }, clock, signal);
    const env = { GIT_WORK_TREE: to, GIT_INDEX_FILE: join(scratch, "index") };
    await git.run(FAILURE, ["read-tree", base], { env });
    await git.run(FAILURE, ["add", "--all", "--force"], { env });
    return git.run(FAILURE, ["write-tree"], { env });
  });
}

export async function diffOf({ git, base }: Clone, tree: string): Promise<Diff> {
  const args = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", base, tree];
  const stat = await git.run(FAILURE, [...args, "--stat=100", `--stat-count=${STAT_FILES_MAX}`]);
  const ran = await git.attempt([...args, "--patch"]);
  if (!ran.ok && ran.over !== "output") throw git.errorOf(FAILURE, ran);
  const cut = ran.stdout.length > PATCH_LENGTH_MAX;
  return { stat, patch: cut ? `${clip(ran.stdout, PATCH_LENGTH_MAX)}\n[The rest is cut.]\n` : ran.stdout };
}
