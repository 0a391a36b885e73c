import { join } from "node:path";
import { z } from "zod";
import type { Run, RunId } from "../../core/state.js";
import { summarize, type Summary } from "../../core/summary.js";
import type { Ms } from "../../support/clock.js";
import { decode, FORMAT, type Versioned } from "../format.js";
import { STORED_SUMMARY } from "../migrations/index.js";
import { syncEntry, type Disk, withFile } from "./disk.js";
import { appendLine, blocksBackwards, readLines } from "./lines.js";

// days/<date>.jsonl lists the summaries of the runs that were archived on that day.

/** A date in UTC, such as 2026-01-31. Days sort as text. */
export type Day = string;

interface Entry {
  archivedAt: Ms;
  run: Summary;
}

export const STORED_ENTRY: Versioned<Entry> = {
  current: z.object({ archivedAt: z.number(), run: STORED_SUMMARY.current }),
  format1: z.object({ archivedAt: z.number(), run: STORED_SUMMARY.format1 }),
};

// Pruning parses only the fields that it needs, so that a change to summaries cannot hide runs from it.
const timeSchema = z.object({ archivedAt: z.number(), run: z.object({ id: z.string() }) });

const ID_MARK = Buffer.from('"run":{"id":"');
const QUOTE = 34;

export function dayOf(at: Ms): Day {
  return new Date(at).toISOString().slice(0, 10);
}

/** Adds the run to the list of those archived today. */
export async function addToDayList(disk: Disk, run: Run): Promise<Entry> {
  const entry: Entry = { archivedAt: disk.clock.now(), run: summarize(run) };
  const path = dayPath(disk, dayOf(entry.archivedAt));
  await appendLine(disk, path, entry, { format: FORMAT });
  await syncEntry(disk, path);
  return entry;
}

/** Adds the run unless it is listed already. With two lines, it could be on two pages of a search. */
export async function addToDayListOnce(disk: Disk, run: Run): Promise<Entry | undefined> {
  const days = (await listedDays(disk)).filter((day) => day >= dayOf(run.createdAt));
  for (const path of days.toReversed().map((day) => dayPath(disk, day))) {
    if (!(await isListedIn(disk, path, run.id))) continue;
    await withFile(disk, path, "r", (file) => file.sync());
    await syncEntry(disk, path);
    return undefined;
  }
  return addToDayList(disk, run);
}

/** Searches from the end, where a recent run is, and parses no line of another run. */
async function isListedIn(disk: Disk, path: string, id: RunId): Promise<boolean> {
  const mark = `"id":${JSON.stringify(id)}`;
  for await (const { bytes } of blocksBackwards(disk, path, Infinity)) {
    const lines = bytes.includes(mark) ? bytes.toString().split("\n") : [];
    if (lines.some((line) => line.includes(mark) && "data" in decode(path, line, timeSchema))) return true;
  }
  return false;
}

/** The id of the run on a line of a list, without parsing the line. */
export function listedId(line: Buffer): RunId | undefined {
  const mark = line.indexOf(ID_MARK);
  const start = mark + ID_MARK.length;
  const end = line.indexOf(QUOTE, start);
  return mark < 0 || end < 0 ? undefined : line.toString("utf8", start, end);
}

/** The days that have a list, oldest first. */
export async function listedDays(disk: Disk): Promise<Day[]> {
  const names = await disk.files.readdir(join(disk.root, "days"));
  return names.flatMap((name) => /^(\d{4}-\d\d-\d\d)\.jsonl$/.exec(name)?.[1] ?? []).toSorted();
}

export function archivedOn(disk: Disk, day: Day): Promise<z.infer<typeof timeSchema>[]> {
  return readLines(disk, dayPath(disk, day), timeSchema);
}

export function dayPath(disk: Disk, day: Day): string {
  return join(disk.root, "days", `${day}.jsonl`);
}
