import { open, readFile, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { FILE_MODE, ifPresent } from "../support/fs.js";
import { WorkspaceError } from "./workspace.js";

// Records are the small JSON files in which the crew tracks clones, worktrees and pushes.

const FORMAT = 1;

export async function readRecord<Value>(file: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
  const text = await ifPresent(readFile(file, "utf8"));
  if (text === undefined) return undefined;
  try {
    return z.object({ format: z.literal(FORMAT), value: schema }).parse(JSON.parse(text)).value;
  } catch {
    throw new WorkspaceError({
      zh: `${file} 已损坏，或来自更新的版本。请恢复它，或把它移走。`,
      en: `${file} is damaged, or from a newer version. Restore it, or move it away.`,
    });
  }
}

/** Atomic and durable. The caller holds the file's lock. */
export async function writeRecord(file: string, value: unknown): Promise<void> {
  const temp = await open(`${file}.tmp`, "w", FILE_MODE);
  await temp
    .writeFile(JSON.stringify({ format: FORMAT, value }))
    .then(() => temp.sync())
    .finally(() => temp.close());
  await rename(`${file}.tmp`, file);
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}
