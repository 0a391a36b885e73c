import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { WorkspaceError } from "../workspace.js";
import { MEGABYTE, readContent } from "./content.js";
import { explainFileError, isMissing } from "./errors.js";
import { isLitter } from "./litter.js";
import { locate } from "./locate.js";
import { noRules, type WalkVisitor, walk } from "./walk.js";

const FILE_BYTES_MAX = 100 * MEGABYTE;
const TOTAL_BYTES_MAX = 2048 * MEGABYTE;
const TOO_LARGE = {
  zh: "请删除不该进 git 的文件，或把它写进 .gitignore。",
  en: "Remove what does not belong in git, or name it in .gitignore.",
};

export interface CopyJob {
  folder: string;
  /** An empty folder, which only this copy writes to. */
  to: string;
  /** These are copied even if .gitignore names them. */
  tracked: string[];
  /** These become empty folders, which git takes for "unchanged". */
  submodules: string[];
}

/**
 * Copies what git would commit: no .git at any depth, nothing ignored, and symlinks as symlinks. Litter that is not
 * tracked is left out too. Gives its paths, each with a NUL after it.
 */
export async function copy({ folder, to, tracked, submodules }: CopyJob): Promise<string> {
  const kept = new Set(tracked.flatMap(withParents));
  let litter = "";
  const visitor: WalkVisitor = {
    wants(path, ignored) {
      if (submodules.includes(path)) return false;
      if (kept.has(path) || ignored) return kept.has(path);
      if (!isLitter(folder, path)) return true;
      litter += `${path}\0`;
      return false;
    },
    failed(path, error) {
      // A name that is not UTF-8 cannot be opened as it was listed, and must not be taken for a deleted file.
      if (!isMissing(error)) throw explainFileError(error, path);
      if (path.includes("\uFFFD"))
        throw new WorkspaceError({
          zh: `${path} 的文件名不是 UTF-8，请改名。`,
          en: `${path} has a name that is not UTF-8. Rename it.`,
        });
    },
  };
  for (const path of submodules) mkdirSync(join(to, path), { recursive: true });
  const links = new Map<string, Buffer>();
  let totalBytes = 0;
  await locate(folder, ".", async (top) => {
    for await (const { dir, entry, path } of walk(top.dir, noRules(), visitor)) {
      try {
        mkdirSync(dirname(join(to, path)), { recursive: true });
        if (entry.isSymbolicLink()) {
          links.set(path, await readlink(dir.addressOf(entry.name), "buffer"));
          continue;
        }
        const { bytes, mode } = await readContent(dir, entry.name, FILE_BYTES_MAX, TOO_LARGE);
        totalBytes += bytes.length;
        if (totalBytes > TOTAL_BYTES_MAX) {
          throw new WorkspaceError({
            zh: `文件总共超过了 ${TOTAL_BYTES_MAX / MEGABYTE} MB。${TOO_LARGE.zh}`,
            en: `The files come to over ${TOTAL_BYTES_MAX / MEGABYTE} MB. ${TOO_LARGE.en}`,
          });
        }
        writeFileSync(join(to, path), bytes, { mode: mode | 0o600 });
      } catch (error) {
        visitor.failed(path, error);
      }
    }
  });
  // Symlinks are made last, so that no file is written through one that was swapped with a folder meanwhile.
  for (const [path, target] of links) symlinkSync(target, join(to, path));
  return litter;
}

function withParents(path: string): string[] {
  return path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
}
