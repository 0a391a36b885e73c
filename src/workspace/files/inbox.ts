import { constants, type Stats } from "node:fs";
import { lstat, lutimes, mkdir, unlink } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import type { Limits } from "../../core/limits.js";
import type { Ms } from "../../support/clock.js";
import { ifPresent, ignoreCodes } from "../../support/fs.js";
import { WorkspaceError } from "../workspace.js";
import { readContent } from "./content.js";
import { Dir } from "./dir.js";
import { explainFileError } from "./errors.js";
import { locate } from "./locate.js";
import { requireRoom } from "./room.js";

export const INBOX = "crew-inbox";
const STEM_BYTES_MAX = 200; // File systems allow 255 for the whole name.
const EXTENSION_LENGTH_MAX = 12;
const SAME_NAME_MAX = 1000;

/** Makes an uploaded file's name safe: no path, not hidden, and not like a command's option. */
export function safeName(given: string): string {
  const name = given
    .normalize("NFC")
    .replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}/\\:*?"<>|`$]/gu, "_")
    .trim()
    .replace(/^(?=[.-])/, "_");
  const extension = extname(name).length <= EXTENSION_LENGTH_MAX ? extname(name) : "";
  const stem = name.slice(0, name.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(STEM_BYTES_MAX));
  return stem.slice(0, read) + extension || "file";
}

/**
 * Saves a file that a person has sent, and gives its path in `folder`. It replaces nothing and
 * follows no symlink, and git ignores it. Doing it twice is harmless.
 */
export async function putInInbox(
  folder: string,
  given: string,
  bytes: Buffer,
  sentAt = new Date(),
): Promise<string> {
  const name = safeName(given);
  const extension = extname(name);
  const dirs: Dir[] = [];
  try {
    const top = await Dir.open(folder);
    dirs.push(top);
    await ignoreCodes(["EEXIST"], mkdir(top.addressOf(INBOX)));
    const inbox = await top.enter(INBOX);
    dirs.push(inbox);
    await create(inbox, ".gitignore", Buffer.from("*\n"));
    for (let count = 1; count <= SAME_NAME_MAX; count++) {
      const candidate =
        count === 1 ? name : `${name.slice(0, name.length - extension.length)}-${count}${extension}`;
      if (!(await create(inbox, candidate, bytes)) && !(await hasContent(inbox, candidate, bytes))) continue;
      // Retention counts from the last time that the file was sent.
      await lutimes(inbox.addressOf(candidate), sentAt, sentAt);
      return inbox.pathOf(candidate);
    }
    throw new WorkspaceError({
      zh: `${INBOX} 里已有 ${SAME_NAME_MAX} 个与 ${name} 同名的文件，请删除一些。`,
      en: `${INBOX} has ${SAME_NAME_MAX} files named like ${name}. Remove some.`,
    });
  } catch (error) {
    throw explainFileError(error, INBOX);
  } finally {
    await Promise.all(dirs.map((dir) => dir.close()));
  }
}

/** Copies those of the inbox's files at `paths` that the folder `to` lacks. One that cannot be copied is skipped. */
export async function copyInbox(from: string, to: string, paths: string[], limits: Limits): Promise<void> {
  const statOf = (folder: string, path: string): Promise<Stats | undefined> =>
    ignoreCodes(["ENOENT", "ENOTDIR", "ELOOP"], lstat(join(folder, path)));
  for (const path of paths.filter((each) => dirname(each) === INBOX)) {
    const original = (await statOf(to, path)) ? undefined : await statOf(from, path);
    if (!original?.isFile()) continue;
    try {
      const { bytes } = await locate(from, path, ({ dir, name }) => readContent(dir, name, limits.fileBytes));
      await requireRoom(to, bytes.length, limits);
      await putInInbox(to, basename(path), bytes, original.mtime);
    } catch (error) {
      if (!(error instanceof WorkspaceError)) throw error;
    }
  }
}

/** Removes the inbox's files that were last sent or changed before that time. It follows no symlink. */
export async function pruneInbox(folder: string, before: Ms): Promise<void> {
  const top = await ifPresent(Dir.open(folder));
  const inbox =
    top && (await ignoreCodes(["ENOENT", "ENOTDIR", "ELOOP"], top.enter(INBOX)).finally(() => top.close()));
  if (inbox === undefined) return;
  try {
    for (const { name } of await inbox.list()) {
      const found = await ifPresent(lstat(inbox.addressOf(name)));
      if (found?.isFile() && found.mtimeMs < before && name !== ".gitignore")
        await ifPresent(unlink(inbox.addressOf(name)));
    }
  } finally {
    await inbox.close();
  }
}

/** False if the name is taken. */
async function create(dir: Dir, name: string, bytes: Buffer): Promise<boolean> {
  const file = await ignoreCodes(
    ["EEXIST"],
    dir.openFile(name, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL),
  );
  if (file === undefined) return false;
  try {
    await file.writeFile(bytes);
    await file.sync();
    return true;
  } catch (error) {
    await unlink(dir.addressOf(name)).catch(() => {});
    throw error;
  } finally {
    await file.close();
  }
}

function hasContent(dir: Dir, name: string, bytes: Buffer): Promise<boolean> {
  return readContent(dir, name, bytes.length).then(
    (content) => content.bytes.equals(bytes),
    () => false,
  );
}
