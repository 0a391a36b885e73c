// What the forges' APIs have in common. Gitea and Gitee follow GitHub's shapes.
import { z } from "zod";
import { type Author, type Check, ForgeError, type Issue, type PullRequest } from "./forge.js";

const DRAFT_PREFIX = /^(?:\s*(?:(?:WIP|Draft):|\[(?:WIP|Draft)\]|\(Draft\)))+\s*/i;

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
export const commitId = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);
export const webAddress = z.string().regex(/^https?:\/\/[^\s<>]+$/);
export const anyAnswer = z.unknown();

/** Gitea gives null for an empty list. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

/** A deleted account is null. */
export const user = z
  .object({ login: z.string(), id: z.number() })
  .nullable()
  .transform((given): Author => given ?? { login: "ghost", id: -1 });

export const plainComment = z.object({ id: z.number(), user, body: text });

export const pullSchema = z.object({
  number: z.int(),
  html_url: webAddress,
  state: z.string(),
  merged: z.boolean().nullish(),
  title: z.string(),
  body: text,
  draft: z.boolean().nullish(),
  mergeable: z.boolean().nullish(),
  head: z.object({ ref: z.string(), sha: commitId, repo: z.object({ id: z.number() }).nullish() }),
  base: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() }),
});
type RawPull = z.infer<typeof pullSchema>;

/** `ifUnmergeable` is what this forge's `mergeable: false` says about a conflict. */
export function pullRequestOf(raw: RawPull, ifUnmergeable: "yes" | "maybe"): PullRequest {
  const isMerged = raw.merged === true || raw.state === "merged";
  const title = withoutDraftPrefix(raw.title);
  return {
    number: raw.number,
    url: raw.html_url,
    state: isMerged ? "merged" : raw.state === "closed" ? "closed" : "open",
    title,
    body: raw.body,
    draft: raw.draft === true || title !== raw.title,
    branch: raw.head.ref,
    head: raw.head.sha,
    baseBranch: raw.base.ref,
    baseCommit: raw.base.sha,
    conflict: raw.mergeable === false ? ifUnmergeable : raw.mergeable ? "no" : undefined,
  };
}

/** Anyone can open a pull request from a fork's branch of the same name. */
export function isFromBranch({ head, base }: RawPull, branch: string): boolean {
  return head.ref === branch && head.repo?.id !== undefined && head.repo.id === base.repo?.id;
}

export function withoutDraftPrefix(title: string): string {
  return title.replace(DRAFT_PREFIX, "");
}

export function titleWith(prefix: string, { title, draft }: Pick<PullRequest, "title" | "draft">): string {
  return `${draft ? `${prefix} ` : ""}${withoutDraftPrefix(title)}`;
}

export const issueSchema = z
  .object({ html_url: webAddress, title: z.string(), body: text, user })
  .transform((raw): Issue => ({
    url: raw.html_url,
    title: raw.title,
    body: raw.body,
    author: raw.user.login,
  }));

export const permissionSchema = z.object({ permission: z.string() }).transform((raw) => raw.permission);

/** A check run, a workflow run or a job. */
export const runSchema = z.object({
  id: z.number(),
  name: text,
  status: z.string(),
  conclusion: text,
  html_url: text,
  details_url: text,
  output: z.object({ title: text, summary: text, text }).nullish(),
});

/** Empty for a run that was skipped. */
export function checksOfRun(run: z.infer<typeof runSchema>, hasLog: boolean): Check[] {
  const { id, name, status, conclusion, output } = run;
  if (["skipped", "neutral"].includes(conclusion)) return [];
  return [
    {
      name,
      state: status === "completed" ? (conclusion === "success" ? "passed" : "failed") : "pending",
      url: run.html_url || run.details_url,
      summary: [output?.title, output?.summary, output?.text].filter(Boolean).join("\n") || conclusion,
      job: hasLog ? id : undefined,
    },
  ];
}

export const statusSchema = z.object({ context: z.string(), description: text, target_url: text });

/** Empty for a status that was skipped. */
export function checksOfStatus(status: z.infer<typeof statusSchema>, state: string): Check[] {
  if (state === "skipped") return [];
  return [
    {
      name: status.context,
      state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
      url: status.target_url,
      summary: status.description,
    },
  ];
}

export function headMoved(): ForgeError {
  return new ForgeError(
    {
      zh: "这个 PR 有了比待合并的提交更新的提交。",
      en: "The pull request has a newer commit than the one that was to be merged.",
    },
    409,
  );
}

export function repositoryPathOf(path: string): string {
  return `/repos/${path.split("/").map(encodeURIComponent).join("/")}`;
}
