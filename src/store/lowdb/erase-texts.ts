import { dirname } from "node:path";
import { withoutTexts } from "../../core/erase.js";
import type { ChatId, RunId } from "../../core/state.js";
import type { Summary } from "../../core/summary.js";
import type { Ms } from "../../support/clock.js";
import { decode, encode, encodeChecked, FORMAT } from "../format.js";
import { STORED_RUN } from "../migrations/index.js";
import { type SearchedTexts, textsOfSummary } from "../query.js";
import type { Chats } from "./chats.js";
import { dayPath, STORED_ENTRY } from "./days.js";
import { type Disk, replaceFile, syncFolder } from "./disk.js";
import type { Documents } from "./documents.js";
import { overwriteLines } from "./lines.js";
import { loadFile } from "./load.js";
import type { Locks } from "./locks.js";
import { withUnfinishedDays } from "./prune.js";
import { runPath } from "./run-path.js";
import { rewriteIndex, withIndexLock } from "./search-index.js";

/** A run's line is changed last, so that a crash leaves the run to be done again. */
export async function eraseTexts(
  disk: Disk,
  locks: Locks,
  documents: Documents,
  chats: Chats,
  before: Ms,
  first: (run: Summary) => Promise<void>,
): Promise<number> {
  let count = 0;
  const rewritten = new Set<ChatId>();
  await withUnfinishedDays(disk, documents, "erased", before, async (days) => {
    for (const day of days) {
      const path = dayPath(disk, day);
      const erased = new Map<RunId, SearchedTexts>();
      await overwriteLines(disk, path, async (line) => {
        const entry = decode(path, line, STORED_ENTRY);
        if ("damage" in entry || entry.data.archivedAt >= before) return undefined;
        erased.set(entry.data.run.id, textsOfSummary({ ...entry.data.run, title: "" }));
        if (entry.data.run.title === "") return undefined;
        await first(entry.data.run);
        const { chat } = entry.data.run.place;
        if (!rewritten.has(chat)) await chats.rewrite(chat).then(() => rewritten.add(chat));
        await eraseRecord(disk, entry.data.run.id);
        count++;
        return withoutTitle(line);
      });
      await withIndexLock(disk, locks, () => rewriteIndex(disk, day, (id, texts) => erased.get(id) ?? texts));
    }
  });
  return count;
}

async function eraseRecord(disk: Disk, id: RunId): Promise<void> {
  const path = runPath(disk, id);
  const found = await loadFile(disk, path, STORED_RUN);
  if (found === undefined || "damage" in found) return;
  await replaceFile(disk, path, encodeChecked(path, withoutTexts(found.data), STORED_RUN));
  await syncFolder(disk, dirname(path));
}

/** The line keeps its format, because a converted one could be longer than the room that it has. */
function withoutTitle(line: string): string {
  const { format, data } = JSON.parse(line) as { format: 1 | typeof FORMAT; data: { run: object } };
  return encode({ ...data, run: { ...data.run, title: "" } }, format);
}
