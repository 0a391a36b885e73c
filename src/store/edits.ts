import { z } from "zod";
import { isRecord } from "../support/json.js";
import { type Decoded, describe } from "./format.js";

/** Sets the value at a path, removes it (with no `set`), or adds to the list there. */
export const editSchema = z.object({
  at: z.array(z.string()),
  set: z.unknown().optional(),
  add: z.array(z.unknown()).optional(),
});
export type Edit = z.infer<typeof editSchema>;

type Schema = z.core.$ZodType;

/**
 * The edits that turn one value into another. Parts that both share are not looked into, and only what
 * is new is checked, so the cost follows the size of the change.
 */
export function editsBetween(schema: Schema, before: unknown, after: unknown): Decoded<Edit[]> {
  const edits: Edit[] = [];
  const flaws: string[] = [];
  const visit = (part: Schema, old: unknown, next: unknown, at: string[]): void => {
    const fieldOf = fieldsOf(part);
    if (fieldOf && isRecord(old) && isRecord(next) && (part instanceof z.ZodObject || inOrder(old, next))) {
      for (const key of new Set([...Object.keys(old), ...Object.keys(next)])) {
        const [was, is] = [own(old, key), own(next, key)];
        const field = was === is ? undefined : fieldOf(key, is);
        if (field) visit(field, was, is, [...at, key]);
      }
      return;
    }
    const add = isPlainList(part) ? addedTo(old, next) : undefined;
    const { error } = z.safeParse(part, add ?? next);
    if (error) flaws.push(`${at.join(".")}: ${describe(error)}`);
    else edits.push(add ? { at, add } : { at, set: next });
  };
  if (before !== after) visit(schema, before, after, []);
  return flaws[0] === undefined ? { data: edits } : { damage: flaws[0] };
}

/** A copy of `value` with the edit made, which shares all other parts. */
export function edited(schema: Schema, value: unknown, edit: Edit, depth = 0): Decoded<unknown> {
  const key = edit.at[depth];
  if (key === undefined) {
    const { data, error } = z.safeParse(schema, edit.add ?? edit.set);
    if (error) return { damage: describe(error) };
    if (!edit.add) return { data };
    return Array.isArray(value) ? { data: value.concat(data) } : { damage: "an edit adds to no list" };
  }
  const fieldOf = fieldsOf(schema);
  if (!fieldOf || !isRecord(value)) return { damage: "an edit has no place" };
  const field = fieldOf(key, depth + 1 < edit.at.length ? value : (edit.add ?? edit.set));
  if (!field) return { data: value }; // As the schema drops a key that it does not know.
  const inner = edited(field, own(value, key), edit, depth + 1);
  if ("damage" in inner) return inner;
  const copy = { ...value, [key]: inner.data };
  if (inner.data === undefined) delete copy[key];
  return { data: copy };
}

const ABSENT = z.undefined();

/** For a schema whose fields are valid each by itself: the schema of the field that is to hold `value`. */
function fieldsOf(schema: Schema): ((key: string, value: unknown) => Schema | undefined) | undefined {
  if (schema instanceof z.ZodObject && !schema.def.checks?.length && !schema.def.catchall) {
    return (key) => (Object.hasOwn(schema.shape, key) ? schema.shape[key] : undefined);
  }
  if (schema instanceof z.ZodRecord && !schema.def.checks?.length && schema.keyType instanceof z.ZodString) {
    return (_, value) => (value === undefined ? ABSENT : schema.valueType);
  }
  return undefined;
}

function isPlainList(schema: Schema): boolean {
  return schema instanceof z.ZodArray && !schema.def.checks?.length;
}

function addedTo(old: unknown, next: unknown): unknown[] | undefined {
  const grown = Array.isArray(old) && Array.isArray(next) && old.every((item, at) => item === next[at]);
  return grown ? next.slice(old.length) : undefined;
}

/** Edits can only put a new key last, and the order of a record, such as an outbox, has a meaning. */
function inOrder(old: Record<string, unknown>, next: Record<string, unknown>): boolean {
  const keys = Object.keys(next);
  return Object.keys(old)
    .filter((key) => Object.hasOwn(next, key))
    .every((key, at) => key === keys[at]);
}

function own(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
