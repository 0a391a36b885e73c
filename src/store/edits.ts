import { z } from "zod";
import { diffOf } from "../support/diff.js";
import { isRecord } from "../support/json.js";
import { type Decoded, describeIssues } from "./format.js";

/** Sets the value at a path, removes it (with no `set`), or adds to the list there. */
export const editSchema = z.object({
  at: z.array(z.string()),
  set: z.unknown().optional(),
  add: z.array(z.unknown()).optional(),
});
export type Edit = z.infer<typeof editSchema>;

type Schema = z.core.$ZodType;

/**
 * The edits that turn one value into another. Shared parts are skipped, and only new values
 * are validated, so the cost follows the size of the change.
 */
export function editsBetween(schema: Schema, before: unknown, after: unknown): Decoded<Edit[]> {
  const edits: Edit[] = [];
  const problems: string[] = [];
  const visit = (part: Schema, old: unknown, next: unknown, at: string[]): void => {
    const fieldOf = fieldsOf(part);
    if (fieldOf && isRecord(old) && isRecord(next)) {
      const { changed, keepsOrder } = diffOf(old, next);
      // Edits can only put a new key last, and the order of a record, such as an outbox, has a meaning.
      if (keepsOrder || part instanceof z.ZodObject) {
        for (const key of changed) {
          const field = fieldOf(key, ownValue(next, key));
          if (field) visit(field, ownValue(old, key), ownValue(next, key), [...at, key]);
        }
        return;
      }
    }
    const add = isPlainList(part) ? appendedItems(old, next) : undefined;
    const { error } = z.safeParse(part, add ?? next);
    if (error) problems.push(`${at.join(".")}: ${describeIssues(error)}`);
    else edits.push(add ? { at, add } : { at, set: next });
  };
  if (before !== after) visit(schema, before, after, []);
  return problems[0] === undefined ? { data: edits } : { damage: problems[0] };
}

/** A copy of `value` with the edits made, which shares all other parts. */
export function applyEdits(schema: Schema, value: unknown, edits: readonly Edit[]): Decoded<unknown> {
  // Edits often share a path, so each object on it is copied only once.
  const copies = new Set<unknown>();
  const visit = (part: Schema, old: unknown, edit: Edit, depth: number): Decoded<unknown> => {
    const key = edit.at[depth];
    if (key === undefined) {
      const { data, error } = z.safeParse(part, edit.add ?? edit.set);
      if (error) return { damage: describeIssues(error) };
      if (!edit.add) return { data };
      return Array.isArray(old)
        ? { data: old.concat(data) }
        : { damage: "an edit appends to something that is not a list" };
    }
    const fieldOf = fieldsOf(part);
    if (!fieldOf || !isRecord(old)) return { damage: "the path of an edit does not exist" };
    const field = fieldOf(key, depth + 1 < edit.at.length ? old : (edit.add ?? edit.set));
    if (!field) return { data: old }; // An unknown key is dropped, as zod drops it.
    const inner = visit(field, ownValue(old, key), edit, depth + 1);
    if ("damage" in inner) return inner;
    // Assigning to __proto__ would set the prototype. A computed key in a literal does not.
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

const fieldCache = new WeakMap<Schema, FieldOf | false>();

/** False for a schema that must be validated whole. Cached, because inspecting zod schemas is slow. */
function fieldsOf(schema: Schema): FieldOf | false {
  let fieldOf = fieldCache.get(schema);
  if (fieldOf === undefined) fieldCache.set(schema, (fieldOf = findFields(schema)));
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

function appendedItems(old: unknown, next: unknown): unknown[] | undefined {
  const grown = Array.isArray(old) && Array.isArray(next) && old.every((item, at) => item === next[at]);
  return grown ? next.slice(old.length) : undefined;
}

function ownValue(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
