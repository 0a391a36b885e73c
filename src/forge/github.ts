import { z } from "zod";
import { type Api, unlessStatus } from "./api.js";
import {
  anyAnswer,
  checksOfRun,
  checksOfStatus,
  isFromBranch,
  issueSchema,
  listOf,
  permissionSchema,
  plainComment,
  pullRequestOf,
  pullSchema,
  repositoryPathOf,
  runSchema,
  statusSchema,
  text,
  titleWith,
} from "./common.js";
import { type Check, type Comment, type Forge, ForgeError } from "./forge.js";

/** Marks a draft where the owner's plan has none. */
const DRAFT_PREFIX = "WIP:";
const VERDICTS: Record<string, NonNullable<Comment["verdict"]>["kind"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes-requested",
};

const repositorySchema = z.object({
  full_name: z.string(),
  permissions: z.object({ push: z.boolean() }).optional(),
  allow_merge_commit: z.boolean().optional(),
  allow_squash_merge: z.boolean().optional(),
});
const pull = pullSchema.transform((raw) => pullRequestOf(raw, "yes"));
const draftSchema = z.object({ node_id: z.string(), draft: z.boolean().default(false) });
const graphqlSchema = z.object({ errors: z.array(z.object({ message: z.string() })).default([]) });
const THREADS_QUERY = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { isResolved comments(first: 100) { nodes { id } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`;
const THREAD_PAGES_MAX = 20;
const reviewThreadsSchema = z.object({
  nodes: z.array(
    z.object({
      isResolved: z.boolean(),
      comments: z.object({ nodes: z.array(z.object({ id: z.string() })) }),
    }),
  ),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: text }),
});
/** Undefined if GraphQL refuses the query, which it does with the status 200. */
const threadsPageSchema = z
  .object({
    data: z
      .object({
        repository: z
          .object({ pullRequest: z.object({ reviewThreads: reviewThreadsSchema }).nullish() })
          .nullish(),
      })
      .nullish(),
  })
  .transform(({ data }) => data?.repository?.pullRequest?.reviewThreads);
const reviewSchema = plainComment.extend({ state: z.string(), commit_id: text });
const lineCommentSchema = plainComment.extend({
  node_id: text,
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  diff_hunk: text,
  in_reply_to_id: z.number().nullish(),
});
const checkRunsSchema = z
  .object({ check_runs: z.array(runSchema.extend({ app: z.object({ slug: text }).nullish() })) })
  .transform((page) => page.check_runs);
const statusesSchema = z
  .object({ statuses: z.array(statusSchema.extend({ state: z.string() })) })
  .transform((page) => page.statuses);
const workflowRunsSchema = z
  .object({ workflow_runs: z.array(runSchema.extend({ workflow_id: z.number(), event: z.string() })) })
  .transform((page) => page.workflow_runs);
const jobsSchema = z.object({ jobs: z.array(runSchema) }).transform((page) => page.jobs);

export function github(api: Api, path: string): Forge {
  const repo = repositoryPathOf(path);
  const graphql = `${api.base.replace(/\/v3$/, "")}/graphql`;

  /** Only GraphQL can do this. False if the pull request cannot be made a draft. */
  async function setDraft(number: number, draft: boolean): Promise<boolean> {
    const current = await api.get(draftSchema, `${repo}/pulls/${number}`);
    if (current.draft === draft) return true;
    const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
    const { errors } = await api.send(graphqlSchema, "POST", graphql, {
      query: `mutation($id: ID!) { ${mutation}(input: {pullRequestId: $id}) { clientMutationId } }`,
      variables: { id: current.node_id },
    });
    if (errors[0] && !draft)
      throw new ForgeError(
        { zh: `它仍是草稿：「${errors[0].message}」`, en: `It is still a draft: ${errors[0].message}` },
        422,
      );
    return errors.length === 0;
  }

  /** The node ids of the comments in resolved threads. Only GraphQL knows them, and if it refuses all count as open. */
  async function resolvedComments(number: number): Promise<Set<string>> {
    const [owner, name] = path.split("/");
    const ids = new Set<string>();
    let after: string | undefined;
    for (let count = 0; count < THREAD_PAGES_MAX; count++) {
      const body = { query: THREADS_QUERY, variables: { owner, name, number, after } };
      const page = await unlessStatus([403, 404], api.send(threadsPageSchema, "POST", graphql, body));
      for (const { isResolved, comments } of page?.nodes ?? [])
        if (isResolved) for (const { id } of comments.nodes) ids.add(id);
      if (!page?.pageInfo.hasNextPage) break;
      after = page.pageInfo.endCursor;
    }
    return ids;
  }

  /** For a fine-grained token, which may not read check runs. */
  async function workflowChecks(commit: string): Promise<Check[]> {
    const runs = await api.list(workflowRunsSchema, `${repo}/actions/runs`, { head_sha: commit });
    const oldestFirst = runs.toSorted((a, b) => a.id - b.id);
    const checks: Check[] = [];
    for (const run of new Map(
      oldestFirst.map((each) => [`${each.workflow_id}/${each.event}`, each]),
    ).values()) {
      const whole = checksOfRun(run, false);
      const jobs =
        whole[0]?.state === "failed" ? await api.list(jobsSchema, `${repo}/actions/runs/${run.id}/jobs`) : [];
      const failed = jobs.flatMap((job) => checksOfRun(job, true)).filter(({ state }) => state === "failed");
      checks.push(...(failed.length > 0 ? failed.map((job) => ({ ...job, partOf: whole[0]?.name })) : whole));
    }
    return checks;
  }

  return {
    name: "GitHub",
    async access() {
      return { canPush: (await api.get(repositorySchema, repo)).permissions?.push, knowsWriters: true };
    },

    async findOpen(branch) {
      const head = `${path.split("/")[0]}:${branch}`;
      const open = await api.list(listOf(pullSchema), `${repo}/pulls`, { state: "open", head });
      const found = open.find((raw) => isFromBranch(raw, branch));
      return found && pullRequestOf(found, "yes");
    },
    async create(head, base, wanted) {
      try {
        return await api.send(pull, "POST", `${repo}/pulls`, { head, base, ...wanted });
      } catch (error) {
        const lacksDrafts = error instanceof ForgeError && /draft pull requests/i.test(error.message);
        if (!lacksDrafts) throw error;
        const title = titleWith(DRAFT_PREFIX, wanted);
        return api.send(pull, "POST", `${repo}/pulls`, { head, base, title, body: wanted.body });
      }
    },
    async update({ number }, { title, body, draft }) {
      const needsPrefix = !(await setDraft(number, draft));
      return api.send(pull, "PATCH", `${repo}/pulls/${number}`, {
        title: titleWith(DRAFT_PREFIX, { title, draft: needsPrefix }),
        body,
      });
    },
    pull: (number) => api.get(pull, `${repo}/pulls/${number}`),
    async merge({ number, head }) {
      const { allow_merge_commit = true, allow_squash_merge = true } = await api.get(repositorySchema, repo);
      const merge_method = allow_merge_commit ? "merge" : allow_squash_merge ? "squash" : "rebase";
      await api.send(anyAnswer, "PUT", `${repo}/pulls/${number}/merge`, { sha: head, merge_method });
    },

    async checks({ head }) {
      const runs = await unlessStatus([403], api.list(checkRunsSchema, `${repo}/commits/${head}/check-runs`));
      const statuses = await api.list(statusesSchema, `${repo}/commits/${head}/status`);
      return [
        // The check run of an Actions job has that job's id.
        ...(runs?.flatMap((run) => checksOfRun(run, run.app?.slug === "github-actions")) ??
          (await workflowChecks(head))),
        ...statuses.flatMap((status) => checksOfStatus(status, status.state)),
      ];
    },
    log: async ({ job }) => (job === undefined ? undefined : api.log(`${repo}/actions/jobs/${job}/logs`)),

    async comments(number) {
      const reviews = await api.list(listOf(reviewSchema), `${repo}/pulls/${number}/reviews`);
      const onLines = await api.list(listOf(lineCommentSchema), `${repo}/pulls/${number}/comments`);
      const plain = await api.list(listOf(plainComment), `${repo}/issues/${number}/comments`);
      const resolved = onLines.length > 0 ? await resolvedComments(number) : new Set();
      return [
        ...reviews
          .filter(({ state }) => state !== "PENDING")
          .map(({ id, user, body, state, commit_id }): Comment => ({
            id: `review-${id}`,
            author: user,
            body,
            verdict: VERDICTS[state] && { kind: VERDICTS[state], commit: commit_id },
            isResolved: state === "DISMISSED",
          })),
        ...onLines.map((raw): Comment => ({
          id: `line-${raw.id}`,
          author: raw.user,
          body: raw.body,
          location: { path: raw.path, line: raw.line ?? raw.original_line ?? undefined, hunk: raw.diff_hunk },
          thread: String(raw.in_reply_to_id ?? raw.id),
          isResolved: resolved.has(raw.node_id),
        })),
        ...plain.map(({ id, user, body }) => ({ id: `comment-${id}`, author: user, body })),
      ];
    },
    async mayWrite({ login }) {
      const asked = api.get(
        permissionSchema,
        `${repo}/collaborators/${encodeURIComponent(login)}/permission`,
      );
      const permission = await unlessStatus(
        [403],
        unlessStatus([404], asked).then((given = "none") => given),
      );
      return permission === undefined ? undefined : ["admin", "write"].includes(permission);
    },
    async reply(number, { thread }, body) {
      const to = thread ? `pulls/${number}/comments/${thread}/replies` : `issues/${number}/comments`;
      await api.send(anyAnswer, "POST", `${repo}/${to}`, { body });
    },

    issue: (number) => api.get(issueSchema, `${repo}/issues/${number}`),
  };
}
