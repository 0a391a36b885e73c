import { dirname, join } from "node:path";
import { z } from "zod";
import type { ChatId, RunId } from "../../core/state.js";
import { ifPresent } from "../../support/fs.js";
import { decode } from "../format.js";
import { escapeId } from "../names.js";
import type { Chats } from "./chats.js";
import { damagedCopies } from "./damage.js";
import { dayPath, listedDays } from "./days.js";
import { type Disk, syncFolder } from "./disk.js";
import { overwriteLines, readLines } from "./lines.js";
import type { Locks } from "./locks.js";
import { runPath } from "./run-path.js";
import { rewriteIndex, withIndexLock } from "./search-index.js";

const runSchema = z.object({ id: z.string(), place: z.object({ chat: z.string() }) });
const entrySchema = z.object({ run: runSchema });

/** The records and the lists go last, since a repeat after a crash finds the chat's runs in them. */
export async function deleteChat(
  disk: Disk,
  locks: Locks,
  chats: Chats,
  chat: ChatId,
  unarchived: RunId[],
): Promise<number> {
  const days = (await listedDays(disk)).map((day) => dayPath(disk, day));
  const runs = new Set([...unarchived, ...(await recordedRuns(disk, chat))]);
  for (const path of days) {
    for (const { run } of await readLines(disk, path, entrySchema))
      if (run.place.chat === chat) runs.add(run.id);
  }
  const names = new Set([...runs].map(escapeId));

  await removeAll(
    disk,
    [...names].map((name) => join(disk.root, "steps", name)),
  );
  for (const file of await disk.files.readdir(join(disk.root, "messages"))) {
    await overwriteLines(disk, join(disk.root, "messages", file), (line) =>
      runs.has(/"run":"([^"]*)"/.exec(line)?.[1] ?? "") ? "" : undefined,
    );
  }
  await removeAll(disk, await chats.documentFiles(chat));
  await chats.rewrite(chat);
  const copies = (await damagedCopies(disk)).filter((name) => {
    const [, , folder, inner, file = ""] = name.split(".");
    return folder === "chats" ? inner === escapeId(chat) : folder === "runs" && names.has(file);
  });
  await removeAll(
    disk,
    copies.map((name) => join(disk.root, "damaged", name)),
  );
  await withIndexLock(disk, locks, async () => {
    for (const day of await listedDays(disk))
      await rewriteIndex(disk, day, (id, texts) => (runs.has(id) ? undefined : texts));
    await removeAll(
      disk,
      [...runs].map((run) => runPath(disk, run)),
    );
    for (const path of days) {
      await overwriteLines(disk, path, (line) => {
        if (!line.includes(markOf(chat))) return undefined;
        const entry = decode(path, line, entrySchema);
        return "damage" in entry || entry.data.run.place.chat === chat ? "" : undefined;
      });
    }
  });
  return runs.size;
}

function markOf(chat: ChatId): string {
  return `"chat":${JSON.stringify(chat)}`;
}

/** Reads every record, because a damaged line of a list would hide its run. */
async function recordedRuns(disk: Disk, chat: ChatId): Promise<RunId[]> {
  const ids: RunId[] = [];
  const root = join(disk.root, "runs");
  for (const folder of (await disk.files.readdir(root)).filter((name) => !name.includes("."))) {
    for (const file of await disk.files.readdir(join(root, folder))) {
      const path = join(root, folder, file);
      const text = await ifPresent(disk.files.readFile(path, "utf8"));
      if (!text?.includes(markOf(chat))) continue;
      const run = decode(path, text, runSchema);
      if ("damage" in run) ids.push(file.replace(/\.json$/, ""));
      else if (run.data.place.chat === chat) ids.push(run.data.id);
    }
  }
  return ids;
}

async function removeAll(disk: Disk, paths: string[]): Promise<void> {
  for (const path of paths) await disk.files.rm(path, { recursive: true, force: true });
  for (const folder of new Set(paths.map((path) => dirname(path)))) await ifPresent(syncFolder(disk, folder));
}
