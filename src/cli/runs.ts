import type { Crew } from "../config/crew.js";
import { outcomeOf, type Summary } from "../core/summary.js";
import { withExistingStore, storeName } from "../store/command-store.js";
import { findAnyRun, listRuns } from "../store/runs.js";
import type { Ms } from "../support/clock.js";
import { CommandError } from "../support/command-error.js";
import { durationText, print, printJson, table, timeText } from "../support/terminal.js";
import { loadCrew } from "./crew.js";
import { summaryView } from "./json-views.js";
import { detailOf, detailText } from "./run-detail.js";

interface Options {
  limit: number;
  json?: boolean;
}

export function runs(dir: string, id: string | undefined, options: Options): Promise<void> {
  const crew = loadCrew(dir, process.env);
  return id === undefined ? list(crew, options) : show(crew, id, options);
}

async function list(crew: Crew, { limit, json }: Options): Promise<void> {
  const found = await withExistingStore(crew, async (store) => ({
    listed: (await listRuns(store, { count: limit })).runs.slice(0, limit),
    now: store.clock.now(),
  }));
  if (json) printJson(found?.listed.map(summaryView) ?? []);
  else print(found?.listed.length ? runTable(found.listed, found.now) : "No runs yet.");
}

async function show(crew: Crew, id: string, { json }: Options): Promise<void> {
  const found = await withExistingStore(crew, async (store) => {
    const run = (await findAnyRun(store, id))?.run;
    return run && { detail: await detailOf(run, crew, store), now: store.clock.now() };
  });
  if (found === undefined)
    throw new CommandError(
      `There is no run "${id}" in ${storeName(crew)}. \`feishu-crew runs\` lists the latest.`,
    );
  if (json) printJson(found.detail);
  else print(detailText(found.detail, found.now));
}

export function runTable(summaries: Summary[], now: Ms): string {
  const rows = summaries.map((run) => [
    run.id,
    timeText(run.createdAt),
    durationText((run.endedAt ?? now) - run.createdAt),
    outcomeOf(run),
    `${run.tasksDone}/${run.tasks}`,
    run.owner,
    run.requester,
    run.title,
  ]);
  return table([["RUN", "STARTED", "TOOK", "STATUS", "TASKS", "OWNER", "FROM", "REQUEST"], ...rows]);
}
