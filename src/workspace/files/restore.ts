// Makes a used copy of a folder equal to its original again, which is much quicker than a new copy. A file counts as
// untouched if it has its old inode and ctime at its old path, since no command can set a ctime.
import * as fs from "node:fs";
import { join } from "node:path";
import { WorkspaceError } from "../workspace.js";

export interface StampCopyJob {
  copy: string;
  /** Files that differ from their originals already. */
  except: string[];
}

export interface RestoreJob {
  original: string;
  /** No command may be running in it. */
  copy: string;
  /** What `stampCopy` gave. */
  stamps: string;
  /** An empty folder, which gets all that does not belong in the copy. */
  trash: string;
}

export function stampCopy({ copy, except }: StampCopyJob): string {
  const stamps = new Map<string, string | undefined>();
  const visit = (parent: string): void => {
    for (const entry of fs.readdirSync(join(copy, parent), { withFileTypes: true })) {
      const path = join(parent, entry.name);
      if (!entry.isDirectory()) stamps.set(path, stampOf(join(copy, path)));
      else if (fs.existsSync(join(copy, path))) visit(path);
    }
  };
  visit("");
  for (const path of except) stamps.delete(path);
  return JSON.stringify([...stamps]);
}

/** It follows no symlink. */
export function restore({ original, copy, stamps: text, trash }: RestoreJob): string {
  const stamps = new Map(JSON.parse(text) as [string, string][]);
  let trashed = 0;
  const restoreFolder = (parent: string): void => {
    fs.chmodSync(join(copy, parent), 0o700);
    const missing = entriesIn(join(original, parent));
    for (const [name, entry] of entriesIn(join(copy, parent))) {
      const path = join(parent, name);
      if (entry.isDirectory() && missing.get(name)?.isDirectory()) restoreFolder(path);
      else if (!stamps.has(path) || stamps.get(path) !== stampOf(join(copy, path))) {
        fs.renameSync(join(copy, path), join(trash, String(trashed++)));
        continue;
      }
      missing.delete(name);
    }
    for (const [name, entry] of missing) {
      const path = join(parent, name);
      if (entry.isDirectory()) {
        fs.mkdirSync(join(copy, path));
        restoreFolder(path);
      } else copyFile(join(original, path), join(copy, path));
    }
    fs.chmodSync(join(copy, parent), fs.lstatSync(join(original, parent)).mode);
  };
  restoreFolder("");
  return "";
}

function entriesIn(folder: string): Map<string, fs.Dirent> {
  return new Map(fs.readdirSync(folder, { withFileTypes: true }).map((entry) => [entry.name, entry]));
}

function stampOf(path: string): string | undefined {
  const stats = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.ctimeNs}`;
}

function copyFile(from: string, to: string): void {
  const stats = fs.lstatSync(from);
  if (stats.isSymbolicLink()) return fs.symlinkSync(fs.readlinkSync(from, "buffer"), to);
  if (!stats.isFile())
    throw new WorkspaceError({ zh: `${from} 不是普通文件。`, en: `${from} is not a regular file.` });
  fs.copyFileSync(from, to);
  fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}
