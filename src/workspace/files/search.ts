import { lstat } from "node:fs/promises";
import picomatch from "picomatch";
import { cutLine } from "../../protocol/cut.js";
import { clip, messageOf } from "../../support/text.js";
import { ToolUseError } from "../workspace.js";
import { linesToSearch } from "./content.js";
import type { Dir } from "./dir.js";
import { isMissing } from "./errors.js";
import { INBOX } from "./inbox.js";
import { locate, type Location } from "./locate.js";
import { isDotGit, noRules, walk, withRulesOf } from "./walk.js";

const RESULTS_MAX = 5000;
const RESULTS_LENGTH_MAX = 1_000_000;
const MATCH_LENGTH_MAX = 300;
const NO_MATCH = "No match. What .gitignore names is skipped, unless it is given as the path.";

export interface SearchJob {
  folder: string;
  pattern: string;
  path: string;
  /** For grep: only the files that match this. */
  glob?: string;
}

interface Candidate {
  dir: Dir;
  name: string;
  /** Relative to where the search starts. Empty if the search's path is this file. */
  relativePath: string;
}

export async function glob({ folder, pattern, path }: SearchJob): Promise<string> {
  const { base, rest } = splitPattern(pattern);
  const matches = matcherOf(rest || "**");
  async function* paths(location: Location): AsyncGenerator<string> {
    for await (const { dir, name, relativePath } of candidates(location)) {
      if (relativePath === "" ? rest === "" : matches(relativePath)) yield dir.pathOf(name);
    }
  }
  await locate(folder, path, ({ dir, name }) => lstat(dir.addressOf(name)));
  const start = base.startsWith("/") || path === "." ? base : `${path}/${base}`;
  try {
    return await locate(folder, start, (location) => collectResults(paths(location)));
  } catch (error) {
    if (isMissing(error)) return NO_MATCH;
    throw error;
  }
}

export function grep({ folder, pattern, path, glob: only = "**" }: SearchJob): Promise<string> {
  const expression = expressionOf(pattern);
  const negated = /^!(?!\()/.test(only);
  const matches = matcherOf(negated ? only.slice(1) : only);
  let skipped = 0;
  async function* lines(location: Location): AsyncGenerator<string> {
    for await (const { dir, name, relativePath } of candidates(location, { links: false })) {
      const file = dir.pathOf(name);
      if ([relativePath || name, file, name].some(matches) === negated) continue;
      const searched = await linesToSearch(dir, name, expression).catch((error: unknown) => {
        if (relativePath === "") throw error;
        skipped++;
      });
      for (const [at, line] of (searched ?? []).entries()) {
        const index = line.search(expression);
        if (index !== -1) yield `${file}:${at + 1}:${excerpt(line, index, { path: file, offset: at + 1 })}`;
      }
    }
  }
  return locate(folder, path, async (location) => {
    const found = await collectResults(lines(location));
    return skipped === 0
      ? found
      : `${found}\n[Not searched, as binary, huge or unreadable: ${skipped} of the files.]`;
  });
}

async function* candidates({ dir, name, above }: Location, { links = true } = {}): AsyncGenerator<Candidate> {
  if (dir.pathOf(name).split("/").some(isDotGit))
    throw new ToolUseError(".git is not searched. Use git itself.");
  if (!(await lstat(dir.addressOf(name))).isDirectory()) return yield { dir, name, relativePath: "" };
  const start = name === "." ? dir : await dir.enter(name);
  try {
    let rules = noRules();
    for (const outer of start === dir ? above : [...above, dir]) rules = await withRulesOf(outer, rules);
    // An ignored folder is searched if the path names it.
    if (start.path !== "" && rules.ignores(`${start.path}/`)) rules = noRules();
    for await (const found of walk(start, rules, { wants: isSearched, failed() {} })) {
      const relativePath = found.path.slice(start.pathOf("").length);
      if (links || found.entry.isFile()) yield { dir: found.dir, name: found.entry.name, relativePath };
    }
  } finally {
    if (start !== dir) await start.close();
  }
}

/** The inbox's .gitignore is there to keep attachments out of commits, not out of searches. */
function isSearched(path: string, ignored: boolean): boolean {
  return !ignored || (path.split("/")[0] === INBOX && path !== `${INBOX}/.gitignore`);
}

async function collectResults(results: AsyncIterable<string>): Promise<string> {
  const shown: string[] = [];
  let length = 0;
  for await (const result of results) {
    length += result.length + 1;
    if (shown.length === RESULTS_MAX || length > RESULTS_LENGTH_MAX) {
      return [
        ...shown,
        `[The search stopped after ${shown.length} results. For the rest, narrow the pattern or the path.]`,
      ].join("\n");
    }
    shown.push(result);
  }
  return shown.join("\n") || NO_MATCH;
}

function excerpt(line: string, index: number, place: { path: string; offset: number }): string {
  if (line.length <= MATCH_LENGTH_MAX) return line;
  const start = Math.max(0, index - MATCH_LENGTH_MAX / 3);
  const shown = clip(
    start === 0 ? line : `…${line.slice(start).replace(/^[\uDC00-\uDFFF]/, "")}`,
    MATCH_LENGTH_MAX,
  );
  const missing = line.length - shown.replace(/^…|…$/g, "").length;
  return `${shown} ${cutLine(`${missing} characters`, "read", { ...place, limit: 1 })}`;
}

/** The plain start of a pattern is a path like any other: it may be absolute, or hold a symlink. */
function splitPattern(pattern: string): { base: string; rest: string } {
  const { base, glob: rest, negated } = picomatch.scan(pattern.replace(/\/$/, "/**"), { unescape: true });
  return negated ? { base: "", rest: pattern } : { base, rest };
}

function matcherOf(pattern: string): (path: string) => boolean {
  const matches = picomatch(pattern, { dot: true });
  return (path) => matches(path);
}

function expressionOf(pattern: string): RegExp {
  // Models write (?i) to ignore case, as most dialects allow but JavaScript does not.
  const source = pattern.replace(/^\(\?i\)/, "");
  try {
    return new RegExp(source, source === pattern ? "" : "i");
  } catch (error) {
    throw new ToolUseError(`${messageOf(error)}. Use JavaScript's syntax, with \\ before punctuation.`);
  }
}
