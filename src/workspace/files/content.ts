import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { rename, unlink } from "node:fs/promises";
import { type Bilingual, sentences } from "../../support/language.js";
import { WorkspaceError } from "../workspace.js";
import { decodeText, possibleTexts } from "./decode.js";
import type { Dir } from "./dir.js";

export const MEGABYTE = 1024 * 1024;
export const TEXT_BYTES_MAX = 10 * MEGABYTE;

export const USE_A_COMMAND = { zh: "请用命令处理它。", en: "Work on it with a command." };

export interface Content {
  bytes: Buffer;
  mode: number;
}

/** Reads a regular file. `tooLarge` is the advice in the error for one over `bytesMax`. */
export async function readContent(
  dir: Dir,
  name: string,
  bytesMax: number,
  tooLarge?: Bilingual,
): Promise<Content> {
  const path = dir.pathOf(name);
  const file = await dir.openFile(name);
  try {
    const found = await file.stat();
    if (found.isDirectory())
      throw new WorkspaceError({ zh: `${path} 是文件夹。`, en: `${path} is a folder. List it with glob.` });
    if (!found.isFile())
      throw new WorkspaceError({ zh: `${path} 不是普通文件。`, en: `${path} is not a regular file.` });
    if (found.size > bytesMax) {
      throw new WorkspaceError(
        sentences(
          {
            zh: `${path} 超过了 ${bytesMax / MEGABYTE} MB。`,
            en: `${path} is over ${bytesMax / MEGABYTE} MB.`,
          },
          tooLarge,
        ),
      );
    }
    // Not readFile, which would measure again a file that may have grown since.
    const bytes = Buffer.alloc(found.size);
    const { bytesRead } = await file.read(bytes, 0, bytes.length, 0);
    return { bytes: bytes.subarray(0, bytesRead), mode: found.mode & 0o777 };
  } finally {
    await file.close();
  }
}

export async function readText(dir: Dir, name: string): Promise<Content & { text: string }> {
  const content = await readContent(dir, name, TEXT_BYTES_MAX, USE_A_COMMAND);
  return { ...content, text: (await decodeText(content.bytes)) ?? refuseBinary(dir, name) };
}

/** A text file's lines, or none if it has no match in any encoding. That spares a search the slow `decodeText`. */
export async function linesToSearch(dir: Dir, name: string, expression: RegExp): Promise<string[]> {
  const { bytes } = await readContent(dir, name, TEXT_BYTES_MAX, USE_A_COMMAND);
  const texts = await possibleTexts(bytes);
  if (texts.length === 0) refuseBinary(dir, name);
  // A file that is not text is reported as left out if its raw bytes match.
  const candidates = new Set([...texts, bytes.toString()]);
  if (![...candidates].some((text) => linesOf(text).some((line) => expression.test(line)))) return [];
  return linesOf((await decodeText(bytes)) ?? refuseBinary(dir, name));
}

function refuseBinary(dir: Dir, name: string): never {
  throw new WorkspaceError({
    zh: `${dir.pathOf(name)} 是二进制文件。`,
    en: `${dir.pathOf(name)} is a binary file. Work on it with a command.`,
  });
}

/** The lines, without their line ends. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Readers see the old bytes or the new, never a part. */
export async function replaceContent(dir: Dir, name: string, bytes: Buffer, mode?: number): Promise<void> {
  const temp = `.crew-${randomUUID()}.tmp`;
  const file = await dir.openFile(temp, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL);
  try {
    if (mode !== undefined) await file.chmod(mode);
    await file.writeFile(bytes);
    await file.sync();
    await rename(dir.addressOf(temp), dir.addressOf(name));
  } catch (error) {
    await unlink(dir.addressOf(temp)).catch(() => {});
    throw error;
  } finally {
    await file.close();
  }
}
