import { ToolUseError } from "../workspace.js";
import { MEGABYTE, TEXT_BYTES_MAX } from "./content.js";

export interface Replacement {
  before: string;
  after: string;
  all: boolean;
}

/** CRLF and LF match each other. New lines get the line end of the line that they replace; other lines keep theirs. */
export function replaceIn(text: string, replacement: Replacement): { text: string; count: number } {
  const [before, after] = [withLf(replacement.before), withLf(replacement.after)];
  if (before === "") throw new ToolUseError("old_string is empty. To make a file, use write.");
  if (before === after) throw new ToolUseError("old_string and new_string are the same.");
  const kept = withLf(text).split(before);
  const count = kept.length - 1;
  if (count === 0) {
    throw new ToolUseError("old_string is not in the file. Copy it exactly, without the line numbers.");
  }
  if (count > 1 && !replacement.all) {
    throw new ToolUseError(`old_string occurs ${count} times. Add the lines around it, or set replace_all.`);
  }
  if (text.length + count * (after.length - before.length) > TEXT_BYTES_MAX) {
    throw new ToolUseError(`The file would be over ${TEXT_BYTES_MAX / MEGABYTE} MB. Use a command.`);
  }

  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let taken = 0; taken < length; taken++) at += text.startsWith("\r\n", at) ? 2 : 1;
    return text.slice(start, at);
  };
  const afterCrlf = after.replaceAll("\n", "\r\n");
  const lastEnd = text.lastIndexOf("\n");
  let lineEnd = -1;
  const pieces = kept.map((piece, index) => {
    const same = take(piece.length);
    if (index === count) return same;
    if (lineEnd < at) lineEnd = at > lastEnd ? lastEnd : text.indexOf("\n", at);
    take(before.length);
    return same + (text[lineEnd - 1] === "\r" ? afterCrlf : after);
  });
  return { text: pieces.join(""), count };
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
