import { encode, renderUnicodeCompact } from "uqr";
import { hasColours, printable } from "../terminal.js";

const OPTIONS = { ecc: "L", border: 2 } as const;
// Set outright, since a scanner needs dark on light whatever the terminal's theme is.
const WHITE_ON_BLACK = "\u001B[97;40m";
const RESET = "\u001B[0m";

/** The link as a QR code, where the terminal is wide enough for it, and as text. */
export function linkText(url: string): string {
  const { size } = encode(url, OPTIONS);
  const { columns } = process.stdout;
  const link = printable(url);
  if (columns > 0 && columns < size)
    return `The QR code needs a terminal ${size} columns wide. Its link:\n${link}`;
  const code = renderUnicodeCompact(url, OPTIONS);
  return `${hasColours() ? code.replace(/.+/g, `${WHITE_ON_BLACK}$&${RESET}`) : code}\n${link}`;
}
