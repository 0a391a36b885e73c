import { join } from "node:path";
import { z } from "zod";
import type { Ms } from "../../support/clock.js";
import { ifPresent } from "../../support/fs.js";
import { unescapeId, escapeId } from "../names.js";
import type { Chats } from "./chats.js";
import { archivedOn, type Day, dayOf, listedDays } from "./days.js";
import { type Disk, syncFolder } from "./disk.js";
import type { Document, Documents } from "./documents.js";
import type { Locks } from "./locks.js";
import { runPath } from "./run-path.js";
import { rewriteIndex, withIndexLock } from "./search-index.js";

const LIST_OPEN_MS = 24 * 3600_000; // Yesterday's list can still get a line from a slow writer.

export async function prune(
  disk: Disk,
  locks: Locks,
  documents: Documents,
  chats: Chats,
  before: Ms,
): Promise<number> {
  const steps = join(disk.root, "steps");
  let count = 0;
  await withUnfinishedDays(disk, documents, "pruned", before, async (days) => {
    const remaining = new Set(await disk.files.readdir(steps));
    for (const day of days) {
      const due = new Set(
        (await archivedOn(disk, day)).flatMap(({ archivedAt, run }) => (archivedAt < before ? run.id : [])),
      );
      for (const name of [...due].map(escapeId)) {
        if (!remaining.delete(name)) continue;
        await removeSteps(disk, name);
        count++;
      }
      await withIndexLock(disk, locks, () =>
        rewriteIndex(disk, day, (id, texts) => (due.has(id) ? { ...texts, long: "" } : texts)),
      );
    }
    await removeOrphans(disk, chats, remaining, before);
    await syncFolder(disk, steps);
  });
  return count;
}

/** Calls `work` with the days up to `before` that the job has not finished, in one process at a time. */
export async function withUnfinishedDays(
  disk: Disk,
  documents: Documents,
  job: "pruned" | "erased",
  before: Ms,
  work: (days: Day[]) => Promise<void>,
): Promise<void> {
  const firstUnfinished: Document<Day> = {
    path: join(disk.root, "days", `${job}.json`),
    lock: join(disk.root, "days", `${job}.lock`),
    schema: z.string(),
    empty: () => "",
  };
  await documents.update(firstUnfinished, async (stored) => {
    const now = disk.clock.now();
    // A day in the future was recorded while the clock was wrong.
    const from = stored > dayOf(now) ? "" : stored;
    await work((await listedDays(disk)).filter((day) => day >= from && Date.parse(day) < before));
    const reached = dayOf(Math.max(Math.min(before, now - LIST_OPEN_MS), 0));
    return reached > from ? reached : from;
  });
}

/** Steps are written before the state that refers to them, so some belong to a run that was never stored. */
async function removeOrphans(disk: Disk, chats: Chats, names: Set<string>, before: Ms): Promise<void> {
  // A run is archived before it leaves its chat. Looking in this order cannot miss it in both places.
  const live = new Set<string>();
  for (const chat of await chats.live()) {
    for (const run of Object.keys((await chats.read(chat)).runs)) live.add(run);
  }
  for (const name of names) {
    const run = unescapeId(name);
    if (run === undefined || live.has(run)) continue;
    const { mtimeMs } = await disk.files.stat(join(disk.root, "steps", name));
    if (mtimeMs >= before || (await ifPresent(disk.files.stat(runPath(disk, run))))) continue;
    await removeSteps(disk, name);
  }
}

function removeSteps(disk: Disk, name: string): Promise<void> {
  return disk.files.rm(join(disk.root, "steps", name), { recursive: true, force: true });
}
