import { type Bilingual, BilingualError } from "../support/language.js";

// One repository on a forge (GitHub, GitLab, Gitea, Forgejo or Gitee), in terms that all of them share.

/** The forge has refused a call, or cannot be reached. The message names the cause, and holds no secret. */
export class ForgeError extends BilingualError {
  constructor(
    text: Bilingual,
    /** Undefined if no answer came. */
    readonly status?: number,
    /** Set for a rate limit. */
    readonly retryAfterMs?: number,
  ) {
    super(text);
  }

  /** Whether the same call may succeed later, with nobody changing anything. */
  get isTemporary(): boolean {
    return this.status === undefined || this.status >= 500 || this.retryAfterMs !== undefined;
  }
}

export interface PullRequestText {
  /** Without a prefix that marks a draft. */
  title: string;
  body: string;
  draft: boolean;
}

export interface PullRequest extends PullRequestText {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  branch: string;
  /** The branch's last commit. */
  head: string;
  baseBranch: string;
  baseCommit: string | undefined;
  /** `maybe`: the forge gives the same answer for other obstacles. Undefined while it is working that out. */
  conflict: "yes" | "no" | "maybe" | undefined;
}

/** One CI job or status of a commit. Skipped ones, and those that are allowed to fail, are left out. */
export interface Check {
  name: string;
  state: "passed" | "failed" | "pending";
  url?: string;
  summary?: string;
  /** The forge's id of the job, where it keeps a log. */
  job?: number;
  /** For a job that is listed only when it fails: the check that is listed in its place otherwise. */
  partOf?: string;
}

export interface Author {
  login: string;
  id: number;
  /** Set where the pull request itself proves that they have write access. */
  isWriter?: true;
}

/** A review, a comment on a line, or a comment on the whole pull request. Anyone may have written it. */
export interface Comment {
  /** Unique within its pull request. */
  id: string;
  author: Author;
  body: string;
  /** For a review that is still in force. `commit` is what was reviewed, where the forge says. */
  verdict?: { kind: "approved" | "changes-requested"; commit?: string };
  location?: { path: string; line?: number; hunk?: string };
  /** What the forge needs to put a reply in its thread. Without it, a reply is a comment of its own. */
  thread?: string;
  isResolved?: boolean;
}

export interface Issue {
  url: string;
  title: string;
  body: string;
  author: string;
}

export interface Access {
  /** Undefined where the forge does not say. */
  canPush: boolean | undefined;
  /** Whether `mayWrite` can answer for any author. */
  knowsWriters: boolean;
}

/** Every method throws a ForgeError. After one, a write may still have taken effect. */
export interface Forge {
  name: string;
  /** What the token may do. It changes nothing. */
  access(): Promise<Access>;

  /** The open pull request from this branch of the repository itself, not of a fork. */
  findOpen(branch: string): Promise<PullRequest | undefined>;
  create(branch: string, baseBranch: string, text: PullRequestText): Promise<PullRequest>;
  update(pull: PullRequest, text: PullRequestText): Promise<PullRequest>;
  pull(number: number): Promise<PullRequest>;
  /** Merges only if the head is still `pull.head`. */
  merge(pull: PullRequest): Promise<void>;

  /** Of `pull.head`. Empty if there is no CI, or none has started yet. */
  checks(pull: PullRequest): Promise<Check[]>;
  /** The end of a job's log. Undefined where the forge keeps none. */
  log(check: Check, pull: PullRequest): Promise<string | undefined>;

  /** Reviews are in order, oldest first, and so are the comments of a thread. */
  comments(number: number): Promise<Comment[]>;
  /** Undefined where the forge cannot tell. */
  mayWrite(author: Author): Promise<boolean | undefined>;
  reply(number: number, to: Comment, body: string): Promise<void>;

  /** Gitee's numbers hold letters. */
  issue(number: string): Promise<Issue>;
}
