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

/** A copy of `value` with the edits made, which shares all other parts. */
export function edited(schema: Schema, value: unknown, edits: readonly Edit[]): Decoded<unknown> {
  // An entry's edits mostly lie side by side, and each part on their way is copied only once.
  const copies = new Set<unknown>();
  const visit = (part: Schema, old: unknown, edit: Edit, depth: number): Decoded<unknown> => {
    const key = edit.at[depth];
    if (key === undefined) {
      const { data, error } = z.safeParse(part, edit.add ?? edit.set);
      if (error) return { damage: describe(error) };
      if (!edit.add) return { data };
      return Array.isArray(old) ? { data: old.concat(data) } : { damage: "an edit adds to no list" };
    }
    const fieldOf = fieldsOf(part);
    if (!fieldOf || !isRecord(old)) return { damage: "an edit has no place" };
    const field = fieldOf(key, depth + 1 < edit.at.length ? old : (edit.add ?? edit.set));
    if (!field) return { data: old }; // As the schema drops a key that it does not know.
    const inner = visit(field, own(old, key), edit, depth + 1);
    if ("damage" in inner) return inner;
    // Only a literal can add a key such as __proto__.
    const copy = copies.has(old) && key !== "__proto__" ? old : { ...old, [key]: inner.data };
    copies.add(copy);
    if (inner.data === undefined) delete copy[key];
    else copy[key] = inner.data;
    return { data: copy };
  };
  let result: Decoded<unknown> = { data: value };
  for (const edit of edits) if ("data" in result) result = visit(schema, result.data, edit, 0);
  return result;
}

const ABSENT = z.undefined();

/** The schema of the field that is to hold `value`. */
type FieldOf = (key: string, value: unknown) => Schema | undefined;

const knownFields = new WeakMap<Schema, FieldOf | false>();

/** False unless the schema's fields are valid each by itself. Asking zod each time is slow. */
function fieldsOf(schema: Schema): FieldOf | false {
  let fieldOf = knownFields.get(schema);
  if (fieldOf === undefined) knownFields.set(schema, (fieldOf = findFields(schema)));
  return fieldOf;
}

function findFields(schema: Schema): FieldOf | false {
  if (schema instanceof z.ZodObject && !schema.def.checks?.length && !schema.def.catchall) {
    const fields = new Map<string, Schema>(Object.entries(schema.shape));
    return (key) => fields.get(key);
  }
  if (schema instanceof z.ZodRecord && !schema.def.checks?.length && schema.keyType instanceof z.ZodString) {
    return (_, value) => (value === undefined ? ABSENT : schema.valueType);
  }
  return false;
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
