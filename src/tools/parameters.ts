import { z } from "zod";

/** A name or an id, which models also send as a number. */
export const word = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().trim().min(1),
);

/** An array, or one string with commas. */
export const list = z.preprocess((value) => {
  if (typeof value === "number") return [value];
  if (typeof value !== "string" || /^\s*\[.*\]\s*$/s.test(value)) return value;
  return value.split(/[,，、]/).filter((item) => item.trim() !== "");
}, z.array(word));
