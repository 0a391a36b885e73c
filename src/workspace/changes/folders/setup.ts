import { lstatSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../../../store/names.js";
import { backoffMs } from "../../../support/clock.js";
import { explainInChat } from "../../../support/explain-in-chat.js";
import { withLock } from "../../files/lock.js";
import { lockFileOf } from "../../paths.js";
import { obtainSetup } from "../../setup/index.js";
import { pathsIn, type SetupResult } from "../../setup/kept.js";
import { placeResult } from "../../setup/place.js";
import { type Shell, WorkspaceError } from "../../workspace.js";
import { defaultBranchAt } from "../repository.js";
import {
  findFolder,
  type FolderContext,
  type FolderRecord,
  readFolderRecord,
  seenAfterWriting,
  withFolderLock,
  writeFolderRecord,
} from "./record.js";

const RETRY_FIRST_MS = 5 * 60_000;
const RETRY_MAX_MS = 60 * 60_000;
const PERIODS_MAX = 20;

/**
 * Gives a change's folder the result of `setup` for the commit that was checked out there, if that is due. `setup`
 * never sees the folder, whose files a model may have written. Returns the last failure, until it has succeeded.
 */
export async function setUp(context: FolderContext, shell: Shell): Promise<string | undefined> {
  const { crew, chat, clock, git, signal } = context;
  const line = context.project.setup;
  if (line === undefined) return undefined;
  const keyOf = ({ checkedOut }: FolderRecord): string => shortHash(`${checkedOut} ${line}`);
  const isDue = (record: FolderRecord): boolean =>
    record.setup?.key !== keyOf(record) || clock.now() >= (record.setup.failed?.retryAt ?? Infinity);

  const known = await readFolderRecord(context);
  if (!known || !isDue(known)) return known?.setup?.failed?.text;
  return withLock(lockFileOf(crew, chat, "setup"), signal, async () => {
    const before = await readFolderRecord(context);
    if (!before || !isDue(before)) return before?.setup?.failed?.text;
    const commit = before.checkedOut;
    const source = { commit, base: await defaultBranchAt(git, commit) };
    const { result, problem } = await obtainSetup({ ...context, shell, line, language: "en" }, source);
    const key = keyOf(before);
    const times = ((before.setup?.key === key && before.setup.failed?.times) || 0) + 1;
    const retryAt = clock.now() + backoffMs(times, RETRY_FIRST_MS, RETRY_MAX_MS);
    const failed = problem && { text: problem.setupFailure ?? "", times, retryAt };
    if (failed) context.log.warn({ chat }, `The project's setup failed. ${failed.text}`);

    await withFolderLock(context, async () => {
      const found = await findFolder(context);
      if (!found) return;
      const had = found.record.setup?.result;
      // After a failure the result is only the closest one, which is better than none.
      const isWanted = result !== undefined && result.dir !== had && (!failed || had === undefined);
      const record = isWanted ? await place(context, result, found, !failed) : found.record;
      await writeFolderRecord(context, {
        ...record,
        setup: { key, result: isWanted ? result.dir : had, failed },
      });
    });
    return failed?.text;
  }).catch((error: unknown) => {
    if (!(error instanceof WorkspaceError)) throw error;
    // Nothing is recorded, so it is due as soon as the sandbox works.
    return `It could not be run. ${explainInChat(error, context.crew).en}`;
  });
}

/** Replaces at most the files that are still as code left them. */
async function place(
  context: FolderContext,
  result: SetupResult,
  { path, record }: { path: string; record: FolderRecord },
  mayReplace: boolean,
): Promise<FolderRecord> {
  const isUnedited = (ctimeMs: number): boolean =>
    record.written.some(({ from, to }) => from <= ctimeMs && ctimeMs <= to);
  const from = await placeResult(context, result, path, ({ ctimeMs }) => mayReplace && isUnedited(ctimeMs));
  const period = { from, to: Date.now() + 1 };
  const wasPlaced = (file: string): boolean =>
    ctimeOf(join(pathsIn(result.dir).outputs, file)) > 0 && ctimeOf(join(path, file)) >= from;
  return {
    ...record,
    seen: await seenAfterWriting(context, path, record, wasPlaced),
    written: [...record.written, period].slice(-PERIODS_MAX),
  };
}

/** 0 if there is no such file. */
function ctimeOf(path: string): number {
  try {
    return lstatSync(path).ctimeMs;
  } catch {
    return 0;
  }
}
