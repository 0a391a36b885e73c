import { freeze } from "immer";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { checked, decode, type Decoded, encode } from "./format.js";

const CACHE_LENGTH_MAX = 2 ** 18; // Counted in characters of JSON.
const ENTRY_LENGTH_MIN = 1024;

/** Spares the parsing and checking of a document whose text is what this process last read or wrote. */
export class DocumentCache {
  readonly #known = new LRUCache<string, { text: string; schema: z.ZodType; data: unknown }>({
    maxSize: CACHE_LENGTH_MAX,
    sizeCalculation: ({ text }) => Math.max(text.length, ENTRY_LENGTH_MIN),
  });

  /** The value is shared, and frozen. */
  decode<T>(where: string, text: string, schema: z.ZodType<T>): Decoded<T> {
    const known = this.#known.get(where);
    if (known?.text === text && known.schema === schema) return { data: known.data as T };
    const found = decode(where, text, schema);
    if ("data" in found) this.#known.set(where, { text, schema, data: freeze(found.data, true) });
    return found;
  }

  /** Throws for an invalid value. */
  encode<T>(where: string, value: T, schema: z.ZodType<T>): string {
    const data = freeze(checked(where, value, schema), true);
    const text = encode(value);
    this.#known.set(where, { text, schema, data });
    return text;
  }
}
