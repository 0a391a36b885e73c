import type { Dirent } from "node:fs";
import ignore, { type Ignore } from "ignore";
import { WorkspaceError } from "../workspace.js";
import { linesOf, readContent, TEXT_BYTES_MAX } from "./content.js";
import { DEPTH_MAX, type Dir } from "./dir.js";

export interface WalkEntry {
  /** Stays open only until the next entry is asked for. */
  dir: Dir;
  entry: Dirent;
  path: string;
}

export interface WalkVisitor {
  /** Whether to visit a file or a folder, given what .gitignore says of it. */
  wants(path: string, ignored: boolean): boolean;
  /** Called for a folder that cannot be listed. The walk goes on unless it throws. */
  failed(path: string, error: unknown): void;
}

export function noRules(): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

/** Every file and symlink below `dir`, in order. It follows no symlink, and enters no .git. */
export async function* walk(dir: Dir, outer: Ignore, visitor: WalkVisitor): AsyncGenerator<WalkEntry> {
  const entries = await dir.list();
  const rules = entries.some(({ name }) => name === ".gitignore") ? await withRulesOf(dir, outer) : outer;
  for (const entry of entries) {
    const path = dir.pathOf(entry.name);
    if (isDotGit(entry.name) || !visitor.wants(path, rules.ignores(entry.isDirectory() ? `${path}/` : path)))
      continue;
    if (entry.isFile() || entry.isSymbolicLink()) yield { dir, entry, path };
    if (!entry.isDirectory()) continue;
    let inner: Dir | undefined;
    try {
      if (path.split("/").length > DEPTH_MAX) {
        throw new WorkspaceError({
          zh: `${path} 的目录层级超过了 ${DEPTH_MAX} 层。请删除它，或把它写进 .gitignore。`,
          en: `${path} is over ${DEPTH_MAX} folders deep. Remove it, or name it in .gitignore.`,
        });
      }
      inner = await dir.enter(entry.name);
      yield* walk(inner, rules, visitor);
    } catch (error) {
      visitor.failed(path, error);
    } finally {
      await inner?.close();
    }
  }
}

/** Includes the spellings that macOS file systems treat as .git. */
export function isDotGit(name: string): boolean {
  return name.replace(/\p{Default_Ignorable_Code_Point}/gu, "").toLowerCase() === ".git";
}

/** As for git, a .gitignore that is not a readable, regular file has no rules. */
export async function withRulesOf(dir: Dir, outer: Ignore): Promise<Ignore> {
  const content = await readContent(dir, ".gitignore", TEXT_BYTES_MAX).catch(() => undefined);
  if (!content) return outer;
  const rules = linesOf(new TextDecoder().decode(content.bytes)).filter(
    (line) => line.trim() !== "" && !line.startsWith("#"),
  );
  return noRules()
    .add(outer)
    .add(dir.path === "" ? rules : rules.map((rule) => rebaseRule(dir.path, rule)));
}

/** Rewrites a rule of the .gitignore in `folder` relative to the root, so that it can override outer rules in one list. */
function rebaseRule(folder: string, rule: string): string {
  const sign = rule.startsWith("!") ? "!" : "";
  const pattern = rule.slice(sign.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes("/");
  return `${sign}/${folder.replace(/[\\*?[\]]/g, "\\$&")}/${anchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}
