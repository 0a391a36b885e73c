import { rm } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { shortHash } from "../../store/names.js";
import { sentences } from "../../support/language.js";
import { oneLine } from "../../support/text.js";
import type { ProjectContext } from "../project.js";
import type { Commit, PushOptions, PushPlan, PushResult } from "../results.js";
import { WorkspaceError } from "../workspace.js";
import { commitMessage, commitTree, diffTrees, isAncestor, pathsOf, treeOf } from "./commits.js";
import { type Git, IDENTITY } from "./git.js";
import { earlierPr, runPr } from "./pr-command.js";
import { holds, type PushRecord, readPushes, writePushes } from "./pushes.js";
import { listRemote } from "./remote.js";

const BRANCH = /^(?!-|HEAD$|(?:refs|heads|tags|remotes|origin)\/)[\p{L}\p{N}_./+-]{1,100}$/u;

/** The change that is pushed. */
export interface PushSource {
  git: Git;
  name: string;
  base: Commit;
  /** Absent if the repository's HEAD was detached. */
  baseBranch?: string;
  /** The private folder that records its pushes. The caller holds a lock for it. */
  dir: string;
}

export async function checkBranch(git: Git, branch: string): Promise<void> {
  if (BRANCH.test(branch) && (await git.attempt(["check-ref-format", `refs/heads/${branch}`])).ok) return;
  throw new WorkspaceError({
    zh: "这不是合法的分支名。请只用字母、数字、- 和 /，例如 crew/login。",
    en: "That is not a branch name. Use letters, digits, - and /, as in crew/login.",
  });
}

/** Refuses what `push` would refuse. It changes nothing in the remote. */
export async function planPush(
  context: ProjectContext,
  source: PushSource,
  branch: string,
  { head, litter }: { head: Commit; litter: string[] },
): Promise<PushPlan> {
  const { git, base, baseBranch } = source;
  const { last } = await readBranch(context, source, branch, head);
  const tree = await treeOf(git, head);
  const changed = pathsOf(await diffTrees(git, base, tree));
  if (!last && changed.length === 0) {
    const leftOut =
      litter.length > 0
        ? {
            zh: `生成的文件不会推送，例如 ${oneLine(litter[0] ?? "", 100)}。`,
            en: `Generated files are left out, such as ${oneLine(litter[0] ?? "", 100)}.`,
          }
        : undefined;
    throw new WorkspaceError(
      sentences(
        { zh: "没有文件改动，无可推送。", en: "There is nothing to push: no file has changed." },
        leftOut,
      ),
    );
  }
  const unpushed = new Set(last ? pathsOf(await diffTrees(git, last.tree, tree)) : changed);
  return {
    branch,
    base,
    baseBranch,
    tip: last?.commit,
    tree,
    commit: head,
    isPushed: await holds(git, last, { tree, base }),
    files: changed.filter((path) => unpushed.has(path)),
    litter,
  };
}

/**
 * The source's pushes, and the one that the remote's branch is at. A colleague's commit counts as one once `head` has
 * it. Refuses any other branch that exists.
 */
async function readBranch(
  context: ProjectContext,
  source: PushSource,
  branch: string,
  head: Commit,
): Promise<{ pushes: PushRecord[]; last: PushRecord | undefined }> {
  const { git, name } = source;
  await checkBranch(git, branch);
  const tip = await remoteTip(context, source, branch);
  const pushes = await readPushes(source.dir);
  const own = pushes.filter((each) => each.branch === branch);
  const last = own.findLast(({ commit }) => commit === tip);
  if (last || tip === undefined) return { pushes, last };
  if (own.length === 0)
    throw new WorkspaceError({
      zh: `分支 ${branch} 上有不属于变更 ${name} 的提交，请换一个分支名。`,
      en: `The branch ${branch} has work that is not from the change ${name}. Name another.`,
    });
  if (!(await isAncestor(git, tip, head)))
    throw new WorkspaceError({
      zh: `别人往 ${branch} 提交了内容。请发送 /sync ${name} 把它合进来。`,
      en: `Somebody else has added to ${branch}. Send /sync ${name} to bring that in.`,
    });
  const theirs = { branch, commit: tip, tree: await treeOf(git, tip) };
  return { pushes: [...pushes, theirs], last: theirs };
}

/** A base that has moved is a parent too, or a pull request would show the base's new commits as this work. */
async function parentsOf(git: Git, last: PushRecord | undefined, base: Commit): Promise<Commit[]> {
  if (!last) return [base];
  return (await isAncestor(git, base, last.commit)) ? [last.commit] : [last.commit, base];
}

