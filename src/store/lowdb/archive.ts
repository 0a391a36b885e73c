import { dirname, join } from "node:path";
import { z } from "zod";
import { type ChatId, type Run, type RunId } from "../../core/state.js";
import { ifPresent } from "../../support/fs.js";
import { BilingualError } from "../../support/language.js";
import { encodeChecked } from "../format.js";
import { STORED_RUN } from "../migrations/index.js";
import { messageKey, messageKeys } from "../names.js";
import { addToDayList, addToDayListOnce, dayOf } from "./days.js";
import { createFile, type Disk, syncFolder } from "./disk.js";
import { appendLine, readLines } from "./lines.js";
import { loadFile, setAside } from "./load.js";
import type { Locks } from "./locks.js";
import { runPath } from "./run-path.js";
import { indexRun } from "./search-index.js";

const messageSchema = z.object({ key: z.string(), run: z.string() });

/** Several bots may archive a run at once. The lock makes sure that only one of them lists it. */
export function archiveRun(disk: Disk, locks: Locks, run: Run): Promise<void> {
  return locks.hold(`${dirname(runPath(disk, run.id))}.lock`, () => writeRun(disk, run));
}

/** Checks every part again on a repeat, because the first try may have crashed at any point. */
async function writeRun(disk: Disk, run: Run): Promise<void> {
  const path = runPath(disk, run.id);
  const text = encodeChecked(path, run, STORED_RUN);
  const found = await loadFile(disk, path, STORED_RUN);
  if (found && "damage" in found) await ifPresent(setAside(disk, path, found.damage));
  await (found && "data" in found ? syncFolder(disk, dirname(path)) : createFile(disk, path, text));
  const added = await (found ? addToDayListOnce : addToDayList)(disk, run);
  if (added)
    await indexRun(disk, dayOf(added.archivedAt), added.run, run).catch((err: unknown) =>
      disk.log.warn({ err, run: run.id }, "Could not index the run's texts. The next search will."),
    );
  await indexMessages(disk, run).catch((err: unknown) =>
    disk.log.warn(
      { err, run: run.id },
      "Could not index the run's messages. A quote of one will not find it.",
    ),
  );
}

/** A damaged record stays in place and throws: without it, its request would be run a second time. */
export async function archivedRun(disk: Disk, id: RunId): Promise<Run | undefined> {
  const path = runPath(disk, id);
  const found = await loadFile(disk, path, STORED_RUN);
  if (found === undefined || "data" in found) return found?.data;
  throw new BilingualError({
    zh: `${path} 已损坏。保留它是为了不让它的请求再次运行。请从备份恢复，或删除它以忘掉这次运行。`,
    en:
      `${path} is damaged (${found.damage}). It stays, so that its request is not run again. ` +
      "Restore it from a backup, or delete it to forget the run.",
  });
}

export async function runByMessage(
  disk: Disk,
  chat: ChatId | undefined,
  messageId: string,
): Promise<Run | undefined> {
  for (const key of messageKeys(chat, messageId)) {
    const lines = await readLines(disk, messageBucket(disk, key), messageSchema);
    const id = lines.find((line) => line.key === key)?.run;
    const run = id === undefined ? undefined : await runUnlessDamaged(disk, id);
    if (run && (chat === undefined || run.place.chat === chat)) return run;
  }
  return undefined;
}

async function runUnlessDamaged(disk: Disk, id: RunId): Promise<Run | undefined> {
  const found = await loadFile(disk, runPath(disk, id), STORED_RUN);
  if (found === undefined || "data" in found) return found?.data;
  // Does not throw, because the new message that quotes the run would be lost.
  disk.log.error({ run: id }, `${runPath(disk, id)} is damaged (${found.damage}). Restore it from a backup.`);
  return undefined;
}

async function indexMessages(disk: Disk, run: Run): Promise<void> {
  for (const messageId of Object.keys(run.messages)) {
    const key = messageKey(messageId);
    await appendLine(disk, messageBucket(disk, key), { key, run: run.id }, { sync: false });
  }
}

/** Messages share 4,096 files, since a file for each would take a disk block for each. */
function messageBucket(disk: Disk, key: string): string {
  return join(disk.root, "messages", `${key.slice(0, 3)}.jsonl`);
}
