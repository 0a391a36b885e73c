import type { Crew } from "../../config/crew.js";
import { type Clock, systemClock } from "../../support/clock.js";
import type { Log } from "../../support/log.js";
import { maskOf } from "../../support/secrets.js";
import {
  checkedPath,
  commitTree,
  diffTrees,
  listTree,
  commitMessage,
  pathsOf,
  recentMessages,
  readBlob,
  treeOf,
  treeWith,
  treeWithText,
} from "../git/commits.js";
import type { Git } from "../git/git.js";
import { planPush, push } from "../git/push.js";
import { diffOf } from "../git/snapshot.js";
import { type ProjectContext, requireProject } from "../project.js";
import type { Commit } from "../results.js";
import type { Shell } from "../workspace.js";
import { adoptedTree } from "./adopt.js";
import { importChatClone } from "./folders/chat-clone.js";
import { dropFolder, openFolder, saveFolder } from "./folders/index.js";
import { namesWithFolders } from "./folders/record.js";
import type { Changes, Repository } from "./interface.js";
import { mergedTree } from "./merge.js";
import {
  branchesOf,
  fetchBase,
  fetchBranch,
  openRepository,
  repositoryGit,
  setBranch,
  withPushSource,
  withRepositoryLock,
} from "./repository.js";
import { fetchIncoming, isMergedInto, lastPushOf } from "./upstream.js";
import { dropTrees, treePathOf } from "./worktree-folders.js";
import { collect, openTree, runTest } from "./worktrees.js";

export function openChanges(
  crew: Crew,
  { shell, log, clock = systemClock }: { shell: Shell; log: Log; clock?: Clock },
): Changes {
  const deps = { crew, clock, log, mask: maskOf(crew.secrets) };
  return {
    repositoryOf: (chat, signal) => repositoryOf(() => requireProject(deps, chat, signal), shell),
    treePath: (chat, id) => treePathOf(crew, chat, id),
    dropTrees: (chat, prefix, options) => dropTrees(deps, chat, (id) => id.startsWith(prefix), options),
  };
}

function repositoryOf(newContext: () => Promise<ProjectContext>, shell: Shell): Repository {
  async function withRepository<T>(
    commits: Commit[],
    work: (git: Git, context: ProjectContext) => Promise<T>,
  ): Promise<T> {
    const context = await newContext();
    return work(await openRepository(context, commits), context);
  }

  function withLockedRepository<T>(
    commits: Commit[],
    work: (git: Git, context: ProjectContext) => Promise<T>,
  ): Promise<T> {
    return withRepository(commits, (git, context) => withRepositoryLock(context, () => work(git, context)));
  }

  return {
    fetchBase: async () => fetchBase(await newContext()),
    fetchBranch: async (branch) => fetchBranch(await newContext(), branch),
    adopt: (folder, onto, message, from) =>
      withLockedRepository([onto, from ?? onto], async (git, context) => {
        const path = checkedPath(folder);
        const tree = await (from === undefined
          ? adoptedTree(context, git, path, onto)
          : treeWith(git, onto, await listTree(git, from, `${path}/`)));
        if (tree === undefined || tree === (await treeOf(git, onto))) return onto;
        return commitTree(git, tree, [onto], commitMessage(context, message));
      }),
    filesIn: (commit, folder) =>
      withRepository([commit], async (git) =>
        pathsOf(await listTree(git, commit, `${checkedPath(folder)}/`)),
      ),
    firstExisting: (commit, paths) =>
      withRepository([commit], async (git) => {
        const found = pathsOf(await listTree(git, commit, ...paths.map(checkedPath)));
        return paths.find((path) => found.includes(path));
      }),
    messages: (commit) => withRepository([commit], (git) => recentMessages(git, commit)),
    readFile: (commit, path) => withRepository([commit], (git) => readBlob(git, commit, checkedPath(path))),
    writeFile: (commit, path, text, message) =>
      withLockedRepository([commit], async (git, context) => {
        const tree = await treeWithText(git, commit, checkedPath(path), text);
        return commitTree(git, tree, [commit], commitMessage(context, message));
      }),
    changed: (from, to) => withRepository([from, to], async (git) => pathsOf(await diffTrees(git, from, to))),
    diff: (from, to) =>
      withRepository([from, to], (git, { crew }) => diffOf({ git, base: from }, to, crew.language)),
    merge: (ours, theirs, message) =>
      withLockedRepository([ours, theirs], async (git, context) => {
        const { tree, conflicts } = await mergedTree(git, ours, theirs);
        return {
          commit: await commitTree(git, tree, [ours, theirs], commitMessage(context, message)),
          conflicts,
        };
      }),
    setBranch: (name, commit) =>
      withRepository([commit], (git, context) => setBranch(context, git, name, commit)),
    branches: async () => branchesOf(await newContext()),
    planPush: (change, branch = `crew/${change.name}`, litter = []) =>
      withRepository([change.base, change.head], (git, context) =>
        withPushSource(context, git, change, (source) =>
          planPush(context, source, branch, { head: change.head, litter }),
        ),
      ),
    push: (change, options) =>
      withRepository([change.base], (git, context) =>
        withPushSource(context, git, change, (source) => push(context, source, options)),
      ),
    lastPush: async (change) => lastPushOf(repositoryGit(await newContext()), change),
    isMergedInto: (change, other) => withRepository([other], (git) => isMergedInto(git, change, other)),
    fetchIncoming: (change) =>
      withRepository([change.head], (git, context) => fetchIncoming(context, git, change)),
    openFolder: (change) =>
      withRepository([], (git, context) => openFolder({ ...context, git, name: change.name }, change, shell)),
    saveFolder: (change) =>
      withRepository([], (git, context) => saveFolder({ ...context, git, name: change.name }, change)),
    dropFolder: (change, isInUse) =>
      withRepository([], (git, context) =>
        dropFolder({ ...context, git, name: change.name }, change, isInUse),
      ),
    folders: async () => namesWithFolders(repositoryGit(await newContext())),
    importChatClone: async () => importChatClone(await newContext()),
    openTree: (id, options) =>
      withRepository([options.commit, options.base ?? options.commit], (git, context) =>
        openTree(context, git, shell, id, options),
      ),
    collect: (id, options) =>
      withRepository([options.commit], (git, context) => collect(context, git, id, options)),
    test: async (id, options) => runTest(await newContext(), shell, id, options),
  };
}
