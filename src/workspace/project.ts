import type { Crew, Project } from "../config/crew.js";
import { type Remote, remoteOf } from "../config/settings/repo-url.js";
import type { ChatId } from "../core/state.js";
import type { Clock } from "../support/clock.js";
import type { Log } from "../support/log.js";
import type { Mask } from "../support/secrets.js";
import { folderOf } from "./paths.js";
import { WorkspaceError } from "./workspace.js";

/** What an operation on a chat's project needs. */
export interface ProjectContext {
  crew: Crew;
  chat: ChatId;
  folder: string;
  project: Project;
  remote: Remote;
  clock: Clock;
  log: Log;
  mask: Mask;
  signal: AbortSignal;
}

export type ProjectDependencies = Pick<ProjectContext, "crew" | "clock" | "log" | "mask">;

/** Undefined for a chat without a project. */
export async function findProject(
  deps: ProjectDependencies,
  chat: ChatId,
  signal: AbortSignal,
): Promise<ProjectContext | undefined> {
  const { crew } = deps;
  const project = Object.hasOwn(crew.projects, chat) ? crew.projects[chat] : undefined;
  if (!project) return undefined;
  return {
    ...deps,
    chat,
    folder: await folderOf(crew, chat),
    project,
    remote: remoteOf(project),
    signal,
  };
}

export async function requireProject(
  deps: ProjectDependencies,
  chat: ChatId,
  signal: AbortSignal,
): Promise<ProjectContext> {
  const context = await findProject(deps, chat, signal);
  if (context) return context;
  throw new WorkspaceError({
    zh: `这个会话没有项目。请把 ${chat} 加到 crew.yaml 的 projects 里。`,
    en: `This chat has no project. Add ${chat} to projects in crew.yaml.`,
  });
}
