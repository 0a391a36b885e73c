import { devNull } from "node:os";
import type { Remote } from "../../config/settings/repo-url.js";
import type { Clock } from "../../support/clock.js";
import { errorCode } from "../../support/fs.js";
import { type Bilingual, sentences, shortLine } from "../../support/language.js";
import type { Mask } from "../../support/secrets.js";
import { WorkspaceError } from "../workspace.js";
import { type ProgramResult, runProgram } from "./program.js";

const TIMEOUT_MS = 10 * 60_000;
const ERROR_LENGTH_MAX = 600;

export const IDENTITY = { name: "feishu-crew", email: "feishu-crew@localhost" };

const SAFE_SETTINGS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
];
const NO_PROMPT = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
/** Git's other variables can point it at another repository. */
const INHERITED_VARIABLE = /^(?!GIT_)|^GIT_(?:SSH|SSL|PROXY|HTTP|EXEC_PATH|CONFIG_(?!PARAMETERS))/;
const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$CREW_GIT_USER" "$CREW_GIT_PASSWORD"; }; f`;

export interface GitOptions {
  /** Turns on the operator's git settings, for credentials and proxies. Never set it for a call that touches files. */
  remote?: Remote;
  env?: Record<string, string>;
  input?: string;
  timeoutMs?: number;
}

/**
 * Git outside the sandbox. It is never pointed at a chat's folder. Unless it talks to a remote it has no
 * settings at all, so a .gitattributes finds no filter or driver to name.
 */
export class Git {
  constructor(
    /** A private git directory, or for `clone` the private folder to run in. */
    readonly dir: string,
    private readonly context: { clock: Clock; mask: Mask; signal: AbortSignal },
  ) {}

  /** Gives git's output. A failure is a WorkspaceError that starts with `failure`. */
  async run(failure: Bilingual, args: string[], options: GitOptions = {}): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.ok) return result.stdout.replace(/\n$/, "");
    throw this.errorOf(failure, result);
  }

  errorOf(failure: Bilingual, { exceeded, stderr }: ProgramResult): WorkspaceError {
    const cause = exceeded
      ? {
          zh: `Git 超过了${exceeded === "time" ? "时间" : "输出"}上限。`,
          en: `Git went over its limit for ${exceeded}.`,
        }
      : { zh: `Git 的输出：「${stderr.trim()}」`, en: `Git says: ${stderr}` };
    return new WorkspaceError(sentences(failure, shortLine(cause, this.context.mask, ERROR_LENGTH_MAX)));
  }

  /** As `run`, but a git that fails is a result and not an error. */
  async attempt(
    args: string[],
    { remote, env, input, timeoutMs = TIMEOUT_MS }: GitOptions = {},
  ): Promise<ProgramResult> {
    const settings = [...SAFE_SETTINGS, ...(remote ? loginSettings(remote) : [])].flatMap((each) => [
      "-c",
      each,
    ]);
    try {
      return await runProgram({
        ...this.context,
        file: "git",
        args: [...settings, ...(args[0] === "clone" ? [] : [`--git-dir=${this.dir}`]), ...args],
        cwd: this.dir,
        env: { ...(remote ? operatorEnv(remote) : emptyEnv()), ...NO_PROMPT, LC_ALL: "C", ...env },
        input,
        timeoutMs,
      });
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw error;
      throw new WorkspaceError({
        zh: `无法在 ${this.dir} 启动 Git。请安装 git，并检查该文件夹。`,
        en: `Git cannot be started in ${this.dir}. Install git, and check that folder.`,
      });
    }
  }
}

function emptyEnv(): NodeJS.ProcessEnv {
  return { PATH: process.env["PATH"], GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" };
}

function operatorEnv({ login }: Remote): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLE.test(name));
  return { ...Object.fromEntries(inherited), CREW_GIT_USER: login?.user, CREW_GIT_PASSWORD: login?.password };
}

/** A login goes through the environment: a URL is shown in errors, kept in config, and listed by `ps`. */
function loginSettings({ url, login, secrets }: Remote): string[] {
  if (!login) return [];
  // For this server only, in case it redirects.
  const ours = `credential.${new URL(url).origin}.helper=${LOGIN_HELPER}`;
  // The operator's helpers may know the password for a user name alone. With a secret they are off, as they would store it.
  return secrets.length === 0 ? [ours] : ["credential.helper=", ours];
}

/** For `git init`: a repository must use the same hash as the objects that it will hold. */
export function objectFormatOf(id: string): string {
  return `--object-format=${id.length === 64 ? "sha256" : "sha1"}`;
}
