import { z } from "zod";
import { isRecord } from "../../support/json.js";

type Schema = z.core.JSONSchema.JSONSchema;
type Portable = Record<string, unknown>;

// Providers refuse many of the other keywords, and zod checks the arguments in any case.
const KEPT = ["description", "enum", "default", "minimum", "maximum", "minItems", "maxItems", "maxLength"];

const cache = new WeakMap<z.ZodType, Portable>();

/** What a tool takes, in the part of JSON Schema that every provider accepts. */
export function portableSchema(parameters: z.ZodType): Portable {
  let schema = cache.get(parameters);
  if (!schema) {
    const root = z.toJSONSchema(parameters, { io: "input", unrepresentable: "any" });
    schema = asObject(portable(root, root, ["#"]));
    cache.set(parameters, schema);
  }
  return schema;
}

function portable(node: Schema | boolean | undefined, root: Schema, refs: string[]): Portable {
  const schema = typeof node === "object" ? node : {};
  const convert = (inner: Schema | boolean | undefined): Portable => portable(inner, root, refs);
  const kept = keywordsOf(schema);

  if (schema.$ref !== undefined) {
    // A type that holds itself cannot be written out.
    if (refs.includes(schema.$ref)) return { type: "object", required: [], ...kept };
    const target = root.$defs?.[schema.$ref.replace("#/$defs/", "")];
    return { ...portable(target, root, [...refs, schema.$ref]), ...kept };
  }
  if (schema.allOf) return { ...merged(schema.allOf.map(convert), "all"), ...kept };

  const choices =
    schema.anyOf ??
    schema.oneOf ??
    (Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : undefined);
  if (choices) {
    const anyOf = choices.filter((choice) => choice.type !== "null").map(convert);
    return { ...(anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? { type: "string" })), ...kept };
  }
  if (schema.type === "object") {
    const properties = Object.entries(schema.properties ?? {}).map(([name, inner]) => [name, convert(inner)]);
    return {
      type: "object",
      ...kept,
      properties: Object.fromEntries(properties),
      required: schema.required ?? [],
    };
  }
  if (schema.type === "array") {
    const tuple = schema.prefixItems?.filter((item) => typeof item === "object");
    const items = Array.isArray(schema.items) ? undefined : schema.items;
    return { type: "array", ...kept, items: convert(tuple ? { anyOf: tuple } : items) };
  }
  return { type: schema.type ?? "string", ...kept };
}

function keywordsOf(schema: Schema): Portable {
  const kept = Object.fromEntries(
    // zod bounds every integer by the safe range, which tells a model nothing.
    Object.entries(schema).filter(
      ([key, value]) => KEPT.includes(key) && Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER,
    ),
  );
  const step = schema.type === "integer" ? 1 : 0;
  if (schema.const !== undefined) kept.enum = [schema.const];
  if (typeof schema.exclusiveMinimum === "number") kept.minimum = schema.exclusiveMinimum + step;
  if (typeof schema.exclusiveMaximum === "number") kept.maximum = schema.exclusiveMaximum - step;
  return kept;
}

/** The root must be an object, so a choice of objects becomes one with the properties of all. */
function asObject(schema: Portable): Portable {
  if (schema.type === "object") return schema;
  return merged(Array.isArray(schema.anyOf) ? schema.anyOf.filter(isRecord) : [], "any");
}

function merged(objects: Portable[], mode: "all" | "any"): Portable {
  const properties: Portable = {};
  for (const object of objects) {
    for (const [name, schema] of Object.entries(isRecord(object.properties) ? object.properties : {})) {
      properties[name] = withValuesOf(properties[name], schema);
    }
  }
  const required = Object.keys(properties).filter((name) => {
    const needs = (object: Portable): boolean =>
      Array.isArray(object.required) && object.required.includes(name);
    return mode === "all" ? objects.some(needs) : objects.every(needs);
  });
  return { type: "object", properties, required };
}

/** The property that tells the choices apart takes the values of each. */
function withValuesOf(known: unknown, schema: unknown): unknown {
  if (!isRecord(known) || !isRecord(schema)) return schema;
  if (!Array.isArray(known.enum) || !Array.isArray(schema.enum)) return known;
  return { ...known, enum: [...new Set<unknown>([...known.enum, ...schema.enum])] };
}
