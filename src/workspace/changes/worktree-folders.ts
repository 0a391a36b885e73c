import { randomUUID } from "node:crypto";
import { lstat, readdir, rename, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Crew } from "../../config/crew.js";
import type { ChatId } from "../../core/state.js";
import { unescapeId, escapeId } from "../../store/names.js";
import { ifPresent, ignoreCodes } from "../../support/fs.js";
import { remove } from "../files/system-tools.js";
import { inWorkspace } from "../paths.js";
import type { ProjectDependencies } from "../project.js";
import { keepAsSpare } from "../setup/spares.js";
import { WorkspaceError } from "../workspace.js";

// A chat's worktrees are in <workspace>/<chat>.trees, where a command sees only the one that it runs in:
// <id> is the worktree, <id>.json marks it as complete, <id>.stamps lets it become a spare, and
// <id>.<uuid> is one being made or removed.

function parentNameOf(chat: ChatId): string {
  return `${escapeId(chat)}.trees`;
}

export async function treePathOf(crew: Crew, chat: ChatId, id: string): Promise<string> {
  const name = escapeId(id);
  if (unescapeId(name) !== id)
    throw new WorkspaceError({ zh: "工作树的 ID 为空或太长。", en: "A worktree's id is empty or too long." });
  return join(await inWorkspace(crew, parentNameOf(chat)), name);
}

export function recordPathOf(tree: string): string {
  return `${tree}.json`;
}

export function stampsPathOf(tree: string): string {
  return `${tree}.stamps`;
}

export function tempPathOf(tree: string): string {
  return `${tree}.${randomUUID()}`;
}

/**
 * What cannot be removed stays under a temporary name, and the next call tries again. Removing hundreds of
 * packages takes seconds, so `inBackground` waits only until the worktrees have lost their names. It is for
 * tasks that have ended, and keeps some of their worktrees as spares.
 */
export async function dropTrees(
  deps: ProjectDependencies,
  chat: ChatId,
  shouldDrop: (id: string) => boolean,
  { inBackground = false } = {},
): Promise<void> {
  const parent = join(deps.crew.workspace, parentNameOf(chat));
  const names = await ignoreCodes(["ENOENT", "ENOTDIR"], readdir(parent));
  if (!names || !(await ifPresent(lstat(parent)))?.isDirectory()) return;
  const dropped = names.flatMap((name) => {
    const tree = name.replace(/\..*/s, "");
    const id = unescapeId(tree);
    const isBeingRemoved = inBackground && name !== tree;
    return id !== undefined && shouldDrop(id) && !isBeingRemoved
      ? { path: join(parent, name), tree: join(parent, tree) }
      : [];
  });
  for (const { path, tree } of dropped) {
    // The record goes first, so that a half-removed worktree is never collected as a worker's deletions.
    await rm(recordPathOf(tree), { force: true });
    // Renamed first, because the `rm` of a killed bot keeps running, and would remove the next worktree of this id.
    const temp = tempPathOf(tree);
    if (inBackground) await keepAsSpare(tree, stampsPathOf(tree), temp);
    await rm(stampsPathOf(tree), { force: true });
    await ifPresent(rename(path, temp));
    const removed = remove(deps, temp);
    if (inBackground) removed.catch((err: unknown) => deps.log.warn({ err }, `${temp} cannot be removed.`));
    else await removed;
  }
  await ignoreCodes(["ENOENT", "ENOTEMPTY", "EEXIST"], rmdir(parent));
}
