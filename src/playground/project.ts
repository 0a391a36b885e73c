import { mkdirSync } from "node:fs";
import type { Crew, Project } from "../config/crew.js";
import { systemClock } from "../support/clock.js";
import { maskOf } from "../support/secrets.js";
import { Git, IDENTITY } from "../workspace/git/git.js";
import { Sandbox } from "../workspace/shell/sandbox.js";
import { WorkspaceError } from "../workspace/workspace.js";

const FILES = {
  "README.md": "# Playground\n\nA throw-away project. Code goes in src/, and `node --test` runs test/.\n",
  "package.json": '{ "name": "playground", "private": true, "type": "module" }\n',
};

/** Makes a bare repository with one commit at `repo`. `made` is false where git is missing or fails. */
export async function makeProject(repo: string, crew: Crew): Promise<{ project: Project; made: boolean }> {
  const [made, refusal] = await Promise.all([
    makeRepository(repo),
    new Sandbox({ ...crew, sandbox: true }, process.env).refusal(),
  ]);
  return { project: { repo, test: refusal === undefined ? "node --test" : undefined, redLines: [] }, made };
}

async function makeRepository(repo: string): Promise<boolean> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const input = [
    "commit refs/heads/main",
    `committer ${IDENTITY.name} <${IDENTITY.email}> now`,
    data("Start the project\n"),
    ...Object.entries(FILES).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
  ].join("\n");
  mkdirSync(repo);
  const git = new Git(repo, { clock: systemClock, mask: maskOf([]), signal: new AbortController().signal });
  try {
    const failure = { zh: "无法创建演示用的项目。", en: "The playground's project cannot be made." };
    await git.run(failure, ["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
    await git.run(failure, ["fast-import", "--quiet", "--date-format=now"], { input });
    return true;
  } catch (error) {
    if (error instanceof WorkspaceError) return false;
    throw error;
  }
}
