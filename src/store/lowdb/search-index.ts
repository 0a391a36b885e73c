import { dirname, join } from "node:path";
import type { Run, RunId } from "../../core/state.js";
import type { Summary } from "../../core/summary.js";
import { ifPresent } from "../../support/fs.js";
import { decodeOrSkip, skipDamaged } from "../format.js";
import { STORED_RUN } from "../migrations/index.js";
import { type SearchedTexts, textsOfRun } from "../query.js";
import { type Day, dayPath, listedId, STORED_ENTRY } from "./days.js";
import { type Disk, replaceFile, syncFolder, withFile } from "./disk.js";
import { blocksBackwards, linesOf } from "./lines.js";
import { loadFile } from "./load.js";
import type { Locks } from "./locks.js";
import { runPath } from "./run-path.js";
import { getStep } from "./steps.js";

// search/<date>.txt has a line for each run in that day's list: its id, its short texts and its long ones, each
// followed by a tab. It is only a copy, so it is written without a sync, and a search adds the lines that it lacks.

const TAB = 9;

/** Needs no lock, since no text of a run that is being archived is due for removal. */
export async function indexRun(disk: Disk, day: Day, summary: Summary, run: Run | undefined): Promise<void> {
  const texts = await textsOfRun(summary, run, (key) => getStep(disk, summary.id, key));
  await withFile(disk, indexPath(disk, day), "a", (file) => file.writeFile(lineOf(summary.id, texts)));
}

/** The runs of a day that have all the words. */
export async function runsWithWords(
  disk: Disk,
  locks: Locks,
  day: Day,
  words: string[],
): Promise<Set<RunId>> {
  const { indexed, found } = await scan(disk, day, words);
  const missing = unindexedRuns(disk, day, indexed);
  if ((await missing.next()).done) return found;
  await missing.return(undefined);
  // The list is read again under the lock, since texts may have been removed meanwhile.
  await withIndexLock(disk, locks, () => addMissingLines(disk, day));
  return (await scan(disk, day, words)).found;
}

/** A search adds lines under this lock. So once texts are gone from the archive, its holder can remove all their copies. */
export function withIndexLock(disk: Disk, locks: Locks, work: () => Promise<void>): Promise<void> {
  return locks.hold(join(disk.root, "days", "search.lock"), work);
}

/**
 * Durably replaces each run's texts by what `change` gives, and drops the line for undefined. A torn line is dropped
 * too, as is one that is appended meanwhile. Call it inside `withIndexLock`.
 */
export async function rewriteIndex(
  disk: Disk,
  day: Day,
  change: (id: RunId, texts: SearchedTexts) => SearchedTexts | undefined,
): Promise<void> {
  const path = indexPath(disk, day);
  const before = await ifPresent(disk.files.readFile(path, "utf8"));
  if (before === undefined) return;
  const lines = before.split("\n").map((line) => {
    const [id = "", short = "", long = "", end] = line.split("\t");
    const texts = end === "" ? change(id, { short, long }) : undefined;
    return texts ? lineOf(id, texts) : "";
  });
  const after = lines.join("");
  if (after !== before) await replaceFile(disk, path, after);
  await syncFolder(disk, dirname(path));
}

async function scan(disk: Disk, day: Day, words: string[]): Promise<Record<"indexed" | "found", Set<RunId>>> {
  const [indexed, found] = [new Set<RunId>(), new Set<RunId>()];
  const wanted = words.map((word) => Buffer.from(word));
  const read = async (): Promise<void> => {
    for await (const { bytes } of blocksBackwards(disk, indexPath(disk, day), Infinity)) {
      const mayMatch = wanted.every((word) => bytes.includes(word));
      for (const line of linesOf(bytes)) {
        if (!isWhole(line)) continue;
        const id = line.toString("utf8", 0, line.indexOf(TAB));
        indexed.add(id);
        if (mayMatch && wanted.every((word) => line.includes(word))) found.add(id);
      }
    }
  };
  await ifPresent(read());
  return { indexed, found };
}

function isWhole(line: Buffer): boolean {
  const second = line.indexOf(TAB, line.indexOf(TAB) + 1);
  return line.at(-1) === TAB && second > 0 && second < line.length - 1;
}

async function* unindexedRuns(disk: Disk, day: Day, indexed: Set<RunId>): AsyncGenerator<Summary> {
  for await (const { bytes } of blocksBackwards(disk, dayPath(disk, day), Infinity)) {
    for (const line of linesOf(bytes)) {
      const id = listedId(line);
      if (id === undefined || indexed.has(id)) continue;
      const summary = decodeOrSkip(dayPath(disk, day), line.toString(), STORED_ENTRY)?.run;
      if (summary) yield summary;
    }
  }
}

async function addMissingLines(disk: Disk, day: Day): Promise<void> {
  const { indexed } = await scan(disk, day, []);
  for await (const summary of unindexedRuns(disk, day, indexed)) {
    const record = await loadFile(disk, runPath(disk, summary.id), STORED_RUN);
    await indexRun(disk, day, summary, skipDamaged([record])[0]);
  }
}

/** The line break comes first, to separate this line from one that a crash has torn. */
function lineOf(id: RunId, { short, long }: SearchedTexts): string {
  return `\n${id}\t${short}\t${long}\t`;
}

function indexPath(disk: Disk, day: Day): string {
  return join(disk.root, "search", `${day}.txt`);
}
