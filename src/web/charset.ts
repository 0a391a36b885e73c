import { WebError } from "./error.js";

const HEAD_BYTES = 4096;
const MARKS: [string, string][] = [
  ["efbbbf", "utf-8"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
];

/** A body as text, in the charset that its mark, its header or its markup names. */
export function decoded(bytes: Buffer, contentType: string): string {
  const head = bytes.toString("latin1", 0, HEAD_BYTES);
  const named = [
    MARKS.find(([mark]) => bytes.toString("hex", 0, 3).startsWith(mark))?.[1],
    /charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1],
    /<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?\s*([\w-]+)/i.exec(head)?.[1],
  ].flatMap((label) => (label === undefined ? [] : (encodingOf(label) ?? [])));
  // Servers often name a charset that their pages are not in, and older Chinese sites name none.
  const fitting = (named.length > 0 ? named : ["utf-8", "gb18030"]).find((each) => fits(bytes, each));
  const text = new TextDecoder(fitting ?? named[0]).decode(bytes);
  if (text.slice(0, HEAD_BYTES).includes("\0")) throw new WebError("It is not text.");
  return text;
}

function encodingOf(label: string): string | undefined {
  try {
    const { encoding } = new TextDecoder(label);
    return encoding === "gbk" ? "gb18030" : encoding;
  } catch {
    return undefined;
  }
}

function fits(bytes: Buffer, encoding: string): boolean {
  try {
    // As a stream, since a long body is cut, perhaps inside a character.
    new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: true });
    return true;
  } catch {
    return false;
  }
}
