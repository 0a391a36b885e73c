import { clip } from "../../support/text.js";
import { WorkspaceError } from "../workspace.js";

export const OUTPUT_LENGTH_MAX = 24_000;
const PAGE_LINES_MAX = 2000;
const LINE_LENGTH_MAX = 2000;

/** Numbered lines from `offset`, which counts from 1. It says what it leaves out. */
export function pageOf(lines: readonly string[], offset = 1, limit = PAGE_LINES_MAX): string {
  if (lines.length === 0) return "[The file is empty.]";
  if (offset > lines.length) throw new WorkspaceError(`offset is past the last line, ${lines.length}.`);
  const shown: string[] = [];
  let length = 0;
  for (const line of lines.slice(offset - 1, offset - 1 + Math.min(limit, PAGE_LINES_MAX))) {
    const numbered = `${offset + shown.length}\t${cut(line)}`;
    length += numbered.length + 1;
    if (length > OUTPUT_LENGTH_MAX) break;
    shown.push(numbered);
  }
  const next = offset + shown.length;
  if (next <= lines.length) {
    shown.push(`[Lines ${offset}-${next - 1} of ${lines.length}. For more, read with offset ${next}.]`);
  }
  return shown.join("\n");
}

function cut(line: string): string {
  if (line.length <= LINE_LENGTH_MAX) return line;
  return `${clip(line, LINE_LENGTH_MAX)} [Cut: this line has ${line.length} characters. See the rest with grep or a command.]`;
}
