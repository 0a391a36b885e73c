import { prompt } from "../../config/prompts.js";
import { mayUseWorkspace } from "../../config/rights.js";
import { ROOT, taskOf } from "../../core/state.js";
import type { Feature } from "../../runtime/feature.js";
import { diffCommand, pushCommand } from "./change-commands.js";
import { stageKeywordsIn } from "./keywords.js";
import { runNextByButton } from "./next-button.js";
import { mergeCommand, reviseCommand } from "./pull-requests/commands.js";
import { followPullRequests } from "./pull-requests/follower.js";
import { readLinkedIssues } from "./pull-requests/issues.js";
import { isRevision, revisionProfile } from "./pull-requests/revision-task.js";
import { rollbackCommand, stageCommands, usageCommand } from "./stage-commands.js";
import { stageProfile } from "./stage-profile.js";
import { flowData, flowDataOf } from "./stage-record.js";
import { startsStages, startStageTool } from "./start-stage-tool.js";
import { ignoreWorkspaceError } from "./work/changes.js";
import { openWorkFolder } from "./work/folder.js";
import { changeLines, openChangeTool } from "./work/open-change.js";
import { syncCommand } from "./work/sync.js";
import { tidyFolders } from "./work/tidy.js";
import { recordReading } from "./work/uses.js";

/** Takes a change through the stages propose, review, apply and verify, or through fix alone, and shows and pushes the work. */
export const flows: Feature = {
  name: "flows",
  commands: [
    ...stageCommands,
    rollbackCommand,
    diffCommand,
    pushCommand,
    syncCommand,
    reviseCommand,
    mergeCommand,
    usageCommand,
  ],
  tools: [startStageTool, openChangeTool],
  extendRequest: (request, { words }, { crew }) =>
    request.place.chat in crew.projects
      ? { ...request, data: { ...request.data, ...flowData({ words: stageKeywordsIn(words) }) } }
      : request,
  adjustProfile: (profile, run, task, crew) =>
    isRevision(run) ? revisionProfile(profile, run, task) : stageProfile(profile, run, task, crew),
  attachments: readLinkedIssues,
  folder: openWorkFolder,
  async opening(turn) {
    const { crew, run, task } = turn;
    if (task.via !== "request" || !(run.place.chat in crew.projects) || !mayUseWorkspace(crew, run))
      return {};
    const changes = (await changeLines(turn).catch(ignoreWorkspaceError)) ?? [];
    return { before: [...(startsStages(turn) ? [prompt("stages")] : []), ...changes], isOwnText: true };
  },
  onPress: runNextByButton,
  // A stage has left its worktrees if it failed or was cut off, and their removal may not have finished.
  async onArchive(run, runtime) {
    if (taskOf(run, ROOT).executor.kind === "job")
      await runtime.workspace.changes.dropTrees(run.place.chat, run.id);
    await recordReading(run, runtime);
    await tidyFolders(run.place.chat, runtime, run);
  },
  start: followPullRequests,
  doctorChecks: async (crew) => (await import("./pull-requests/doctor.js")).checkForges(crew),
  summaryFields: (run) => ({ stage: flowDataOf(run).stage }),
  statsSource: async () => (await import("./stats/section.js")).stageSource,
  playgroundScript: async () => (await import("./playground/script.js")).flowScript(),
};
