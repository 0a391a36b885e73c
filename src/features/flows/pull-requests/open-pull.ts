import { type Forge, ForgeError, type PullRequest, type PullRequestText } from "../../../forge/forge.js";
import type { TurnContext } from "../../../runtime/feature.js";
import { changePullRequest, type WorkRef } from "../../../runtime/pull-requests.js";
import { backoffMs } from "../../../support/clock.js";
import { retryOnError } from "../../../support/retry.js";
import { oneLine } from "../../../support/text.js";
import type { PushPlan } from "../../../workspace/results.js";
import { type Finding, worstFirst } from "../stages/task-result.js";
import { connect } from "./connection.js";
import type { Description } from "./describe.js";
import { followedIn } from "./followed.js";
import { inertMarkdown, withoutMarks, withSection } from "./forge-text.js";
import { isFailure, type TestResult, testText } from "./run-tests.js";
import { wordsLike } from "./words/index.js";

const TRIES_MAX = 3;
const FINDINGS_LISTED_MAX = 20;
const FINDING_LENGTH_MAX = 500;

export interface Pushed {
  work: WorkRef;
  plan: PushPlan;
  commit: string;
  test: TestResult;
  /** Those that the change's last stage left open. */
  findings: Finding[];
  /** Undefined if the pull request's summary needs no change. */
  description: Description | undefined;
}

export interface Opened extends Pick<PullRequest, "number" | "url" | "draft"> {
  isNew: boolean;
}

/** Opens the branch's pull request or updates it, and follows it. Repeating this opens no second one. */
export async function openPullRequest(pushed: Pushed, turn: TurnContext): Promise<Opened> {
  const { crew, run, task, store, clock, signal } = turn;
  const { chat } = run.place;
  const { plan, commit } = pushed;
  const { forge, repo } = await connect(crew, chat, signal);
  const known = await followedIn(chat, turn);
  const wasDrafted = ({ number }: PullRequest): boolean =>
    known.some((each) => each.number === number && each.isDrafted);

  // Each try looks first, since a call that failed may have taken effect.
  const pull = await retryOnError(
    async () => {
      const found = await forge.findOpen(plan.branch);
      if (!found) return create(forge, pushed, turn);
      const isPersonsDraft = found.draft && !isFailure(pushed.test) && !wasDrafted(found);
      // Recorded first, so that after a crash this draft is not taken for a person's.
      if (isFailure(pushed.test) && !found.draft)
        await changePullRequest(
          store,
          chat,
          { repo, number: found.number },
          (current) => current && { ...current, isDrafted: true },
        );
      const wanted = textOf(pushed, { ...found, draft: isPersonsDraft }, turn);
      return wanted.body === found.body && wanted.draft === found.draft ? found : forge.update(found, wanted);
    },
    { clock, signal, triesMax: TRIES_MAX, pauseMs: pauseAfter },
  );

  await changePullRequest(store, chat, { repo, number: pull.number }, (current) => ({
    told: [],
    unsent: [],
    ...current,
    requester: run.requester,
    place: run.place,
    messageId: task.messageId,
    bot: run.owner,
    repo,
    number: pull.number,
    url: pull.url,
    branch: plan.branch,
    work: pushed.work,
    state: "open",
    tree: plan.tree,
    isDrafted: isFailure(pushed.test) && current?.isDrafted !== false,
    head: current?.head.commit === commit ? current.head : { commit, at: clock.now() },
    shown: { commit, run: run.id },
    rechecks: (current?.rechecks ?? 0) + 1,
  }));
  const { number, url, draft } = pull;
  return {
    number,
    url,
    draft,
    isNew: !known.some((each) => each.number === number && each.shown.run !== run.id),
  };
}

/** A forge may refuse a pull request from a branch that it has not registered yet, so a refusal is tried again too. */
function pauseAfter(error: unknown, tries: number): number | undefined {
  const isFinal =
    !(error instanceof ForgeError) ||
    error.retryAfterMs !== undefined ||
    [401, 403].includes(error.status ?? 0);
  return isFinal ? undefined : backoffMs(tries, 1000, 4000);
}

function create(forge: Forge, pushed: Pushed, turn: TurnContext): Promise<PullRequest> {
  const { branch, baseBranch } = pushed.plan;
  if (baseBranch === undefined)
    throw new ForgeError(
      {
        zh: "这项工作不是从某个分支开始的，所以没有可合并到的分支。",
        en: "The work began on no branch, so there is none to merge it into.",
      },
      422,
    );
  const title = pushed.description?.title ?? branch;
  return forge.create(branch, baseBranch, textOf(pushed, { title, body: "", draft: false }, turn));
}

/** The title is kept, since a person may have changed it. */
function textOf(
  { description, test, commit, findings }: Pushed,
  { title, body, draft }: PullRequestText,
  turn: TurnContext,
): PullRequestText {
  const keepsSummary = description === undefined || (description.isPlain && body !== "");
  const summed = keepsSummary ? body : withSection(body, "summary", description.description);
  const words = wordsLike(withoutTests(summed));
  const tests = `${commit}: ${withoutMarks(testText(test, words))}`;
  const open = findings.length > 0 ? [words.openFindings, findingList(findings, turn)] : [];
  return {
    title,
    body: withSection(summed, "tests", [tests, ...open].join("\n\n")),
    draft: draft || isFailure(test),
  };
}

function findingList(findings: Finding[], { mask }: TurnContext): string {
  const lines = worstFirst(findings)
    .slice(0, FINDINGS_LISTED_MAX)
    .map(({ severity, location, problem }) =>
      inertMarkdown(oneLine(mask(`- [${severity}] ${location}: ${problem}`), FINDING_LENGTH_MAX)),
    );
  const more = findings.length > lines.length ? [`- … +${findings.length - lines.length}`] : [];
  return [...lines, ...more].join("\n");
}

function withoutTests(body: string): string {
  return withSection(body, "tests", "");
}
