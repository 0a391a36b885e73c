import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { lstat, mkdir, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifPresent } from "../../support/fs.js";
import { Dir } from "../files/dir.js";
import { remove, runTool } from "../files/system-tools.js";
import type { ProjectContext } from "../project.js";
import { WorkspaceError } from "../workspace.js";
import { pathsIn, type SetupResult, withResult } from "./kept.js";
import { relocate, workspacePathOf } from "./relocate.js";
import { takeSpare, writeStamps } from "./spares.js";

/**
 * Adds a copy of a result's outputs to `folder`, and removes nothing there. `mayReplace` decides about each file
 * that is in the way. Gives the time, by the disk's clock, at which the copy began. With `stampsFile` the folder
 * can later be kept as a spare.
 */
export function placeResult(
  context: ProjectContext,
  result: SetupResult,
  folder: string,
  mayReplace: (file: Stats) => boolean,
  stampsFile?: string,
): Promise<number> {
  return withResult(context, result, async () => {
    const { outputs, checkout } = pathsIn(result.dir);
    const temp = join(dirname(result.dir), randomUUID());
    try {
      await mkdir(temp);
      const beganAt = (await lstat(temp)).ctimeMs;
      // Commands may be running in `folder`, so the copy is finished where none can see it.
      const spare = await takeSpare(context, { resultDir: result.dir, original: outputs }, temp);
      const copy = spare ?? join(temp, "copy");
      if (spare === undefined) await copyFolder(context, outputs, copy);
      const [from, to] = [workspacePathOf(result.dir, checkout), workspacePathOf(result.dir, folder)];
      for (const path of result.withPath) await relocate(join(copy, path), from, to);
      if (stampsFile !== undefined)
        await writeStamps(context, stampsFile, { resultDir: result.dir, copy, except: result.withPath });
      await moveInto(await Dir.open(folder), copy, mayReplace);
      return beganAt;
    } finally {
      await remove(context, temp);
    }
  });
}

/** A true copy: through a hard link, a command could change the original. */
export async function copyFolder(context: ProjectContext, from: string, to: string): Promise<void> {
  const { ok, stderr } = await runTool(context, "cp", "-a", from, to);
  if (ok) return;
  throw new WorkspaceError({
    zh: `无法复制项目 setup 的结果：「${stderr.split("\n", 1).join()}」`,
    en: `The result of the project's setup cannot be copied. ${stderr.split("\n", 1).join()}`,
  });
}

/** Closes `dir`. It follows no symlink there. */
export async function moveInto(
  dir: Dir,
  source: string,
  mayReplace: (file: Stats) => boolean,
): Promise<void> {
  try {
    for (const entry of await readdir(source, { withFileTypes: true })) {
      const [from, to] = [join(source, entry.name), dir.addressOf(entry.name)];
      const present = await ifPresent(lstat(to));
      if (present?.isDirectory()) {
        if (entry.isDirectory()) await moveInto(await dir.enter(entry.name), from, mayReplace);
      } else if (!present || (!entry.isDirectory() && mayReplace(present))) await rename(from, to);
    }
  } finally {
    await dir.close();
  }
}
