import type { BotId } from "../a2a/message.js";
import type { Note } from "../run/report.js";
import type { Upload, UsageByModel } from "../run/state.js";
import { addUsage } from "../run/summary.js";
import type { ToolContext } from "../tools/context.js";
import type { Workspace } from "../workspace/workspace.js";
import { doerOf, dutyOver } from "./doer.js";
import { lookUpPeers } from "./reach.js";
import type { Job, RunnerParts } from "./runner.js";

/** What a turn has gathered beside its entries since the last save. */
export interface Gathered {
  notes: Note[];
  uploads: Upload[];
  /** Spent by tools. */
  tokens: number;
  usage: UsageByModel;
}

export async function toolContext(
  job: Job,
  parts: RunnerParts,
  seen: Map<string, string>,
  gathered: Gathered,
): Promise<ToolContext> {
  const { crew, store, voice, clock, peers } = parts;
  const { run, task } = job;
  const doer = await doerOf(run, task, crew, store);
  let reachable: Promise<ReadonlyMap<BotId, string>> | undefined;
  return {
    crew,
    store,
    workspace: workspaceOf(job, parts),
    feishu: parts.feishu,
    mcp: parts.mcp,
    reschedule: (chat) => parts.reschedule(chat),
    voice,
    clock,
    run,
    task,
    doer,
    async model(request, signal) {
      const reply = await parts.modelOf(doer.bot)(request, signal);
      if (reply.ok) gathered.usage = addUsage(gathered.usage, reply.model ?? "", reply.usage);
      return reply;
    },
    seen,
    permitted: new Set(),
    planned: 0,
    members: () => peers.members(),
    reachable: () => (reachable ??= lookUpPeers(job, parts, gathered.notes)),
    async list(made, items) {
      const taken = await job.record(run.place.chat, {
        type: "listed",
        run: run.id,
        task: task.id,
        attempt: task.attempt,
        made,
        items,
      });
      job.signal.throwIfAborted();
      return taken;
    },
    spend(tokens) {
      gathered.tokens += tokens;
    },
    keep: (value) => job.keep(value),
    keepText: (text) => job.keepText(text),
    post: (upload) => void gathered.uploads.push(upload),
    note: (note) => void gathered.notes.push(note),
  };
}

/** For a flow's task, and its subagents, the folder is its worktree. */
function workspaceOf({ run, task }: Job, { workspace }: RunnerParts): Workspace {
  const tree = dutyOver(run, task)?.tree;
  if (tree === undefined) return workspace;
  const open = async (chat: string): Promise<{ path: string }> => ({
    path: await workspace.changes.treePath(chat, tree),
  });
  return { ...workspace, folders: { ...workspace.folders, open } };
}
