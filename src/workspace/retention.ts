import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Crew } from "../config/crew.js";
import type { ChatId } from "../core/state.js";
import { escapeId } from "../store/names.js";
import { type Ms, systemClock } from "../support/clock.js";
import { ifPresent } from "../support/fs.js";
import type { Log } from "../support/log.js";
import { foldersDirOf } from "./changes/folders/record.js";
import { pruneInbox } from "./files/inbox.js";
import { remove } from "./files/system-tools.js";
import { folderOf, privateDirOf } from "./paths.js";
import { type Services, WorkspaceError } from "./workspace.js";

/** All that a chat has on disk outside the store: `<chat>` and `<chat>.*` in the workspace, and its private folder. */
export async function chatPathsOf(crew: Crew, chat: ChatId): Promise<string[]> {
  const names = (await ifPresent(readdir(crew.workspace))) ?? [];
  const paths = names
    .filter((name) => name.split(".")[0] === escapeId(chat))
    .map((name) => join(crew.workspace, name));
  const privateDir = privateDirOf(crew, chat);
  return (await ifPresent(lstat(privateDir))) ? [...paths, privateDir] : paths;
}

/** Removes the old files in the inbox of the chat's folder, and their copies in its changes' folders. */
export async function pruneInboxes(crew: Crew, chat: ChatId, before: Ms): Promise<void> {
  const parent = await foldersDirOf(crew, chat);
  const ofChanges = ((await ifPresent(readdir(parent))) ?? []).map((name) => join(parent, name));
  for (const folder of [await folderOf(crew, chat), ...ofChanges]) await pruneInbox(folder, before);
}

/** Stops the chat's services, and removes their logs and its folders. It follows no symlink. */
export async function deleteChatFiles(crew: Crew, chat: ChatId, services: Services, log: Log): Promise<void> {
  for (const { name } of await services.list(chat)) await services.stop(chat, name);
  for (const path of await chatPathsOf(crew, chat)) await remove({ clock: systemClock, log }, path);
  const left = await chatPathsOf(crew, chat);
  if (left.length > 0)
    throw new WorkspaceError({
      zh: `无法删除 ${left.join("、")}。请手动删除后，再运行这条命令。`,
      en: `${left.join(", ")} could not be removed. Remove that, and run this command again.`,
    });
}
