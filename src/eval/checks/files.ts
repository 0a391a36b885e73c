import { lstat, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ignoreCodes } from "../../support/fs.js";
import { oneLine } from "../../support/text.js";
import { readContent, TEXT_BYTES_MAX } from "../../workspace/files/content.js";
import { decodeText } from "../../workspace/files/decode.js";
import { locate } from "../../workspace/files/locate.js";
import { type Shell, WorkspaceError } from "../../workspace/workspace.js";
import { copyIfPresent } from "../copy.js";
import { type FileChecks, HIDDEN_TEST_DIR, type Job, WORKSPACE_DIR } from "../job.js";
import { textFailures } from "./patterns.js";

const TEST_MS_MAX = 120_000;
const EXCERPT_LENGTH_MAX = 300;

/** What is wrong with the files in the chat's folder. */
export async function fileFailures(job: Job, folder: string): Promise<string[]> {
  const failures = Object.entries(job.checks.files ?? {}).map(([path, checks]) =>
    failuresOf(path, checks, job, folder).catch((error: unknown) => {
      if (error instanceof WorkspaceError) return [error.message];
      throw error;
    }),
  );
  return (await Promise.all(failures)).flat();
}

async function failuresOf(path: string, checks: FileChecks, job: Job, folder: string): Promise<string[]> {
  const exists = await ignoreCodes(["ENOENT", "ENOTDIR", "ELOOP"], lstat(join(folder, path)));
  if (checks.absent) return exists ? [`${path} exists`] : [];
  if (!exists) return [`${path} is missing`];
  // A model may have left a symlink or a pipe there.
  const { bytes } = await locate(folder, path, ({ dir, name }) => readContent(dir, name, TEXT_BYTES_MAX));
  const text = (await decodeText(bytes)) ?? "";
  const failures = textFailures(path, text, checks);
  if (checks.unchanged && !bytes.equals(await readFile(join(job.dir, WORKSPACE_DIR, path))))
    failures.push(`${path} was changed`);
  if (checks.json !== undefined && !isDeepStrictEqual(jsonIn(text), checks.json))
    failures.push(`${path} does not hold the JSON ${JSON.stringify(checks.json)}`);
  return failures;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Copies the job's hidden test into the chat's folder, and runs it. Call it only once the crew has finished. */
export async function testFailures(
  { dir, checks }: Job,
  folder: string,
  shell: Shell,
  signal: AbortSignal,
): Promise<string[]> {
  if (checks.test === undefined) return [];
  const target = join(folder, HIDDEN_TEST_DIR);
  await rm(target, { recursive: true, force: true }); // The copy must not follow a symlink that a model left.
  await copyIfPresent(join(dir, HIDDEN_TEST_DIR), target);
  const command = { folder, line: checks.test, network: false, timeoutMs: TEST_MS_MAX, signal };
  const { exitCode, output, timedOut } = await shell.run(command);
  if (exitCode === 0) return [];
  if (timedOut) return [`the hidden test took more than ${TEST_MS_MAX / 1000} s`];
  const firstError = Math.max(output.search(/^ *(?:\w*Error\b|not ok|FAIL)/m), 0);
  const excerpt = output.slice(firstError).split(/\n\s+at /)[0] ?? "";
  return [`the hidden test failed: ${oneLine(excerpt, EXCERPT_LENGTH_MAX) || `exit status ${exitCode}`}`];
}
