import type { Crew } from "../config/crew.js";
import type { ChatId } from "../core/state.js";
import { outcomeOf, type Summary } from "../core/summary.js";
import { chatNames, shortChatId } from "../runtime/chat-names.js";
import { withExistingStore, storeName } from "../store/command-store.js";
import { findAnyRun, LISTED_KINDS, listRuns } from "../store/runs.js";
import type { Ms } from "../support/clock.js";
import { CommandError } from "../support/command-error.js";
import { durationText, print, printJson, table, timeText } from "../support/terminal.js";
import { loadCrew } from "./crew.js";
import { summaryView } from "./json-views.js";
import { detailOf, detailText } from "./run-detail.js";

interface Options {
  limit: number;
  all?: boolean;
  json?: boolean;
}

export function runs(dir: string, id: string | undefined, options: Options): Promise<void> {
  const crew = loadCrew(dir, process.env);
  return id === undefined ? list(crew, options) : show(crew, id, options);
}

async function list(crew: Crew, { limit, all, json }: Options): Promise<void> {
  const found = await withExistingStore(crew, async (store) => ({
    ...(await listRuns(store, { count: limit, kinds: all ? undefined : LISTED_KINDS })),
    names: await chatNames(store),
    now: store.clock.now(),
  }));
  const listed = found?.runs.slice(0, limit) ?? [];
  if (json) printJson(listed.map(summaryView));
  else print(found && listed.length > 0 ? runTable(listed, found.now, found.names) : "No runs yet.");
  if (found?.unreadable)
    throw new CommandError(
      `The live runs of these chats cannot be read: ${found.unreadable.join(", ")}. Run \`feishu-crew doctor\`.`,
    );
}

async function show(crew: Crew, id: string, { json }: Options): Promise<void> {
  const found = await withExistingStore(crew, async (store) => {
    const run = (await findAnyRun(store, id))?.run;
    return (
      run && {
        detail: await detailOf(run, crew, store),
        names: await chatNames(store),
        now: store.clock.now(),
      }
    );
  });
  if (found === undefined)
    throw new CommandError(
      `There is no run "${id}" in ${storeName(crew)}. \`feishu-crew runs\` lists the latest.`,
    );
  if (json) printJson(found.detail);
  else print(detailText(found.detail, found.now, found.names.get(found.detail.place.chat)));
}

export function runTable(summaries: Summary[], now: Ms, names: Map<ChatId, string>): string {
  const rows = summaries.map((run) => [
    run.id,
    timeText(run.createdAt),
    durationText((run.endedAt ?? now) - run.createdAt),
    outcomeOf(run),
    `${run.tasksDone}/${run.tasks}`,
    run.owner,
    run.requester,
    names.get(run.place.chat) ?? shortChatId(run.place.chat),
    run.title,
  ]);
  return table([["RUN", "STARTED", "TOOK", "STATUS", "TASKS", "OWNER", "FROM", "CHAT", "REQUEST"], ...rows]);
}
