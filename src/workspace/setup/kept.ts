import { readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { escapeId } from "../../store/names.js";
import { ifPresent } from "../../support/fs.js";
import { withLock } from "../files/lock.js";
import { remove } from "../files/system-tools.js";
import { inWorkspace, lockFileOf } from "../paths.js";
import type { ProjectContext } from "../project.js";
import { readRecord, writeRecord } from "../records.js";
import { MB } from "../shell/limits/limits.js";
import { WorkspaceError } from "../workspace.js";
import { sparesIn } from "./spares.js";

// The results of a chat's `setup` are in <workspace>/<chat>.setup/<uuid>, which no later command can see.
// `outputs` has what it wrote, `cache` was its home folder, and record.json marks the result as complete.

const RESULTS_MAX = 4;

const recordSchema = z.object({
  /** The hash of what can change a result, apart from the project's files. */
  key: z.string(),
  commit: z.string(),
  hadNetwork: z.boolean(),
  /** The commit's files that `setup` read or changed. */
  inputs: z.array(z.string()),
  /** The outputs that contain the path of the folder in which `setup` ran. */
  withPath: z.array(z.string()),
  bytes: z.number(),
});
type ResultRecord = z.infer<typeof recordSchema>;

export interface SetupResult extends ResultRecord {
  dir: string;
}

export function resultsDirOf({ crew, chat }: ProjectContext): Promise<string> {
  return inWorkspace(crew, `${escapeId(chat)}.setup`);
}

export function pathsIn(dir: string): Record<"checkout" | "home" | "outputs" | "cache" | "record", string> {
  return {
    checkout: join(dir, "checkout"),
    home: join(dir, "home"),
    outputs: join(dir, "outputs"),
    cache: join(dir, "cache"),
    record: join(dir, "record.json"),
  };
}

/** The complete results, the last used first. One with a damaged record is made again. */
export async function keptResults(context: ProjectContext): Promise<SetupResult[]> {
  const parent = await resultsDirOf(context);
  const found: { result: SetupResult; usedAt: number }[] = [];
  for (const name of (await ifPresent(readdir(parent))) ?? []) {
    const dir = join(parent, name);
    const file = pathsIn(dir).record;
    const record = await readRecord(file, recordSchema).catch(() => undefined);
    const usedAt = record && (await ifPresent(stat(file)))?.mtimeMs;
    if (record && usedAt !== undefined) found.push({ result: { ...record, dir }, usedAt });
  }
  return found.toSorted((a, b) => b.usedAt - a.usedAt).map(({ result }) => result);
}

export function keep(dir: string, record: ResultRecord): Promise<void> {
  return writeRecord(pathsIn(dir).record, record);
}

/** Runs `work` while `result` cannot be removed. */
export function withResult<T>(
  context: ProjectContext,
  result: SetupResult,
  work: () => Promise<T>,
): Promise<T> {
  return withCopyLock(context, async () => {
    const now = new Date();
    await utimes(pathsIn(result.dir).record, now, now).catch(() => {
      throw new WorkspaceError({
        zh: "项目 setup 的结果刚被清理，请重试。",
        en: "The result of the project's setup has just been removed. Try again.",
      });
    });
    return work();
  });
}

/**
 * Removes what is unfinished, and the results beyond the limits on number and size. The caller holds the lock
 * for running `setup`.
 */
export function trimResults(context: ProjectContext): Promise<void> {
  return withCopyLock(context, async () => {
    const all = await keptResults(context);
    // After the latest come those made with the network, since making one again may need an admin.
    const ranked = [
      ...all.slice(0, 1),
      ...all.slice(1).toSorted((a, b) => Number(b.hadNetwork) - Number(a.hadNetwork)),
    ];
    const kept = new Set<string>();
    let bytes = 0;
    for (const result of ranked.slice(0, RESULTS_MAX)) {
      bytes += result.bytes;
      if (kept.size === 0 || bytes <= context.crew.limits.chatFolderMB * MB) kept.add(result.dir);
    }
    for (const spare of all.slice(1).flatMap(({ dir }) => sparesIn(dir))) await remove(context, spare);
    const parent = await resultsDirOf(context);
    for (const dir of ((await ifPresent(readdir(parent))) ?? []).map((name) => join(parent, name))) {
      if (kept.has(dir)) continue;
      // The record goes first, so that a half-removed result is never used.
      if (all.some((result) => result.dir === dir)) await remove(context, pathsIn(dir).record);
      await remove(context, dir);
    }
  });
}

function withCopyLock<T>({ crew, chat, signal }: ProjectContext, work: () => Promise<T>): Promise<T> {
  return withLock(lockFileOf(crew, chat, "setup-copy"), signal, work);
}
