import { type ChatId, ROOT, type Run, taskOf } from "../../../core/state.js";
import type { BotContext } from "../../../runtime/feature.js";
import { postNotice } from "../../../runtime/post-notice.js";
import { runIdFrom } from "../../../runtime/run-id.js";
import { updateChange } from "../change-store.js";
import { listOf } from "../pull-requests/words/index.js";
import type { Change } from "../stages/change.js";
import { ChatChanges } from "./changes.js";
import { latestChanges, readUses } from "./uses.js";
import { WORK_WORDS } from "./words.js";

const FOLDERS_KEPT = 5;

/**
 * Saves the folders that a run which has ended has used. Then removes those of merged changes, and those beyond the
 * latest few. A removed folder's work stays in its change, and the next request for it gets a new folder.
 */
export async function tidyFolders(chat: ChatId, runtime: BotContext, ended?: Run): Promise<void> {
  const uses = chat in runtime.crew.projects ? await readUses(chat, runtime) : [];
  if (uses.length === 0) return;
  const changes = new ChatChanges(runtime, chat, runtime.stopping);
  const { repository } = changes;
  // A folder that cannot be saved is kept, and must not keep a run from being archived.
  const warn = (err: unknown): string[] => {
    runtime.stopping.throwIfAborted();
    runtime.log.warn({ err, chat }, "could not save or remove a change's folder");
    return [];
  };

  const present = await repository.folders().catch(warn);
  const latest = latestChanges(uses.filter(({ kind }) => kind === "request"));
  const byRecency = [...new Set([...latest.filter((name) => present.includes(name)), ...present])];
  for (const name of latestChanges(uses.filter(({ run }) => run === ended?.id))) {
    await repository.saveFolder(changes.stored(name)).catch(warn);
    const change = await changes.load(name);
    if (change && ended) await tellSetAside(change, ended, runtime);
  }

  let kept = 0;
  const keepOrDrop = async (name: string): Promise<void> => {
    const change = await changes.load(name);
    if (change && !(await changes.isMerged(change)) && ++kept <= FOLDERS_KEPT) return;
    await repository.dropFolder(changes.stored(name), () => changes.isEdited(name));
  };
  for (const name of byRecency) await keepOrDrop(name).catch(warn);
}

/** Posts a notice for each conflict in the change's folder. After a crash, its run's id shows it to be a duplicate. */
async function tellSetAside({ name, setAside = [] }: Change, after: Run, runtime: BotContext): Promise<void> {
  const { crew, store, mask } = runtime;
  const { owner, requester, place } = after;
  const words = WORK_WORDS[crew.language];
  for (const { paths, commit, checkpoint } of setAside) {
    const run = runIdFrom(`${place.chat}/${name}/${checkpoint}/${commit}`);
    const text = words.setAside(name, listOf(paths.map(mask)), `/rollback ${name} ${checkpoint}`);
    await postNotice(
      {
        run,
        owner,
        requester,
        origin: { kind: "trigger", feature: "flows", id: name },
        place,
        messageId: taskOf(after, ROOT).messageId,
        title: words.setAsideTitle(name),
        cards: crew.cards,
        text,
      },
      runtime,
    );
    await updateChange(store, place.chat, name, (change) => ({
      ...change,
      setAside: change.setAside?.filter((each) => each.commit !== commit),
    }));
  }
}
