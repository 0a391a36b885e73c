import { mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Remote } from "../../config/settings/repo-url.js";
import { shortHash, escapeId } from "../../store/names.js";
import { FILE_MODE, FOLDER_MODE, ifPresent } from "../../support/fs.js";
import { withLock } from "../files/lock.js";
import { checkCommits } from "../git/commits.js";
import { Git, objectFormatOf } from "../git/git.js";
import { checkBranch, type PushSource } from "../git/push.js";
import { listRemote } from "../git/remote.js";
import { withScratch } from "../git/scratch.js";
import { lockFileOf, privateDirOf } from "../paths.js";
import type { ProjectContext } from "../project.js";
import { readRecord, writeRecord } from "../records.js";
import type { Commit } from "../results.js";
import { WorkspaceError } from "../workspace.js";

export const BASE_REF = "refs/base";
const BASE_AGE_MS_MAX = 10 * 60_000;
const FETCHED_REF = "refs/fetched";
const BRANCHES = "refs/heads/crew/";
/** These override a .gitattributes, whose merge driver could otherwise resolve a conflict silently. */
const ATTRIBUTES = "* !merge !conflict-marker-size\n";

const baseSchema = z.object({ branch: z.string().optional() });

/**
 * The private repository of a chat's changes. Nothing in it is ever pruned, so a commit needs no ref to stay.
 */
export function repositoryGit(context: ProjectContext): Git {
  return new Git(
    join(privateDirOf(context.crew, context.chat), `changes-${shortHash(context.remote.url)}`),
    context,
  );
}

async function exists(git: Git): Promise<boolean> {
  return (await ifPresent(stat(git.dir))) !== undefined;
}

/** Checks the ids in `commits`, and that the repository exists. */
export async function openRepository(context: ProjectContext, commits: Commit[]): Promise<Git> {
  checkCommits(commits);
  const git = repositoryGit(context);
  if (await exists(git)) return git;
  throw new WorkspaceError({
    zh: `这个会话没有来自 ${context.remote.url} 的变更。如果改过 crew.yaml 里的 repo，请改回去，或者新建一个变更。`,
    en: `This chat has no changes from ${context.remote.url}. If repo was changed in crew.yaml, set it back, or else start a new change.`,
  });
}

/** For work that needs a scratch folder in that repository, or writes a branch. Never held over the network. */
export function withRepositoryLock<T>(
  { crew, chat, signal }: ProjectContext,
  work: () => Promise<T>,
): Promise<T> {
  return withLock(lockFileOf(crew, chat, "changes"), signal, work);
}

export function fetchBase(context: ProjectContext): Promise<Commit> {
  const { crew, chat, remote } = context;
  return withFetchLock(context, async () => {
    const { head, headBranch } = await listRemote(new Git(privateDirOf(crew, chat), context), remote);
    if (head === undefined) {
      throw new WorkspaceError({
        zh: `${remote.url} 的默认分支还没有提交，请先提交一次。`,
        en: `${remote.url} has no commit on its default branch. Make one there first.`,
      });
    }
    const git = await ensureRepository(context, head);
    const base = await fetchRef(
      git,
      remote,
      headBranch === undefined ? "HEAD" : `refs/heads/${headBranch}`,
      BASE_REF,
    );
    await writeRecord(baseRecordOf(git, base), { branch: headBranch });
    await markChecked(git);
    return base;
  });
}

/** The repository, with a default branch that is a few minutes old at most, unless the remote is down. */
export async function withRecentBase(context: ProjectContext): Promise<Git> {
  const git = repositoryGit(context);
  const checked = await ifPresent(stat(checkedMarkOf(git)));
  if (checked && Date.now() - checked.mtimeMs < BASE_AGE_MS_MAX) return git;
  // Marked first, so that a remote that is down holds up one turn, and not each.
  if (checked) await markChecked(git);
  await fetchBase(context).catch((error: unknown) => {
    if (!checked || !(error instanceof WorkspaceError)) throw error;
  });
  return git;
}

function checkedMarkOf(git: Git): string {
  return join(git.dir, "base-checked");
}

function markChecked(git: Git): Promise<void> {
  return writeFile(checkedMarkOf(git), "\n", { mode: FILE_MODE });
}

export function recordBaseBranch(
  context: ProjectContext,
  base: Commit,
  branch: string | undefined,
): Promise<void> {
  return withFetchLock(context, () => writeRecord(baseRecordOf(repositoryGit(context), base), { branch }));
}

/** Fetches any branch of `repo`, and gives its newest commit. */
export async function fetchBranch(context: ProjectContext, branch: string): Promise<Commit> {
  await fetchBase(context);
  const git = repositoryGit(context);
  await checkBranch(git, branch);
  return withFetchLock(context, () => fetchRef(git, context.remote, `refs/heads/${branch}`, FETCHED_REF));
}

