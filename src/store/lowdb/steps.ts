import { constants } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { RunId } from "../../core/state.js";
import { ifPresent } from "../../support/fs.js";
import { BilingualError } from "../../support/language.js";
import { decode, encode } from "../format.js";
import { shortHash, escapeId } from "../names.js";
import { syncEntry, type Disk, makeFolder, syncFolder, awaitAll, withFile } from "./disk.js";

/** Needs no temp file: no reader knows the key before this returns, and a repeat writes the same bytes in place. */
export async function putStep(disk: Disk, run: RunId, value: unknown): Promise<string> {
  const text = encode(value);
  const key = shortHash(text);
  const path = stepPath(disk, run, key);
  const folder = dirname(path);
  if (await makeFolder(disk, folder)) disk.syncedEntries.delete(folder);
  await withFile(disk, path, constants.O_WRONLY | constants.O_CREAT, async (file) => {
    await file.writeFile(text);
    await file.truncate(Buffer.byteLength(text));
    await awaitAll(file.sync(), syncFolder(disk, folder), syncEntry(disk, folder));
  });
  return key;
}

export async function getStep(disk: Disk, run: RunId, key: string): Promise<unknown> {
  const path = stepPath(disk, run, key);
  const text = await ifPresent(disk.files.readFile(path, "utf8"));
  if (text === undefined)
    throw new BilingualError({
      zh: `${path} 已不存在。步骤只在运行结束后保留 retentionDays 天。`,
      en: `${path} is gone. Steps are kept for retentionDays after a run.`,
    });
  const found = decode(path, text, z.unknown());
  if ("damage" in found)
    throw new BilingualError({ zh: `${path} 已损坏。`, en: `${path} is damaged (${found.damage}).` });
  if (shortHash(text) !== key)
    throw new BilingualError({
      zh: `${path} 已损坏，内容被改动过。`,
      en: `${path} is damaged (its content has changed).`,
    });
  return found.data;
}

function stepPath(disk: Disk, run: RunId, key: string): string {
  return join(disk.root, "steps", escapeId(run), `${escapeId(key)}.json`);
}
