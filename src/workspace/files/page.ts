import { cutLine, headOf } from "../../protocol/cut.js";
import { ToolUseError } from "../workspace.js";

export const OUTPUT_LENGTH_MAX = 24_000;
const PAGE_LINES_MAX = 2000;
const LINE_LENGTH_MAX = 2000;

/** A file's numbered lines from `offset`, which counts from 1. Only a line that is asked for alone is never cut. */
export function pageOf(path: string, lines: readonly string[], offset = 1, limit = PAGE_LINES_MAX): string {
  if (lines.length === 0) return "[The file is empty.]";
  if (offset > lines.length) throw new ToolUseError(`offset is past the last line, ${lines.length}.`);
  const shown: string[] = [];
  let length = 0;
  for (const line of lines.slice(offset - 1, offset - 1 + Math.min(limit, PAGE_LINES_MAX))) {
    const number = offset + shown.length;
    const numbered = `${number}\t${limit === 1 ? line : cut(line, path, number)}`;
    length += numbered.length + 1;
    if (length > OUTPUT_LENGTH_MAX && shown.length > 0) break;
    shown.push(numbered);
  }
  const next = offset + shown.length;
  if (next <= lines.length)
    shown.push(
      cutLine(`${lines.length - next + 1} of ${lines.length} lines`, "read", { path, offset: next }),
    );
  return shown.join("\n");
}

function cut(line: string, path: string, offset: number): string {
  const head = headOf(line, LINE_LENGTH_MAX);
  if (head === line) return line;
  return `${head} ${cutLine(`${line.length - head.length} characters`, "read", { path, offset, limit: 1 })}`;
}
