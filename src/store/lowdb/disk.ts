import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, watch } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Clock } from "../../support/clock.js";
import { FILE_MODE, FOLDER_MODE, ifPresent } from "../../support/fs.js";
import type { Log } from "../../support/log.js";
import { type File, mkdir, open, readFile, rename, unlink, versionOf } from "./file.js";

export const systemFiles = {
  mkdir,
  mkdirSync,
  open,
  readdir,
  readdirSync,
  readFile,
  rename,
  rm,
  stat,
  unlink,
  versionOf,
  watch,
};

/** Every file-system call that the store makes. */
export type FileSystem = typeof systemFiles;

/** The data folder, and the dependencies of the code that works in it. */
export interface Disk {
  root: string;
  files: FileSystem;
  log: Log;
  clock: Clock;
  /** Paths whose entry in their folder this process has made durable. */
  syncedEntries: Set<string>;
}

const SYNCED_ENTRIES_MAX = 2000; // Then the set is cleared, and each entry is synced once more.
const TEMP_LIFE_MS = 10 * 60_000; // A write that is paused for longer fails, and leaves the old file.

export async function withFile<T>(
  disk: Disk,
  path: string,
  flags: string | number,
  use: (file: File) => Promise<T>,
): Promise<T> {
  const file = await disk.files.open(path, flags, FILE_MODE);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Makes an empty file, unless there is one. */
export async function touch(disk: Disk, path: string): Promise<void> {
  const file = await disk.files.open(path, "a", FILE_MODE);
  await file.close();
}

/** Returns the topmost folder that it had to make. */
export function makeFolder(disk: Pick<Disk, "files">, path: string): Promise<string | undefined> {
  return disk.files.mkdir(path, { recursive: true, mode: FOLDER_MODE });
}

export function syncFolder(disk: Disk, path: string): Promise<void> {
  return withFile(disk, path, "r", (folder) => folder.sync());
}

/** Makes a path's entry in its folder durable. An existing one needs this too: its creator may have crashed first. */
export async function syncEntry(disk: Disk, path: string): Promise<void> {
  if (disk.syncedEntries.has(path)) return;
  await syncFolder(disk, dirname(path));
  if (disk.syncedEntries.size >= SYNCED_ENTRIES_MAX) disk.syncedEntries.clear();
  disk.syncedEntries.add(path);
}

/** Waits for every call, also when one fails. Syncs that run together share the disk's flush. */
export async function awaitAll(...calls: Promise<void>[]): Promise<void> {
  await Promise.allSettled(calls);
  await Promise.all(calls);
}

/** Readers see the old text or the new, never a part. It is durable once the folder is synced. */
export async function replaceFile(disk: Disk, path: string, text: string, sync = true): Promise<void> {
  const temp = join(disk.root, "tmp", randomUUID());
  try {
    await withFile(disk, temp, "wx", async (file) => {
      await file.writeFile(text);
      if (sync) await file.sync();
    });
    await disk.files.rename(temp, path);
  } catch (error) {
    await disk.files.unlink(temp).catch(() => {}); // Failing that, `removeOldTempFiles` removes it.
    throw error;
  }
}

/** Durably writes a file whose folder may be new. */
export async function createFile(disk: Disk, path: string, text: string): Promise<void> {
  const folder = dirname(path);
  if (await makeFolder(disk, folder)) disk.syncedEntries.delete(folder);
  await syncEntry(disk, folder);
  await replaceFile(disk, path, text);
  await syncFolder(disk, folder);
}

/** Removes the temp files of writers that were killed. */
export async function removeOldTempFiles(disk: Disk): Promise<void> {
  const folder = join(disk.root, "tmp");
  for (const name of await disk.files.readdir(folder)) {
    const path = join(folder, name);
    const found = await ifPresent(disk.files.stat(path));
    if (found && found.mtimeMs < disk.clock.now() - TEMP_LIFE_MS) await ifPresent(disk.files.unlink(path));
  }
}
