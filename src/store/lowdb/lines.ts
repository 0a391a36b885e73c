import type { z } from "zod";
import { type Disk, ifPresent, withFile } from "./disk.js";
import { decode, encode } from "./format.js";

/** Needs no lock. The break in front keeps the line apart from one that a crash has torn. */
export function appendLine(disk: Disk, path: string, data: unknown, sync = true): Promise<void> {
  return withFile(disk, path, "a", async (file) => {
    await file.writeFile(`\n${encode(data)}`);
    if (sync) await file.sync();
  });
}

/** The whole lines within a file's last `bytesMax` bytes, and whether those were all of it. */
export async function readLines<T>(
  disk: Disk,
  path: string,
  schema: z.ZodType<T>,
  bytesMax = Infinity,
): Promise<{ lines: T[]; all: boolean }> {
  const tail = await ifPresent(
    withFile(disk, path, "r", async (file) => {
      const { size } = await file.stat();
      const length = Math.min(size, bytesMax);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, size - length);
      return { text: buffer.toString("utf8", 0, bytesRead), all: length === size };
    }),
  );
  if (tail === undefined) return { lines: [], all: true };
  const decoded = tail.text.split("\n").map((line) => decode(path, line, schema));
  return { lines: decoded.flatMap((line) => ("data" in line ? [line.data] : [])), all: tail.all };
}