/** Copies commits from another private repository. */
export function importCommits(context: ProjectContext, from: Git, commits: Commit[]): Promise<void> {
  return withFetchLock(context, async () => {
    for (const commit of commits)
      await fetchRef(await ensureRepository(context, commit), from.dir, commit, FETCHED_REF);
  });
}

function withFetchLock<T>({ crew, chat, signal }: ProjectContext, work: () => Promise<T>): Promise<T> {
  return withLock(lockFileOf(crew, chat, "fetch"), signal, work);
}

/** `sample` is one of the project's commits, whose id tells the hash in use. The caller holds the fetch lock. */
async function ensureRepository(context: ProjectContext, sample: Commit): Promise<Git> {
  const git = repositoryGit(context);
  if (await exists(git)) return git;
  await withScratch(privateDirOf(context.crew, context.chat), async (temp) => {
    const init = ["init", "--quiet", "--bare", "--template=", objectFormatOf(sample)];
    await new Git(temp, context).run(
      { zh: `无法拉取 ${context.remote.url}。`, en: `${context.remote.url} cannot be fetched.` },
      init,
    );
    await mkdir(join(temp, "info"));
    await writeFile(join(temp, "info", "attributes"), ATTRIBUTES);
    await rename(temp, git.dir);
  });
  return git;
}

/** Fetches `source` into `ref`, from the remote or a private folder. The caller holds the fetch lock. */
async function fetchRef(git: Git, from: Remote | string, source: string, ref: string): Promise<Commit> {
  const [url, options] = typeof from === "string" ? [from, {}] : [from.url, { remote: from }];
  const failure = { zh: `无法拉取 ${url}。`, en: `${url} cannot be fetched.` };
  await removeStaleLocks(git, ref, "shallow");
  const disabled = [
    "tags",
    "recurse-submodules",
    "write-fetch-head",
    "write-commit-graph",
    "auto-gc",
    "prune",
  ];
  const flags = ["--quiet", "--update-shallow", ...disabled.map((each) => `--no-${each}`)];
  await git.run(failure, ["fetch", ...flags, "--", url, `+${source}:${ref}`], options);
  return git.run(failure, ["rev-parse", "--verify", `${ref}^{commit}`]);
}

/** The newest commit of the default branch that `commit` builds on. Undefined if that branch has been rewritten. */
export async function defaultBranchAt(git: Git, commit: Commit): Promise<Commit | undefined> {
  const { ok, stdout } = await git.attempt(["merge-base", BASE_REF, commit]);
  return ok ? stdout.trim() : undefined;
}

function baseRecordOf(git: Git, base: Commit): string {
  return join(git.dir, `base-${base}.json`);
}

/** Git's own locks outlive a git that is killed. The caller holds the crew's lock for these files. */
async function removeStaleLocks(git: Git, ...files: string[]): Promise<void> {
  for (const file of files) await rm(join(git.dir, `${file}.lock`), { force: true });
}

export async function setBranch(
  context: ProjectContext,
  git: Git,
  name: string,
  commit: Commit,
): Promise<void> {
  await checkBranch(git, `crew/${name}`);
  await withRepositoryLock(context, async () => {
    await removeStaleLocks(git, BRANCHES + name);
    await git.run({ zh: `无法更新分支 crew/${name}。`, en: `The branch crew/${name} cannot be set.` }, [
      "update-ref",
      BRANCHES + name,
      commit,
    ]);
  });
}

export async function branchesOf(context: ProjectContext): Promise<string[]> {
  const git = repositoryGit(context);
  if (!(await exists(git))) return [];
  const names = await git.run({ zh: "无法读取分支。", en: "The branches cannot be read." }, [
    "for-each-ref",
    "--format=%(refname:lstrip=3)",
    BRANCHES,
  ]);
  return names.split("\n").filter(Boolean);
}

/** Each change has its own record, so that none overwrites the files on another's branch. */
export function pushesDirOf(git: Git, name: string): string {
  return join(git.dir, "pushes", escapeId(name));
}

/** Runs `work` with the record of a change's pushes, which only one caller has at a time. */
export function withPushSource<T>(
  context: ProjectContext,
  git: Git,
  { name, base }: { name: string; base: Commit },
  work: (source: PushSource) => Promise<T>,
): Promise<T> {
  return withLock(lockFileOf(context.crew, context.chat, "push"), context.signal, async () => {
    const dir = pushesDirOf(git, name);
    await mkdir(dir, { recursive: true, mode: FOLDER_MODE });
    const baseBranch = (await readRecord(baseRecordOf(git, base), baseSchema))?.branch;
    return work({ git, base, baseBranch, dir, name });
  });
}
