import { fenced } from "../../../protocol/markdown/code.js";
import { explainInChat } from "../../../support/explain-in-chat.js";
import type { Commit } from "../../../workspace/results.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import { observeTest } from "../effect-handlers.js";
import { FLOW_WORDS } from "../words/index.js";
import { setupRequestText } from "../words/text.js";
import type { Job } from "./job.js";
import type { PullWords } from "./words/index.js";

const OUTPUT_LENGTH_MAX = 1500;

/** What code saw of the project's `test`. `unset`: the project has none. */
export type TestResult =
  | { outcome: "unset" }
  | { outcome: "passed" | "failed" | "timed-out" | "not-run"; line: string; output: string };

export function isFailure({ outcome }: TestResult): boolean {
  return outcome !== "passed" && outcome !== "unset";
}

/** Runs `test` on a fresh checkout of `commit`, so that the result holds for exactly those files. */
export async function runTests(job: Job, commit: Commit, subject: string): Promise<TestResult> {
  const { turn } = job;
  const { crew, run, workspace, signal } = turn;
  const { test: line, setup = "" } = crew.projects[run.place.chat] ?? {};
  if (line === undefined) return { outcome: "unset" };
  const repository = workspace.changes.repositoryOf(run.place.chat, signal);
  const tree = `${run.id}-test`;

  /** Gives the question for the admins if `setup` needs the network for this code. */
  async function attempt(approved: boolean): Promise<TestResult & { question?: string }> {
    const notRun = { outcome: "not-run", line: line ?? "" } as const;
    try {
      const { setupFailure, needsApproval } = await repository.openTree(tree, {
        commit,
        setup: true,
        approved,
      });
      if (setupFailure !== undefined) {
        const request = needsApproval && { ...needsApproval, change: subject, commit, failure: setupFailure };
        const question = request && setupRequestText(request, setup, FLOW_WORDS[crew.language]);
        return { ...notRun, output: `setup: ${endOf(setupFailure)}`, question };
      }
      const ran = await repository.test(tree);
      const exit = ran?.timedOut ? undefined : ran?.exitCode;
      const test = exit === 0 ? "passed" : "failed";
      observeTest(exit, turn);
      return {
        outcome: ran?.timedOut ? "timed-out" : test,
        line: notRun.line,
        output: endOf(ran?.output ?? ""),
      };
    } catch (error) {
      // As where the sandbox cannot start. The work can still be pushed.
      if (error instanceof WorkspaceError)
        return { ...notRun, output: explainInChat(error, crew)[crew.language] };
      throw error;
    }
  }

  const first = await job.step("test", () => attempt(false));
  if (first.question === undefined || !(await job.isApproved("setup", first.question))) return first;
  return job.step("test-after-setup", () => attempt(true));
}

function endOf(output: string): string {
  const text = output.trim();
  return text.length <= OUTPUT_LENGTH_MAX
    ? text
    : `…${text.slice(-OUTPUT_LENGTH_MAX).replace(/^[\uDC00-\uDFFF]/, "")}`;
}

export function testLine(result: TestResult, words: PullWords): string {
  return result.outcome === "unset" ? words.noTest : words.test[result.outcome](`\`${result.line}\``);
}

/** The line, and after a failure the end of the output. */
export function testText(result: TestResult, words: PullWords): string {
  const output = isFailure(result) && "output" in result ? result.output : "";
  return [testLine(result, words), ...(output ? [fenced(output)] : [])].join("\n\n");
}
