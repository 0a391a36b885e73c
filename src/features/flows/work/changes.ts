// A change has either one job, such as a stage, or any number of requests in its folder. A job holds the change's name
// as its lock, and a request records its use. Each then looks for the other, so that they never both go on.
import { type ChatId, isInProgress, ROOT, type RunId, taskOf } from "../../../core/state.js";
import type { BotContext, TurnContext } from "../../../runtime/feature.js";
import { readPullRequests } from "../../../runtime/pull-requests.js";
import { inBoth } from "../../../support/language.js";
import type { Repository, SetAside, StoredChange } from "../../../workspace/changes/interface.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import { loadChange, saveChange, updateChange } from "../change-store.js";
import { type Change, newChange, withCheckpoint } from "../stages/change.js";
import { lastUseBy, latestChanges, readUses } from "./uses.js";
import { WORK_WORDS } from "./words.js";

export type WorkContext = Pick<BotContext, "crew" | "store" | "workspace">;

/** A chat's changes, as one run or a background task sees them. */
export class ChatChanges {
  readonly repository: Repository;

  /** `run` is never in its own way. */
  constructor(
    private readonly context: WorkContext,
    private readonly chat: ChatId,
    signal: AbortSignal,
    private readonly run?: RunId,
  ) {
    this.repository = context.workspace.changes.repositoryOf(chat, signal);
  }

  load(name: string): Promise<Change | undefined> {
    return loadChange(this.context.store, this.chat, name);
  }

  /** All that are known, the latest first. */
  async names(): Promise<string[]> {
    const clone = await this.repository.importChatClone();
    if (clone && !(await this.load(clone.name))) {
      await this.create(clone.name, clone.base);
      // Until it is saved it seems to have no work, and no list of changes shows it.
      await this.repository.saveFolder(this.stored(clone.name)).catch(ignoreWorkspaceError);
    }
    const used = latestChanges(await readUses(this.chat, this.context));
    return [...new Set([...used, ...(clone ? [clone.name] : []), ...(await this.repository.branches())])];
  }

  /** For work that a request from the chat begins. */
  async create(name: string, base: string): Promise<void> {
    await saveChange(
      this.context.store,
      this.chat,
      { ...newChange(name, base, base), isFromChat: true },
      true,
    );
  }

  /** The command of the job that holds the change's lock, if any. */
  async jobOn(name: string): Promise<string | undefined> {
    const { runs } = await this.context.store.read(this.chat);
    for (const run of Object.values(runs)) {
      const { executor, state } = taskOf(run, ROOT);
      if (run.id !== this.run && state !== "ended" && executor.kind === "job" && executor.lock === name)
        return executor.name;
    }
    return undefined;
  }

  /** Whether a request that is under way has the change's folder. */
  async isEdited(name: string): Promise<boolean> {
    const uses = await readUses(this.chat, this.context);
    return Object.values((await this.context.store.read(this.chat)).runs).some((run) => {
      const use = lastUseBy(run.id, uses);
      const isRequest = use?.kind === "request" && taskOf(run, ROOT).executor.kind !== "job";
      return run.id !== this.run && isRequest && use.change === name && isInProgress(run);
    });
  }

  stored(name: string): StoredChange {
    return {
      name,
      read: async () => ((await this.jobOn(name)) === undefined ? this.load(name) : undefined),
      moveHead: async (head, setAside) => {
        await updateChange(this.context.store, this.chat, name, (change) => ({
          ...withSetAside(withCheckpoint(change, "chat"), setAside),
          head,
          verified: false,
        }));
        await this.repository.setBranch(name, head);
      },
    };
  }

  /** The change with the edits in its folder, and what was left out of them. */
  async current(name: string): Promise<{ change: Change; litter: string[] } | undefined> {
    // The name may be that of the chat's own folder, which is not a change yet.
    if (!(await this.load(name)) && !((await this.names()).includes(name) && (await this.load(name))))
      return undefined;
    const { litter } = await this.repository.saveFolder(this.stored(name));
    const change = await this.load(name);
    return change && { change, litter };
  }

  /** For a job that holds the change's lock and will move its head. Refuses while a request is in its folder. */
  async claim(name: string): Promise<Change | undefined> {
    if (await this.isEdited(name))
      throw new WorkspaceError(inBoth((language) => WORK_WORDS[language].beingEdited(name)));
    return (await this.current(name))?.change;
  }

  /** Whether it has anything to show or to push. */
  async hasWork(change: Change): Promise<boolean> {
    if (change.head === change.base) return false;
    const files = await this.repository.changed(change.base, change.head);
    return files.length > 0 || (await this.repository.lastPush(change)) !== undefined;
  }

  /** Whether it has been merged as it is now: as a pull request, or as `defaultBranch` shows. That is then recorded. */
  async isMerged(change: Change, defaultBranch?: string): Promise<boolean> {
    const { name, head } = change;
    if (change.mergedHead === head) return true;
    const pulls = (await readPullRequests(this.context.store, this.chat)).filter(
      ({ work, state }) => work.change === name && state === "merged",
    );
    const last = pulls.length > 0 ? await this.repository.lastPush(change) : undefined;
    const isMerged =
      (last?.isCurrent === true && pulls.some(({ tree }) => tree === last.tree)) ||
      (defaultBranch !== undefined && (await this.repository.isMergedInto(change, defaultBranch)));
    if (isMerged)
      await updateChange(this.context.store, this.chat, name, (stored) => ({ ...stored, mergedHead: head }));
    return isMerged;
  }
}

/** Keeps edits that were set aside as a checkpoint, so that /rollback can bring them back. */
function withSetAside(change: Change, edits: SetAside | undefined): Change {
  if (!edits) return change;
  const kept = withCheckpoint({ ...change, head: edits.commit, verified: false }, "chat");
  const checkpoint = kept.checkpoints.at(-1)?.number ?? 0;
  return { ...kept, setAside: [...(change.setAside ?? []), { ...edits, checkpoint }] };
}

export function changesOf(turn: TurnContext): ChatChanges {
  return new ChatChanges(turn, turn.run.place.chat, turn.signal, turn.run.id);
}

export function ignoreWorkspaceError(error: unknown): undefined {
  if (error instanceof WorkspaceError) return undefined;
  throw error;
}
