import { chmod, type FileHandle, lstat, open, readlink, symlink, unlink, utimes } from "node:fs/promises";
import { basename, dirname, relative } from "node:path";
import { runTool } from "../files/system-tools.js";
import type { ProjectContext } from "../project.js";
import { WorkspaceError } from "../workspace.js";

// Some outputs hold the path at which they were made: a venv's scripts, an editable install, a library's rpath.

const CHUNK_BYTES = 16 * 1024 * 1024;

/** The files and symlinks in `folder` that contain `text`, as paths from there. */
export async function filesWith(context: ProjectContext, folder: string, text: string): Promise<string[]> {
  const [files, links] = await Promise.all([
    runTool(context, "grep", "-rlF", "--null", "--devices=skip", "--", text, folder),
    runTool(context, "find", folder, "-type", "l", "-lname", `*${text}*`, "-print0"),
  ]);
  // grep exits with 1 if it finds nothing, so only its complaint tells a failure.
  const failed = [files, links].find(({ stderr, exceeded }) => stderr !== "" || exceeded);
  if (failed)
    throw new WorkspaceError({
      zh: `无法读取 setup 的结果：「${failed.stderr.split("\n", 1).join()}」`,
      en: `Its result cannot be read. ${failed.stderr.split("\n", 1).join()}`,
    });
  const paths = (files.stdout + links.stdout).split("\0").filter(Boolean);
  return paths.map((path) => relative(folder, path));
}

/**
 * A folder's path from the workspace. Only this part is replaced, because it is the same in a URL, a script and
 * JSON, however the rest is escaped.
 */
export function workspacePathOf(resultDir: string, folder: string): string {
  return relative(dirname(dirname(resultDir)), folder);
}

/** Replaces a path in a file or a symlink. Times are kept, by which Python and make trust their caches. */
export async function relocate(path: string, from: string, to: string): Promise<void> {
  const stats = await lstat(path);
  if (stats.isSymbolicLink()) {
    const target = await readlink(path);
    await unlink(path);
    return symlink(target.replaceAll(from, to), path);
  }
  await chmod(path, stats.mode | 0o600);
  const file = await open(path, "r+");
  try {
    const content = stats.size <= CHUNK_BYTES ? await file.readFile("latin1") : undefined;
    if (content === undefined || content.includes("\0")) await replaceInBinary(file, stats.size, from, to);
    else {
      await file.truncate(0);
      await file.write(content.replaceAll(from, to), 0, "latin1");
    }
  } finally {
    await file.close();
  }
  await chmod(path, stats.mode);
  await utimes(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** Slashes pad the new path, so that every offset and length in the file stays right. */
async function replaceInBinary(file: FileHandle, size: number, from: string, to: string): Promise<void> {
  if (to.length > from.length)
    throw new WorkspaceError({
      zh: `文件夹名 ${basename(to)} 太长。`,
      en: `The folder's name ${basename(to)} is too long.`,
    });
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES + from.length));
  for (let position = 0; position < size; position += CHUNK_BYTES) {
    const chunk = buffer.subarray(0, (await file.read({ buffer, position })).bytesRead);
    for (let at = chunk.indexOf(from); at >= 0; at = chunk.indexOf(from, at + from.length))
      await file.write(to.padEnd(from.length, "/"), position + at, "latin1");
  }
}