export async function push(
  context: ProjectContext,
  source: PushSource,
  options: PushOptions,
): Promise<PushResult> {
  const { git } = source;
  const { plan, request, isDraft = false } = options;
  const { branch, base, tree } = plan;
  const message = commitMessage(context, options.message);
  const { pushes, last: atTip } = await readBranch(context, source, branch, plan.commit);
  let last = atTip;
  if (!last || !(await holds(git, last, plan))) {
    // Older files would undo the later push.
    if (last?.commit !== plan.tip)
      throw new WorkspaceError({
        zh: `${branch} 在此期间有了变化，请重新推送。`,
        en: `${branch} has changed meanwhile. Push again.`,
      });
    const author = await authorOf(context, git);
    const commit = await commitTree(git, tree, await parentsOf(git, last, base), message, { author });
    last = { branch, tree, commit, isUnsent: true };
    pushes.push(last);
    // Recorded before the push, so that after a crash the branch is still known to be ours.
    await writePushes(source.dir, pushes);
    await send(context, source, last, plan.tip);
  }
  delete last.isUnsent;
  await writePushes(source.dir, pushes);

  const pushed = { branch, commit: last.commit };
  const line = context.project.pr;
  if (line === undefined) return pushed;
  if (last.prOutput !== undefined) return { ...pushed, pr: { ok: true, output: last.prOutput } };

  const dir = join(source.dir, `pr-${shortHash(`${last.branch} ${last.commit}`)}`);
  let pr = last.prRequest === undefined ? undefined : await earlierPr(context, dir);
  if (pr === undefined || (!pr.ok && last.prRequest !== request)) {
    await rm(dir, { recursive: true, force: true });
    last.prRequest = request;
    await writePushes(source.dir, pushes);
    pr = await runPr(context, dir, line, { branch, base: plan.baseBranch ?? base, message, isDraft });
  }
  if (pr.ok) {
    last.prOutput = pr.output;
    await writePushes(source.dir, pushes);
    await rm(dir, { recursive: true, force: true });
  }
  return { ...pushed, pr };
}

/** Where the remote has `branch` now, if at all. Refuses the default branch. */
async function remoteTip(
  { remote }: ProjectContext,
  { git, baseBranch }: PushSource,
  branch: string,
): Promise<string | undefined> {
  const { head, headBranch, tip } = await listRemote(git, remote, `refs/heads/${branch}`);
  if (head === undefined) {
    throw new WorkspaceError({
      zh: `${remote.url} 没有指明默认分支，请先在那里设置。`,
      en: `${remote.url} does not say which branch is its default. Set one there first.`,
    });
  }
  // Some disks ignore case.
  if ([headBranch, baseBranch].some((name) => name?.toLowerCase() === branch.toLowerCase())) {
    throw new WorkspaceError({
      zh: `${branch} 是默认分支，或在工作开始时是默认分支。请换一个分支名。`,
      en: `${branch} is the default branch, or was when the work began. Name another.`,
    });
  }
  return tip;
}

/** The operator's git identity if there is one, because some hosts take commits only from an address they know. */
async function authorOf({ remote }: ProjectContext, git: Git): Promise<typeof IDENTITY> {
  const setting = async (key: keyof typeof IDENTITY): Promise<string> =>
    (await git.attempt(["config", `user.${key}`], { remote })).stdout.trim() || IDENTITY[key];
  return { name: await setting("name"), email: await setting("email") };
}

async function send(
  { remote, log, chat }: ProjectContext,
  { git }: PushSource,
  { branch, commit }: PushResult,
  tip = "",
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  // A person's checkout may be set to update its files on a push.
  const local = isAbsolute(remote.url)
    ? ["--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack"]
    : [];
  // The commit is a child of `tip`, so the lease overwrites nothing. It refuses a branch that has appeared or moved since.
  const flags = [
    "--quiet",
    "--no-follow-tags",
    "--recurse-submodules=no",
    `--force-with-lease=${ref}:${tip}`,
    ...local,
  ];
  await git.run(
    { zh: `没能推送 ${branch}。`, en: `${branch} was not pushed.` },
    ["push", ...flags, "--", remote.url, `${commit}:${ref}`],
    {
      remote,
    },
  );
  log.info({ chat, branch, commit }, `Pushed to ${remote.url}.`);
}
