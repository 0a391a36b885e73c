// In a chat with a project, a request and its follow-ups work in the folder of a change of their own.
import type { TurnContext } from "../../../runtime/feature.js";
import { inboxOf } from "../../../runtime/turn/inbox.js";
import { copyInbox } from "../../../workspace/files/inbox.js";
import type { Folder } from "../../../workspace/results.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import { updateChange } from "../change-store.js";
import type { Change } from "../stages/change.js";
import { type ChatChanges, changesOf, ignoreWorkspaceError } from "./changes.js";
import { changeContinuedBy, lastUseBy, readUses, recordUse, type Use } from "./uses.js";

export async function openWorkFolder(turn: TurnContext): Promise<Folder | undefined> {
  const { crew, run, runtime, signal } = turn;
  const { chat } = run.place;
  if (!(chat in crew.projects)) return undefined;
  const changes = changesOf(turn);
  const uses = await readUses(chat, turn);
  const name = lastUseBy(run.id, uses)?.change ?? (await chooseChange(uses, changes, turn));
  const folder = await changes.repository.openFolder(changes.stored(name));

  const attachments = (await inboxOf(turn)).map(({ path }) => path);
  if (attachments.length > 0) {
    const { path } = await runtime.workspace.folders.open(chat, signal);
    await copyInbox(path, folder.path, attachments, crew.limits);
  }
  return folder;
}

/** Makes a change the one that the run works on. Refuses while a job has it. */
export async function enterChange(
  name: string,
  turn: TurnContext,
  { isFirst = false } = {},
): Promise<string> {
  const job = await changesOf(turn).jobOn(name);
  if (job !== undefined) {
    throw new WorkspaceError({
      zh: `变更 ${name} 上正在运行 /${job}，现在打不开它的文件。请等它结束后再试。`,
      en: `/${job} is running on the change ${name}, so its files cannot be opened now. Tell the person to ask again when that has ended.`,
    });
  }
  return recordUse(turn.run, { change: name, kind: "request", isFirst }, turn);
}

async function chooseChange(uses: Use[], changes: ChatChanges, turn: TurnContext): Promise<string> {
  const continued = await changeContinuedBy(turn.run, uses, turn);
  const change = continued === undefined ? undefined : await changes.load(continued);
  if (change && (await goesOn(change, changes, turn)))
    return enterChange(change.name, turn, { isFirst: true });
  const name = `work-${turn.run.id.slice(0, 8)}`;
  await changes.create(name, await changes.repository.fetchBase());
  return enterChange(name, turn, { isFirst: true });
}

/** False for a change that has been merged. One with no work yet moves to today's default branch. */
async function goesOn(stored: Change, changes: ChatChanges, turn: TurnContext): Promise<boolean> {
  const { name } = stored;
  const { repository } = changes;
  if (await changes.isEdited(name)) return true;
  // The work must go on while the remote is down, and while a file that is too large keeps it from being saved.
  const change = (await changes.current(name).catch(ignoreWorkspaceError))?.change;
  if (!change) return true;
  if (await changes.isMerged(change)) return false;
  const isEmpty = change.isFromChat === true && !(await changes.hasWork(change));
  if (!isEmpty && !(await repository.lastPush(change))?.isCurrent) return true;
  const base = await repository.fetchBase().catch(ignoreWorkspaceError);
  if (base === undefined) return true;
  if (!isEmpty) return !(await changes.isMerged(change, base));
  if ((await changes.jobOn(name)) === undefined) {
    await updateChange(turn.store, turn.run.place.chat, name, (current) =>
      current.head === change.head ? { ...current, base, head: base, checkpoints: [] } : current,
    );
  }
  return true;
}
