import type { RunId } from "../../run/state.js";
import type { Summary } from "../../run/summary.js";
import { matches } from "../query.js";
import { BadCursorError, type RunPage, type RunQuery } from "../store.js";
import { type Day, dayPath, entrySchema, listedDays } from "./days.js";
import type { Disk } from "./disk.js";
import { decode } from "../format.js";
import { blocksBackwards } from "./lines.js";

/** Reads the days' lists from their ends, and only as far back as it must. */
export async function findRuns(disk: Disk, query: RunQuery): Promise<RunPage> {
  const from = query.cursor === undefined ? undefined : placeOf(query.cursor);
  const mayMatch = sieveOf(query);
  const found = new Map<RunId, Summary>();
  for (const day of (await listedDays(disk)).toReversed()) {
    if (from && day > from.day) continue;
    const path = dayPath(disk, day);
    for await (const { start, bytes } of blocksBackwards(
      disk,
      path,
      day === from?.day ? from.end : Infinity,
    )) {
      const text = bytes.toString();
      if (!mayMatch(text)) continue;
      let end = bytes.length;
      for (const line of text.split("\n").toReversed()) {
        const entry = line !== "" && mayMatch(line) ? decode(path, line, entrySchema) : undefined;
        if (entry && "data" in entry && matches(entry.data.run, query) && !found.has(entry.data.run.id)) {
          if (found.size >= query.count) return { runs: [...found.values()], next: `${day}.${start + end}` };
          found.set(entry.data.run.id, entry.data.run);
        }
        end = bytes.lastIndexOf(10, end - 1);
      }
    }
  }
  return { runs: [...found.values()] };
}

/** A cursor is a day, and the byte of its list at which the page's first line ends. */
function placeOf(cursor: string): { day: Day; end: number } {
  const [, day, end] = /^(\d{4}-\d\d-\d\d)\.(\d{1,15})$/.exec(cursor) ?? [];
  if (day === undefined) throw new BadCursorError();
  return { day, end: Number(end) };
}

/** Tells from the JSON text that no run in it matches. Parsing every line takes ten times as long. */
function sieveOf({ text, status, chat }: RunQuery): (json: string) => boolean {
  const fields = Object.entries({ status, chat })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `"${name}":${JSON.stringify(value)}`);
  const literal = JSON.stringify(text ?? "")
    .slice(1, -1)
    .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const anywhere = new RegExp(literal, "iu");
  const inField = new RegExp(`"(?:id|title|requester)":"(?:[^"\\\\\\n]|\\\\.)*?${literal}`, "iu");
  const hasText = (json: string): boolean => !text || (anywhere.test(json) && inField.test(json));
  return (json) => fields.every((field) => json.includes(field)) && hasText(json);
}
