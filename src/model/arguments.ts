import { z } from "zod";
import { isRecord, ownProperty } from "../support/json.js";
import { clip, messageOf } from "../support/text.js";
import { parseLiteral } from "./clean/literal.js";
import { ToolError } from "./turn.js";

const MISMATCH_LENGTH_MAX = 1_000;
/** How an error about a call's arguments begins. */
export const BAD_ARGUMENTS = "The arguments";

const IS_TYPE: Partial<Record<string, (value: unknown) => boolean>> = {
  array: Array.isArray,
  tuple: Array.isArray,
  object: isRecord,
  record: isRecord,
  number: Number.isFinite,
  boolean: (value) => typeof value === "boolean",
};

/** A call's arguments, validated. Throws a `ToolError` that tells the model what to change. */
export function readArguments<Args>(schema: z.ZodType<Args>, text: string, replyWasCut: boolean): Args {
  const root = { args: decode(text, replyWasCut) };
  for (;;) {
    const parsed = schema.safeParse(root.args);
    if (parsed.success) return parsed.data;
    // Each repair uses up a string or a null, so this ends.
    if (!repair(root, ["args"], parsed.error.issues)) {
      const mismatch = clip(z.prettifyError(parsed.error), MISMATCH_LENGTH_MAX);
      throw new ToolError(
        `${BAD_ARGUMENTS} do not fit the tool's schema. Fix them and call again.\n${mismatch}`,
      );
    }
  }
}

function decode(text: string, replyWasCut: boolean): unknown {
  if (text.trim() === "" && !replyWasCut) return {};
  try {
    return JSON.parse(text) ?? {};
  } catch (error) {
    throw new ToolError(
      replyWasCut
        ? "This call was cut at the output limit and was not run. Do the work in smaller calls."
        : `${BAD_ARGUMENTS} are not valid JSON (${messageOf(error)}). Call again with one JSON object.`,
    );
  }
}

/** Repairs two common mistakes where the schema rejects them: a value quoted as a string, and null for "not given". */
function repair(root: object, base: PropertyKey[], issues: z.core.$ZodIssue[]): boolean {
  const repaired = issues.map((issue) => {
    const path = [...base, ...issue.path];
    const parent = path.slice(0, -1).reduce(ownProperty, root);
    const key = path.at(-1);
    if (typeof parent !== "object" || parent === null || key === undefined) return false;

    const value = ownProperty(parent, key);
    if (value === null && isRecord(parent)) return Reflect.deleteProperty(parent, key);
    if (issue.code === "invalid_union") return issue.errors.some((branch) => repair(root, path, branch));
    if (issue.code !== "invalid_type" || typeof value !== "string") return false;
    const decoded = parseLiteral(value);
    return IS_TYPE[issue.expected]?.(decoded) === true && Reflect.set(parent, key, decoded);
  });
  return repaired.includes(true);
}
