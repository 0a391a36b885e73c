import { closeSync, openSync, readSync, statSync } from "node:fs";
import { prettyFactory } from "pino-pretty";
import { z } from "zod";
import { indent, printable } from "./terminal.js";

export const LAST_WORDS_LINES = 10;
const LINE_BYTES_GUESS = 256;

const entrySchema = z.looseObject({ time: z.number(), level: z.number() });
type Entry = z.infer<typeof entrySchema>;

/** Undefined for a line that pino did not write, such as a bot's last message on stderr. */
export function entryOf(line: string): Entry | undefined {
  try {
    return entrySchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

export function isPlain(line: string): boolean {
  return entryOf(line) === undefined;
}

/** Makes a log's lines readable. The only control characters left are its own colours. */
export function prettifier(colorize: boolean): (line: string) => string {
  const pretty = prettyFactory({
    colorize,
    singleLine: true,
    translateTime: "SYS:yyyy-mm-dd HH:MM:ss.l",
    messageFormat: "{if bot}{bot}: {end}{msg}",
    ignore: "pid,bot",
  });
  const clean = (_: string, value: unknown): unknown =>
    typeof value === "string" ? printable(value) : value;
  return (line) => (isPlain(line) ? printable(line) : pretty(JSON.parse(line, clean)).trimEnd());
}

/** The end of a log, to go under the news that its bot has died. */
export function lastWords(lines: string[]): string {
  return indent(lines.slice(-LAST_WORDS_LINES).map(prettifier(false)).join("\n") || "(none)");
}

export function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** The whole lines from byte `start` on, and where they end. A log that was emptied is read anew. */
export function linesFrom(file: string, start: number): { lines: string[]; end: number } {
  const size = sizeOf(file);
  const from = size < start ? 0 : start;
  if (from === size) return { lines: [], end: from };
  const bytes = Buffer.alloc(size - from);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, bytes, { position: from });
  } finally {
    closeSync(descriptor);
  }
  const length = bytes.lastIndexOf("\n") + 1;
  return { lines: bytes.toString("utf8", 0, length).split("\n").filter(Boolean), end: from + length };
}

/** Reads only as much of the file as it must. */
export function lastLines(file: string, count: number): { lines: string[]; end: number } {
  for (let bytes = count * LINE_BYTES_GUESS; ; bytes *= 4) {
    const start = Math.max(sizeOf(file) - bytes, 0);
    const { lines, end } = linesFrom(file, start);
    // The first line may have been cut, so it takes one more than is wanted.
    if (start === 0 || lines.length > count) return { lines: lines.slice(-count), end };
  }
}
