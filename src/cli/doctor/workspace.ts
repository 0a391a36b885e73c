import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Crew, Project } from "../../config/crew.js";
import { remoteOf } from "../../config/settings/repo-url.js";
import { failed, type Finding, ok, skipped, warning } from "../../runtime/extensions/doctor.js";
import { systemClock as clock } from "../../support/clock.js";
import { maskOf } from "../../support/secrets.js";
import { messageOf, oneLine } from "../../support/text.js";
import { Git } from "../../workspace/git/git.js";
import { listRemote } from "../../workspace/git/remote.js";
import { Sandbox } from "../../workspace/shell/sandbox.js";

const COMMAND_MS_MAX = 20_000;
const OUTPUT_LENGTH_MAX = 300;

export async function checkSandbox(crew: Crew, env: NodeJS.ProcessEnv): Promise<Finding> {
  const used =
    crew.bots.some((bot) => bot.tools.includes("bash")) ||
    Object.values(crew.projects).some(({ setup, test }) => setup ?? test);
  if (!used) return skipped("sandbox", "No bot or project runs commands.");
  const sandbox = new Sandbox(crew, env);
  const refusal = await sandbox.refusal();
  if (refusal !== undefined) return failed("sandbox", "It cannot start, so no command runs.", refusal.en);
  try {
    fs.mkdirSync(crew.workspace, { recursive: true });
    // The dot keeps this name apart from every chat's folder.
    const { exitCode, output } = await inTempDir(join(crew.workspace, ".doctor-"), (folder) =>
      // With the network, which needs more of the machine. It connects to nothing.
      sandbox.run({ folder, line: "echo works >file && cat file", network: true, timeoutMs: COMMAND_MS_MAX }),
    );
    if (exitCode !== 0) throw new Error(oneLine(output, OUTPUT_LENGTH_MAX) || "It did not end.");
    return ok("sandbox", `A command ran${crew.sandbox ? " in it" : ", without it"}, and wrote a file.`);
  } catch (error) {
    const fix = `Let this user write in ${crew.workspace}, or choose another workspace in crew.yaml.`;
    return failed("sandbox", `A command failed: ${messageOf(error)}`, fix);
  }
}

export async function checkProject(crew: Crew, chat: string, project: Project): Promise<Finding> {
  const remote = remoteOf(project);
  const job = { clock, mask: maskOf(crew.secrets), signal: new AbortController().signal };
  try {
    const { head, headBranch } = await inTempDir(join(tmpdir(), "feishu-crew-doctor-"), (dir) =>
      listRemote(new Git(dir, job), remote),
    );
    if (head === undefined)
      return failed(
        "project",
        `${chat}: ${remote.url} has no commit on its default branch.`,
        "Make one there.",
      );
    const detail = `${chat}: ${remote.url} is at ${head.slice(0, 8)}${headBranch ? ` (${headBranch})` : ""}.`;
    if (project.test) return ok("project", detail);
    return warning(
      "project",
      `${detail} It has no test, so code cannot check a change.`,
      "Set its test in crew.yaml.",
    );
  } catch (error) {
    return failed(
      "project",
      `${chat}: ${messageOf(error)}`,
      "Make `git ls-remote <repo>` work for this user, without a prompt.",
    );
  }
}

async function inTempDir<T>(prefix: string, work: (dir: string) => Promise<T>): Promise<T> {
  const dir = fs.mkdtempSync(prefix);
  try {
    return await work(dir);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}
