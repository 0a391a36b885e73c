import { isUtf8 } from "node:buffer";
import { shortHash } from "../../store/names.js";
import { ignoreCodes } from "../../support/fs.js";
import type { ResourceLimits } from "../shell/limits/limits.js";
import { ToolUseError } from "../workspace.js";
import {
  type Content,
  linesOf,
  readContent,
  readText,
  replaceContent,
  TEXT_BYTES_MAX,
  USE_A_COMMAND,
} from "./content.js";
import { locate, type Location } from "./locate.js";
import { withLock } from "./lock.js";
import { pageOf } from "./page.js";
import { type Replacement, replaceIn } from "./replace.js";
import { requireRoom } from "./room.js";

/** One turn's view of a folder. It changes a file only if it has read the current content. */
export interface Editor {
  folder: string;
  /** A hash of each file, by its real path in the folder. */
  seen: Map<string, string>;
  /** Held from the check to the write, by every bot that edits in this folder. */
  lockFile: string;
  limits: ResourceLimits;
  signal: AbortSignal;
}

export function readFile(editor: Editor, path: string, offset?: number, limit?: number): Promise<string> {
  return locate(editor.folder, path, async ({ dir, name }) => {
    const { bytes, text } = await readText(dir, name);
    const page = pageOf(path, linesOf(text), offset, limit);
    editor.seen.set(dir.pathOf(name), shortHash(bytes));
    return page;
  });
}

/** A file's bytes, for a reader of other formats than text. */
export function readBytes(folder: string, path: string, bytesMax: number): Promise<Buffer> {
  return locate(folder, path, async ({ dir, name }) => {
    const limit = Math.max(bytesMax, TEXT_BYTES_MAX);
    return (await readContent(dir, name, limit, USE_A_COMMAND)).bytes;
  });
}

/** Lets the editor change a file whose text was read in another way than by `readFile`. */
export function markAsSeen(editor: Editor, path: string, bytes: Buffer): Promise<void> {
  return locate(editor.folder, path, async ({ dir, name }) => {
    editor.seen.set(dir.pathOf(name), shortHash(bytes));
  });
}

export async function writeFile(editor: Editor, path: string, text: string): Promise<void> {
  if (path.endsWith("/")) throw new ToolUseError(`${path} names a folder. Name a file in it.`);
  const write = async (location: Location): Promise<void> => {
    const old = await ignoreCodes(["ENOENT"], readUnchanged(editor, location));
    await save(editor, location, text, old);
  };
  await withLock(editor.lockFile, editor.signal, () =>
    locate(editor.folder, path, write, { makeFolders: true }),
  );
}

/** Returns how many places it changed. */
export function editFile(editor: Editor, path: string, replacement: Replacement): Promise<number> {
  const edit = async (location: Location): Promise<number> => {
    const old = await readUnchanged(editor, location);
    const { text, count } = replaceIn(old.bytes.toString(), replacement);
    await save(editor, location, text, old);
    return count;
  };
  return withLock(editor.lockFile, editor.signal, () => locate(editor.folder, path, edit));
}

async function readUnchanged({ seen }: Editor, { dir, name }: Location): Promise<Content> {
  const content = await readText(dir, name);
  const path = dir.pathOf(name);
  // Any other encoding is only a guess, and text written back in the wrong one is lost.
  if (!isUtf8(content.bytes))
    throw new ToolUseError(
      `${path} is not UTF-8, and a change would damage it. Write a new file, or use a command.`,
    );
  if (!seen.has(path)) throw new ToolUseError(`${path} exists, and you have not read it. Read it first.`);
  if (seen.get(path) === shortHash(content.bytes)) return content;
  throw new ToolUseError(`${path} has changed since you read it. Read it again.`);
}

async function save(
  { folder, seen, limits }: Editor,
  { dir, name }: Location,
  text: string,
  old?: Content,
): Promise<void> {
  const bytes = Buffer.from(text);
  await requireRoom(folder, bytes.length - (old?.bytes.length ?? 0), limits);
  await replaceContent(dir, name, bytes, old?.mode);
  seen.set(dir.pathOf(name), shortHash(bytes));
}
