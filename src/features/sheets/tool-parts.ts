import { z } from "zod";
import type { Tool } from "../../runtime/feature.js";
import { isExactScalar, withListAsText } from "../../runtime/turn/rows.js";
import { optional, word } from "../../runtime/turn/tools/parameters.js";

const CELL_LENGTH_MAX = 40_000; // Feishu's advice.

export const COMMON = {
  // A bot whose file takes away `docs` opens no cloud file of any kind.
  groups: ["sheets", "docs"],
  visibility: "on-demand",
  purpose: "Feishu sheets and bases",
  ability: "documents",
} satisfies Partial<Tool>;

export const WRITING = {
  ...COMMON,
  needs: ["write-access"],
  sideEffects: true,
  idempotent: true,
} satisfies Partial<Tool>;

export const TARGET_ALIASES = { link: "url", sheet: "tab", table: "tab", sheet_name: "tab" };

export const target = {
  url: z.string().trim().min(1),
  tab: optional(word).describe("Name of a tab or table. Default: the link's"),
};

/** A cell's text. A whole number that JSON has rounded, such as a long id, is refused, so it comes again as text. */
export const cellText = z.preprocess((value) => {
  const cell = value === null ? "" : withListAsText(value);
  return isExactScalar(cell) ? String(cell) : cell;
}, z.string().max(CELL_LENGTH_MAX));

/** For the final answer: a write is made good by a later one to the same file. */
export function fileIn({ url, link }: Record<string, unknown>): string | undefined {
  const given = url ?? link;
  return typeof given === "string" ? given.replace(/[?#].*/s, "") : undefined;
}
