import type { RunId } from "../../core/state.js";
import type { Summary } from "../../core/summary.js";
import { decode } from "../format.js";
import { matches } from "../query.js";
import { BadCursorError, type RunPage, type RunQuery } from "../store.js";
import { type Day, dayOf, dayPath, listedDays, STORED_ENTRY } from "./days.js";
import type { Disk } from "./disk.js";
import { blocksBackwards } from "./lines.js";

const PREFILTER_LETTERS_MAX = 100; // A pattern for a much longer text would not compile.

/** Reads the days' lists from their ends, and only as far back as it must. */
export async function findRuns(disk: Disk, query: RunQuery): Promise<RunPage> {
  const from = query.cursor === undefined ? undefined : parseCursor(query.cursor);
  const { since = 0 } = query;
  const mayMatch = prefilterOf(query);
  const found = new Map<RunId, Summary>();
  for (const day of (await listedDays(disk)).toReversed()) {
    if (day < dayOf(since)) break;
    if (from && day > from.day) continue;
    const path = dayPath(disk, day);
    for await (const { start, bytes } of blocksBackwards(
      disk,
      path,
      day === from?.day ? from.end : Infinity,
    )) {
      const block = bytes.toString("latin1");
      if (!mayMatch(block)) continue;
      let end = bytes.length;
      for (const line of block.split("\n").toReversed()) {
        const text = line !== "" && mayMatch(line) && bytes.toString("utf8", end - line.length, end);
        const entry = text && decode(path, text, STORED_ENTRY);
        const isInTime = entry && "data" in entry && entry.data.archivedAt >= since;
        if (isInTime && matches(entry.data.run, query) && !found.has(entry.data.run.id)) {
          if (found.size >= query.count) return { runs: [...found.values()], next: `${day}.${start + end}` };
          found.set(entry.data.run.id, entry.data.run);
        }
        end -= line.length + 1;
      }
    }
  }
  return { runs: [...found.values()] };
}

/** A cursor is a day, and the byte of its list at which the page's first line ends. */
function parseCursor(cursor: string): { day: Day; end: number } {
  const [, day, end] = /^(\d{4}-\d\d-\d\d)\.(\d{1,15})$/.exec(cursor) ?? [];
  if (day === undefined) throw new BadCursorError();
  return { day, end: Number(end) };
}

/** A cheap test on raw bytes, read as Latin-1. It is false only if no run in them matches, which saves parsing them. */
function prefilterOf({ text = "", status, chat }: RunQuery): (bytes: string) => boolean {
  const patterns = Object.entries({
    status: status === "partial" ? "done" : status === "stopped" ? undefined : status,
    chat,
  }).flatMap(([name, value]) =>
    value === undefined ? [] : `"${name}":"${patternOf(lettersOf(value).join(""))}`,
  );
  if (text !== "") {
    const inAnyCase = lettersOf(text)
      .map((letter) => {
        const forms = new Set([letter, letter.toLowerCase(), letter.toUpperCase()]);
        return `(?:${[...forms].map(patternOf).join("|")})`;
      })
      .join("");
    patterns.push(inAnyCase, String.raw`"(?:id|title|requester)":"(?:[^"\\\n]|\\.)*?${inAnyCase}`);
  }
  const expressions = patterns.map((pattern) => new RegExp(pattern));
  return (bytes) => expressions.every((expression) => expression.test(bytes));
}

function lettersOf(text: string): string[] {
  return Array.from(text).slice(0, PREFILTER_LETTERS_MAX);
}

/** Matches the bytes that stand for `text` inside a JSON string. */
function patternOf(text: string): string {
  return Buffer.from(JSON.stringify(text).slice(1, -1)).toString("hex").replace(/../g, "\\x$&");
}
