import { lstat, mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Crew } from "../config/crew.js";
import type { ChatId } from "../core/state.js";
import { escapeId } from "../store/names.js";
import { FOLDER_MODE, ifPresent } from "../support/fs.js";
import { WorkspaceError } from "./workspace.js";

type Data = Pick<Crew, "dataDir">;
type Operation = "edit" | "setup" | "setup-run" | "setup-copy" | "changes" | "fetch" | "push";

/** Holds a chat's private repositories, records and locks. It is in the data folder, where no model can write. */
export function privateDirOf(crew: Data, chat: ChatId): string {
  return join(crew.dataDir, "folders", escapeId(chat));
}

/** Holds the plan and the run record of each of a chat's services. */
export function servicesDirOf(crew: Data, chat: ChatId): string {
  return join(privateDirOf(crew, chat), "services");
}

/** Each kind of operation has its own lock, so that a slow `setup` does not block a diff. */
export function lockFileOf(crew: Data, chat: ChatId, operation: Operation): string {
  return join(privateDirOf(crew, chat), `${operation}.lock`);
}

export function folderOf(crew: Crew, chat: ChatId): Promise<string> {
  return inWorkspace(crew, escapeId(chat));
}

/** The real path of a folder in the workspace. Refuses a symlink, which could lead to a person's checkout. */
export async function inWorkspace(crew: Crew, name: string): Promise<string> {
  await mkdir(crew.workspace, { recursive: true, mode: FOLDER_MODE });
  const folder = join(await realpath(crew.workspace), name);
  if ((await ifPresent(lstat(folder)))?.isDirectory() !== false) return folder;
  throw new WorkspaceError({
    zh: `${folder} 本该是这个会话的文件夹，却是符号链接或文件。请把它移走。`,
    en: `${folder} is a symlink or a file, where this chat's folder belongs. Move it away.`,
  });
}
