import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_DIR } from "../support/package.js";

const templates = new Map<string, string>();

/** A file of prompts/, with its `{{names}}` filled in. */
export function prompt(name: string, values: Record<string, string> = {}): string {
  const template =
    templates.get(name) ?? readFileSync(join(PACKAGE_DIR, "prompts", `${name}.md`), "utf8").trim();
  templates.set(name, template);
  return template.replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? "");
}
