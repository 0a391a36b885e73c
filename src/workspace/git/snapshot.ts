import type { Language } from "../../support/language.js";
import { clip } from "../../support/text.js";
import { runInWorker } from "../files/run-in-worker.js";
import type { ProjectContext } from "../project.js";
import type { Commit, Diff } from "../results.js";
import type { Git } from "./git.js";
import { withIndex } from "./scratch.js";

const FAILURE = { zh: "无法读取改动。", en: "The work cannot be read." };
const SUBMODULE_MODE = "160000";
const STAT_FILES_MAX = 200;
const PATCH_LENGTH_MAX = 4_000_000;
const CUT = { zh: "[其余部分已截断。]", en: "[The rest is cut.]" };

interface Based {
  git: Git;
  base: Commit;
}

/**
 * The folder's files as a git tree. Git reads a private copy of them: in the folder itself it would open
 * nested repositories, run their hooks, and follow a symlink that is swapped in while it works.
 * `litter` names what was left out although no .gitignore names it.
 */
export async function snapshot(
  { folder, clock, signal }: ProjectContext,
  { git, base }: Based,
): Promise<{ tree: string; litter: string[] }> {
  const listing = await git.run(FAILURE, ["ls-tree", "-r", "-z", base]);
  const entries = listing.split("\0").filter(Boolean);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const submodules = entries.filter((entry) => entry.startsWith(SUBMODULE_MODE)).map(pathOf);
  const tracked = entries.map(pathOf);
  return withIndex(git, base, async (env, to) => {
    const litter = await runInWorker({ kind: "copy", folder, to, tracked, submodules }, clock, signal);
    await git.run(FAILURE, ["add", "--all", "--force"], { env });
    return { tree: await git.run(FAILURE, ["write-tree"], { env }), litter: litter.split("\0").slice(0, -1) };
  });
}

export async function diffOf({ git, base }: Based, tree: string, language: Language): Promise<Diff> {
  const args = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", base, tree];
  const stat = await git.run(FAILURE, [...args, "--stat=100", `--stat-count=${STAT_FILES_MAX}`]);
  const result = await git.attempt([...args, "--patch"]);
  if (!result.ok && result.exceeded !== "output") throw git.errorOf(FAILURE, result);
  const cut = result.stdout.length > PATCH_LENGTH_MAX;
  return {
    stat,
    patch: cut ? `${clip(result.stdout, PATCH_LENGTH_MAX)}\n${CUT[language]}\n` : result.stdout,
  };
}
