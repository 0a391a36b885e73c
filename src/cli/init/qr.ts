import { encode, renderUnicodeCompact } from "uqr";
import { hasColours, printable } from "../terminal.js";
import type { Dialog } from "./dialog.js";

const OPTIONS = { ecc: "L", border: 1 } as const;
// Set outright, since a scanner needs dark on light whatever the terminal's theme is.
const WHITE_ON_BLACK = "\u001B[97;40m";
const RESET = "\u001B[0m";

/** Shows the link, and its QR code as soon as the terminal is wide enough. The returned function stops waiting. */
export function showLink(url: string, dialog: Dialog): () => void {
  const { stdout } = process;
  const { size } = encode(url, OPTIONS);
  const fits = (): boolean => !stdout.columns || stdout.columns >= size;
  const stop = (): void => void stdout.off("resize", draw);
  function draw(): void {
    if (!fits()) return;
    stop();
    const code = renderUnicodeCompact(url, OPTIONS);
    dialog.show(hasColours() ? code.replace(/.+/g, `${WHITE_ON_BLACK}$&${RESET}`) : code);
  }
  dialog.show(printable(url));
  if (!fits()) dialog.say(`Widen this window to ${size} columns, and the QR code appears.`);
  stdout.on("resize", draw);
  draw();
  return stop;
}
