import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "./git.js";

/** Runs `use` with an empty folder in the private `dir`. The caller holds a lock for `dir`. */
export async function withScratch<T>(dir: string, use: (scratch: string) => Promise<T>): Promise<T> {
  try {
    return await use(await mkdtemp(join(dir, "scratch-")));
  } finally {
    await removeLeftovers(dir, (name) => name.startsWith("scratch-"));
  }
}

/** Runs `use` with an empty private work tree, and the variables that point git at it and at an index of `tree`. */
export function withIndex<T>(
  git: Git,
  tree: string,
  use: (env: Record<string, string>, files: string) => Promise<T>,
): Promise<T> {
  return withScratch(git.dir, async (scratch) => {
    const files = join(scratch, "files");
    await mkdir(files);
    const env = { GIT_WORK_TREE: files, GIT_INDEX_FILE: join(scratch, "index") };
    await git.run({ zh: "无法读取改动。", en: "The work cannot be read." }, ["read-tree", tree], { env });
    return use(env, files);
  });
}

/** Ignores failures: the git of a killed bot may still be writing in `dir`, and the next call tries again. */
export async function removeLeftovers(dir: string, isLeftOver: (name: string) => boolean): Promise<void> {
  for (const name of (await readdir(dir)).filter(isLeftOver)) {
    await rm(join(dir, name), { recursive: true, force: true }).catch(() => {});
  }
}
