import { lstat, mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Crew } from "../../config/crew.js";
import { remoteOf } from "../../config/repo.js";
import type { ChatId } from "../../run/state.js";
import { FOLDER_MODE, ifPresent } from "../../store/lowdb/disk.js";
import { nameOf } from "../../store/lowdb/names.js";
import { type Clock, systemClock } from "../../support/clock.js";
import type { Log } from "../../support/log.js";
import { maskOf } from "../../support/secrets.js";
import { withLock } from "../files/lock.js";
import { type Folders, type Shell, WorkspaceError } from "../workspace.js";
import { type Clone, openClone } from "./clone.js";
import { readInstructions } from "./instructions.js";
import type { Job } from "./job.js";
import { lockFileOf } from "./paths.js";
import { push } from "./push.js";
import { setUp } from "./setup.js";
import { diffOf, snapshot } from "./snapshot.js";

export function openFolders(
  crew: Crew,
  { shell, log, clock = systemClock }: { shell: Shell; log: Log; clock?: Clock },
): Folders {
  const mask = maskOf(crew.secrets);

  async function jobOf(chat: ChatId, signal: AbortSignal): Promise<Job | undefined> {
    const project = Object.hasOwn(crew.projects, chat) ? crew.projects[chat] : undefined;
    if (!project) return undefined;
    const folder = await folderOf(crew, chat);
    return { crew, chat, folder, project, remote: remoteOf(project.repo), clock, log, mask, signal };
  }

  async function withGit<T>(
    chat: ChatId,
    signal: AbortSignal,
    work: (job: Job, clone: Clone) => Promise<T>,
  ): Promise<T> {
    const job = await jobOf(chat, signal);
    if (!job) throw new WorkspaceError(`This chat has no project. Add ${chat} to projects in crew.yaml.`);
    return withLock(lockFileOf(crew, chat, "git"), signal, async () => work(job, await openClone(job)));
  }

  return {
    async open(chat, signal) {
      const job = await jobOf(chat, signal);
      if (job) return { path: job.folder, setupFailure: await setUp(job, await openClone(job), shell) };
      const path = await folderOf(crew, chat);
      await mkdir(path, { recursive: true });
      return { path };
    },
    async instructions(chat, signal) {
      const job = await jobOf(chat, signal);
      if (!job) return undefined;
      await openClone(job);
      return readInstructions(job.folder);
    },
    diff: (chat, signal) =>
      withGit(chat, signal, async (job, clone) => diffOf(clone, await snapshot(job, clone))),
    push: (chat, options, signal) => withGit(chat, signal, (job, clone) => push(job, clone, options)),
  };
}

/** A path with no symlink in it. One in the folder's own place could lead to a person's checkout. */
async function folderOf(crew: Crew, chat: ChatId): Promise<string> {
  await mkdir(crew.workspace, { recursive: true, mode: FOLDER_MODE });
  const folder = join(await realpath(crew.workspace), nameOf(chat));
  if ((await ifPresent(lstat(folder)))?.isDirectory() !== false) return folder;
  throw new WorkspaceError(
    `${folder} is a symlink or a file, where this chat's folder belongs. Move it away.`,
  );
}
