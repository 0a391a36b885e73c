import { isDotGit } from "../files/walk.js";
import type { ProjectContext } from "../project.js";
import type { Commit } from "../results.js";
import { WorkspaceError } from "../workspace.js";
import { type Git, IDENTITY } from "./git.js";
import { withIndex } from "./scratch.js";

const UNREADABLE = { zh: "无法读取变更。", en: "The change cannot be read." };
const UNWRITABLE = { zh: "无法保存变更。", en: "The change cannot be saved." };
const RECENT_MESSAGES_MAX = 12;
const FILE_MODE = "100644";
const REGULAR_MODES = [FILE_MODE, "100755"];

/** A file in a git tree. In a diff, a mode of zeros means that it was deleted. */
export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

export function checkCommits(commits: Commit[]): void {
  const bad = commits.find((commit) => !/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(commit));
  if (bad !== undefined)
    throw new WorkspaceError({
      zh: `${JSON.stringify(bad)} 不是完整的提交 ID。`,
      en: `${JSON.stringify(bad)} is not a commit's full id.`,
    });
}

/** Refuses a path that leaves the project or enters .git, and drops a slash at its end. */
export function checkedPath(typed: string): string {
  const path = typed.replace(/\/$/, "");
  const isBad = (part: string): boolean =>
    ["", ".", ".."].includes(part) || part.includes("\0") || isDotGit(part);
  if (!path.split("/").some(isBad)) return path;
  throw new WorkspaceError({
    zh: `${JSON.stringify(typed)} 不是项目里的路径。请从项目根目录写起，不要带 .. 或 .git。`,
    en: `${JSON.stringify(typed)} is not a path in the project. Name it from the project's root, without .. or .git.`,
  });
}

export function commitMessage({ mask }: ProjectContext, typed: string): string {
  return mask(typed).replaceAll("\0", "").trim() || "Work from feishu-crew";
}

export function treeOf(git: Git, commit: Commit): Promise<string> {
  return git.run(UNREADABLE, ["rev-parse", "--verify", `${commit}^{tree}`]);
}

/** False too if the repository lacks one of them. */
export async function isAncestor(git: Git, older: Commit, newer: Commit): Promise<boolean> {
  return (await git.attempt(["merge-base", "--is-ancestor", older, newer])).ok;
}

/** The messages of the latest commits up to this one, without merges. */
export async function recentMessages(git: Git, commit: Commit): Promise<string[]> {
  const log = await git.run(UNREADABLE, [
    "log",
    "-z",
    "--no-merges",
    `-${RECENT_MESSAGES_MAX}`,
    "--format=%B",
    commit,
    "--",
  ]);
  return log.split("\0").flatMap((message) => message.trim() || []);
}

export function commitTree(
  git: Git,
  tree: string,
  parents: Commit[],
  message: string,
  { env, author = IDENTITY }: { env?: Record<string, string>; author?: typeof IDENTITY } = {},
): Promise<Commit> {
  const identity = Object.entries(author).flatMap(([key, value]) => ["-c", `user.${key}=${value}`]);
  const args = [...identity, "commit-tree", ...parents.flatMap((parent) => ["-p", parent]), tree];
  return git.run(UNWRITABLE, args, { env, input: `${message}\n` });
}

/** The files at or below `paths`, or all files if none is given. */
export async function listTree(git: Git, tree: string, ...paths: string[]): Promise<TreeEntry[]> {
  const listing = await git.run(UNREADABLE, [
    "--literal-pathspecs",
    "ls-tree",
    "-r",
    "-z",
    tree,
    "--",
    ...paths,
  ]);
  return [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)].map(entryOf);
}

/** What `to` has at each path where the two differ. */
export async function diffTrees(git: Git, from: string, to: string): Promise<TreeEntry[]> {
  const listing = await git.run(UNREADABLE, ["diff-tree", "-r", "-z", "--no-renames", from, to, "--"]);
  return [...listing.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)].map(entryOf);
}

function entryOf([, mode = "", id = "", path = ""]: string[]): TreeEntry {
  return { mode, id, path };
}

export function pathsOf(entries: TreeEntry[]): string[] {
  return entries.map(({ path }) => path);
}

/** `tree` with those entries. The caller holds the repository's lock. */
export function treeWith(git: Git, tree: string, entries: TreeEntry[]): Promise<string> {
  return withIndex(git, tree, async (env) => {
    const input = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
    await git.run(UNWRITABLE, ["update-index", "-z", "--index-info"], { env, input });
    return git.run(UNWRITABLE, ["write-tree"], { env });
  });
}

async function regularFile(git: Git, commit: Commit, path: string): Promise<TreeEntry | undefined> {
  const entries = await listTree(git, commit, path);
  return entries.find((entry) => entry.path === path && REGULAR_MODES.includes(entry.mode));
}

export async function readBlob(git: Git, commit: Commit, path: string): Promise<string | undefined> {
  const file = await regularFile(git, commit, path);
  if (!file) return undefined;
  const result = await git.attempt(["cat-file", "blob", file.id]);
  if (result.ok) return result.stdout;
  throw git.errorOf({ zh: `无法读取 ${path}。`, en: `${path} cannot be read.` }, result);
}

/** The caller holds the repository's lock. */
export async function treeWithText(git: Git, commit: Commit, path: string, text: string): Promise<string> {
  const mode = (await regularFile(git, commit, path))?.mode ?? FILE_MODE;
  const id = await git.run(UNWRITABLE, ["hash-object", "-w", "--stdin"], { input: text });
  return treeWith(git, commit, [{ mode, id, path }]);
}
