import type { RunId } from "../../core/state.js";
import type { Summary } from "../../core/summary.js";
import { searchWords } from "../../support/search.js";
import { decodeOrSkip } from "../format.js";
import { matches, statusBehind } from "../query.js";
import { BadCursorError, type RunPage, type RunQuery } from "../store.js";
import { type Day, dayOf, dayPath, listedDays, listedId, STORED_ENTRY } from "./days.js";
import type { Disk } from "./disk.js";
import { blocksBackwards, linesOf } from "./lines.js";
import type { Locks } from "./locks.js";
import { runsWithWords } from "./search-index.js";

/** Reads the days' lists from their ends, and only as far back as it must. */
export async function findRuns(
  disk: Disk,
  locks: Locks,
  { text = "", ...query }: RunQuery,
): Promise<RunPage> {
  const from = query.cursor === undefined ? undefined : parseCursor(query.cursor);
  const { since = 0 } = query;
  const mayMatch = prefilterOf(query);
  const words = searchWords(text);
  const found = new Map<RunId, Summary>();
  let damaged: RunPage["damaged"];
  for (const day of (await listedDays(disk)).toReversed()) {
    if (day < dayOf(since)) break;
    if (from && day > from.day) continue;
    const withWords = words.length > 0 ? await runsWithWords(disk, locks, day, words) : undefined;
    if (withWords?.size === 0) continue;
    const path = dayPath(disk, day);
    const limit = day === from?.day ? from.end : Infinity;
    for await (const { start, bytes } of blocksBackwards(disk, path, limit)) {
      if (!mayMatch(bytes)) continue;
      for (const line of linesOf(bytes).toReversed()) {
        if ((withWords && !withWords.has(listedId(line) ?? "")) || !mayMatch(line)) continue;
        const json = line.toString();
        const { run, archivedAt = 0 } = decodeOrSkip(path, json, STORED_ENTRY) ?? {};
        // delete-chat leaves lines of spaces.
        if (run === undefined && json.trim() !== "") (damaged ??= []).push(listedId(line));
        if (run === undefined || archivedAt < since || !matches(run, query) || found.has(run.id)) continue;
        const end = start + line.byteOffset - bytes.byteOffset + line.length;
        if (found.size >= query.count) return { runs: [...found.values()], next: `${day}.${end}`, damaged };
        found.set(run.id, run);
      }
    }
  }
  return { runs: [...found.values()], damaged };
}

/** A cursor is a day, and the byte of its list at which the page's first line ends. */
function parseCursor(cursor: string): { day: Day; end: number } {
  const [, day, end] = /^(\d{4}-\d\d-\d\d)\.(\d{1,15})$/.exec(cursor) ?? [];
  if (day === undefined) throw new BadCursorError();
  return { day, end: Number(end) };
}

/** A cheap test on raw bytes. It is false only if no run in them passes the filters, which saves parsing them. */
function prefilterOf({ status, kinds, chat }: RunQuery): (bytes: Buffer) => boolean {
  // An older summary has neither an outcome, which follows the status, nor a kind.
  const older = (value: string): string => `"status":"${value}"(?!,"outcome")`;
  const patterns = [
    status && `"outcome":"${status}"|${older(statusBehind(status))}`,
    kinds && `"kind":"(?:${kinds.join("|")})"|${older("[a-z-]+")}`,
  ].flatMap((pattern) => (pattern ? new RegExp(pattern) : []));
  const mark = chat === undefined ? undefined : Buffer.from(`"chat":${JSON.stringify(chat)}`);
  return (bytes) =>
    (mark === undefined || bytes.includes(mark)) &&
    patterns.every((pattern) => pattern.test(bytes.toString("latin1")));
}
