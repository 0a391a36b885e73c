import { setImmediate } from "node:timers/promises";
import type { z } from "zod";
import { ifPresent } from "../../support/fs.js";
import { decode, encode, type Format, skipDamaged } from "../format.js";
import { type Disk, withFile } from "./disk.js";

const LINE_BREAK = 10;
const BLOCK_BYTES_MIN = 32 * 1024;
const BLOCK_BYTES_MAX = 512 * 1024;

/** Needs no lock. The line break comes first, to separate this line from one that a crash has torn. */
export function appendLine(
  disk: Disk,
  path: string,
  data: unknown,
  { format, sync = true }: { format?: Format; sync?: boolean },
): Promise<void> {
  return withFile(disk, path, "a", async (file) => {
    await file.writeFile(`\n${encode(data, format)}`);
    if (sync) await file.sync();
  });
}

/** Skips torn and damaged lines. */
export async function readLines<T>(disk: Disk, path: string, schema: z.ZodType<T>): Promise<T[]> {
  const text = (await ifPresent(disk.files.readFile(path, "utf8"))) ?? "";
  return skipDamaged(text.split("\n").map((line) => decode(path, line, schema)));
}

/**
 * Replaces each line for which `change` gives a text, which must not be longer. It is written in place and padded
 * with spaces, so that appends need no lock and a cursor stays valid.
 */
export function overwriteLines(
  disk: Disk,
  path: string,
  change: (line: string) => string | undefined | Promise<string | undefined>,
): Promise<void> {
  return withFile(disk, path, "r+", async (file) => {
    const bytes = await file.read(0, await file.size());
    let changed = false;
    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      end = bytes.indexOf("\n", start);
      if (end < 0) end = bytes.length;
      const text = await change(bytes.toString("utf8", start, end));
      if (text === undefined) continue;
      const line = Buffer.alloc(end - start, " ");
      line.write(text);
      await file.writeAt(start, line);
      changed = true;
    }
    if (changed) await file.sync();
  });
}

/** The lines of a block that are not empty. They share its memory. */
export function linesOf(block: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0, end = 0; start < block.length; start = end + 1) {
    end = block.indexOf(LINE_BREAK, start);
    if (end < 0) end = block.length;
    if (end > start) lines.push(block.subarray(start, end));
  }
  return lines;
}

/** The file before byte `limit`, in blocks of whole lines, the last block first. */
export async function* blocksBackwards(
  disk: Disk,
  path: string,
  limit: number,
): AsyncGenerator<{ start: number; bytes: Buffer }> {
  const file = await disk.files.open(path, "r");
  try {
    let end = Math.min(await file.size(), limit);
    for (let length = BLOCK_BYTES_MIN; end > 0;) {
      const from = Math.max(end - length, 0);
      const bytes = await file.read(from, end);
      const firstBreak = from === 0 ? 0 : bytes.indexOf("\n");
      if (firstBreak < 0 || length < BLOCK_BYTES_MAX) length *= 2;
      if (firstBreak < 0) continue;
      end = from + firstBreak;
      yield { start: end, bytes: bytes.subarray(firstBreak) };
      await setImmediate(); // A long search must not hold up the rest of the process.
    }
  } finally {
    await file.close();
  }
}
