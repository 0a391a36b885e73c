// The folder in which requests from the chat work on a change. Unlike a worktree it lasts, and is saved many times.
import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ifPresent } from "../../../support/fs.js";
import { remove } from "../../files/system-tools.js";
import { checkOut } from "../../git/checkout.js";
import { commitTree, diffTrees, pathsOf, type TreeEntry, treeWith } from "../../git/commits.js";
import type { Git } from "../../git/git.js";
import { snapshot } from "../../git/snapshot.js";
import type { Commit, Folder } from "../../results.js";
import { foldersOfServices } from "../../services/plans.js";
import { type Shell, WorkspaceError } from "../../workspace.js";
import type { SetAside, StoredChange } from "../interface.js";
import { mergedTree } from "../merge.js";
import { withRepositoryLock } from "../repository.js";
import {
  findFolder,
  type FolderContext,
  type FolderRecord,
  hasFiles,
  namesWithFolders,
  pathOf,
  removeFolderRecord,
  seenAfterWriting,
  withFolderLock,
  writeFolderRecord,
} from "./record.js";
import { setUp } from "./setup.js";
import { updateFiles } from "./update.js";

const FOLDERS_MAX = 20;

type Found = { path: string; record: FolderRecord };
type Saved = { seen: string; litter: string[]; edited: Commit; next: Commit; setAside?: SetAside };

export async function openFolder(
  context: FolderContext,
  stored: StoredChange,
  shell: Shell,
): Promise<Folder> {
  const path = await withFolderLock(context, async () => {
    const change = await stored.read();
    if (!change)
      throw new WorkspaceError({
        zh: `变更 ${context.name} 正被一条命令使用，请等它结束。`,
        en: `The change ${context.name} is in use by a command. Wait for its end.`,
      });
    const found = await findFolder(context);
    if (!found) return create(context, change);
    if (found.record.commit !== change.head) await save(context, stored, change, found);
    return found.path;
  });
  return { path, setupFailure: await setUp(context, shell) };
}

export function saveFolder(context: FolderContext, stored: StoredChange): Promise<{ litter: string[] }> {
  return withFolderLock(context, async () => {
    const [change, found] = [await stored.read(), await findFolder(context)];
    return { litter: change && found ? await save(context, stored, change, found) : [] };
  });
}

export async function dropFolder(
  context: FolderContext,
  stored: StoredChange,
  isInUse: () => Promise<boolean>,
): Promise<void> {
  const path = await pathOf(context);
  await withFolderLock(context, async () => {
    const [change, found] = [await stored.read(), await findFolder(context)];
    if (!change || found?.record.isChatFolder || (await isInUse())) return;
    if ((await foldersOfServices(context.crew, context.chat)).includes(path)) return;
    if (found) await save(context, stored, change, found);
    // Renamed first, so that a half-removed folder is never saved as deletions.
    await ifPresent(rename(path, tempPathOf(path)));
    await removeFolderRecord(context);
    await removeTemps(context, path);
  });
}

async function create(
  context: FolderContext,
  { base, head }: { base: Commit; head: Commit },
): Promise<string> {
  const { git, name } = context;
  const path = await pathOf(context);
  if (await hasFiles(path))
    throw new WorkspaceError({
      zh: `${path} 里有来历不明的文件，请把它移走。`,
      en: `${path} has files that the crew has no record of. Move it away.`,
    });
  if ((await namesWithFolders(git)).filter((other) => other !== name).length >= FOLDERS_MAX) {
    throw new WorkspaceError({
      zh: `这个会话已有 ${FOLDERS_MAX} 个文件夹正在使用或无法保存。请等一个请求结束，或查看机器人的日志。`,
      en: `This chat has ${FOLDERS_MAX} folders that are in use or cannot be saved. Wait for a request to end, or see the bot's log.`,
    });
  }
  const temp = tempPathOf(path);
  try {
    await checkOut(context, git, temp, head, base);
    await remove(context, path);
    // The record is written first, so that a folder with files always has one.
    const written = [{ from: 0, to: Date.now() }];
    await writeFolderRecord(context, { name, checkedOut: head, commit: head, seen: head, written });
    await rename(temp, path);
    return path;
  } finally {
    await removeTemps(context, path);
  }
}

/** Commits the folder's edits to the change, and gives the folder what the change has got elsewhere. Gives its litter. */
async function save(
  context: FolderContext,
  stored: StoredChange,
  { base, head }: { base: Commit; head: Commit },
  { path, record }: Found,
): Promise<string[]> {
  const { git, name } = context;
  const { seen, litter, edited, next, setAside } = await withRepositoryLock<Saved>(context, async () => {
    const { tree, litter } = await snapshot({ ...context, folder: path }, { git, base: record.checkedOut });
    const edits = await diffTrees(git, record.seen, tree);
    if (edits.length === 0) return { seen: record.seen, litter, edited: record.commit, next: head };
    const message = `${name}: edits from the chat`;
    const own = await commitTree(git, await treeWith(git, record.commit, edits), [record.commit], message);
    if (head === record.commit) return { seen: tree, litter, edited: own, next: own };
    // A service or a person has written here while a command had the change.
    const merged = await mergedTree(git, head, own, record.commit);
    const result =
      merged.conflicts.length === 0
        ? { next: await commitTree(git, merged.tree, [head], message) }
        : await setAsideOverlap(git, edits, { from: record.commit, head }, message);
    return { seen: tree, litter, edited: own, ...result };
  });
  if (next === record.commit && next === head) return litter;
  // Before the folder's record, or after a crash the old head would count as newer than these edits.
  if (next !== head) await stored.moveHead(next, setAside);

  const saved = { ...record, commit: next, seen };
  if (next !== edited) {
    const changes = await diffTrees(git, edited, next);
    const temp = tempPathOf(await pathOf(context));
    try {
      await mkdir(temp, { recursive: true });
      const checkout = join(temp, "checkout");
      await checkOut(context, git, checkout, next, base);
      await updateFiles(path, changes, { checkout, staging: join(temp, "staging") });
    } finally {
      await removeTemps(context, await pathOf(context));
    }
    const updated = new Set(pathsOf(changes));
    saved.checkedOut = next;
    saved.seen = await seenAfterWriting(context, path, saved, (file) => updated.has(file));
  }
  await writeFolderRecord(context, saved);
  return litter;
}

/** Commits `edits` on `head`, apart from those to paths that have changed since `from`. The parent commit has them all. */
async function setAsideOverlap(
  git: Git,
  edits: TreeEntry[],
  { from, head }: { from: Commit; head: Commit },
  message: string,
): Promise<{ next: Commit; setAside: SetAside }> {
  const changed = pathsOf(await diffTrees(git, from, head));
  // A file also overlaps a folder of its name.
  const overlaps = ({ path }: TreeEntry): boolean =>
    changed.some((other) => other === path || other.startsWith(`${path}/`) || path.startsWith(`${other}/`));
  const commit = await commitTree(git, await treeWith(git, head, edits), [head], message);
  const others = edits.filter((edit) => !overlaps(edit));
  const next = await commitTree(git, await treeWith(git, head, others), [commit], message);
  return { next, setAside: { paths: pathsOf(edits.filter(overlaps)), commit } };
}

function tempPathOf(path: string): string {
  return `${path}.${randomUUID()}`;
}

/** Those of a killed bot too. The caller holds the folder's lock. */
async function removeTemps(context: FolderContext, path: string): Promise<void> {
  for (const name of (await ifPresent(readdir(dirname(path)))) ?? [])
    if (name.startsWith(`${basename(path)}.`)) await remove(context, join(dirname(path), name));
}
