import { existsSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { isRecord } from "../support/json.js";
import type { Findings } from "./findings.js";
import type { Variables } from "./variables.js";

const REFERENCE = /\$\{([^{}]*)\}/g;
// `env:` is how some editors write it.
const NAME_AND_DEFAULT = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/;
const PLAIN_NAMES = new Set(["USER", "LOGNAME", "LANG", "TZ", "NODE_ENV"]);

/** Where a value was written. */
export interface Origin {
  file: string;
  key: string;
  variables: Variables;
  findings: Findings;
}

/** The value with `${VAR}` and `${VAR:-default}` filled in, in every text that it holds. Those become secrets. */
export function expanded<Value>(value: Value, origin: Origin): Value {
  if (typeof value === "string") {
    return value.replace(REFERENCE, (_, inside: string) => valueOf(inside, origin)) as Value;
  }
  if (Array.isArray(value)) return value.map((item: unknown) => expanded(item, origin)) as Value;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    expanded(item, { ...origin, key: `${origin.key}.${key}` }),
  ]);
  return Object.fromEntries(entries) as Value;
}

function valueOf(inside: string, { file, key, variables, findings }: Origin): string {
  const [, name, fallback] = NAME_AND_DEFAULT.exec(inside.trim()) ?? [];
  if (name === undefined) {
    findings.mistake(file, key, "has a ${…} that names no variable. Write ${NAME}, and set NAME in .env.");
    return "";
  }
  const value = variables.get(name);
  if (value === undefined && fallback === undefined) {
    findings.mistake(file, key, `${name} is not set. Set it in .env.`);
  }
  if (value !== undefined && !PLAIN_NAMES.has(name) && !isPath(value)) variables.hide(name);
  return value ?? fallback ?? "";
}

/** Masking ${HOME} would garble every path that a model reads. */
function isPath(value: string): boolean {
  return value.split(delimiter).some((part) => isAbsolute(part) && part.length > 2 && existsSync(part));
}
