import type { Crew } from "../config/crew.js";
import { loadCrew } from "../config/load.js";
import { summarize, type Summary } from "../run/summary.js";
import { Failure } from "./failure.js";
import { liveRuns, reading } from "./reading.js";
import { detailOf, detailText } from "./run-detail.js";
import { durationText, print, printJson, table, timeText } from "./terminal.js";

interface Options {
  limit: number;
  json?: boolean;
}

export function runs(dir: string, id: string | undefined, options: Options): Promise<void> {
  const crew = loadCrew(dir, process.env);
  return id === undefined ? list(crew, options) : show(crew, id, options);
}

async function list(crew: Crew, { limit, json }: Options): Promise<void> {
  const found = await reading(crew, async (store) => {
    const live = (await liveRuns(store)).map(summarize);
    // A run that ends meanwhile is in both lists.
    const past = (await store.runs({ count: limit })).runs.filter(
      (run) => !live.some(({ id }) => id === run.id),
    );
    return [...live, ...past].slice(0, limit);
  });
  if (json) printJson(found ?? []);
  else print(found?.length ? runTable(found) : "No runs yet.");
}

async function show(crew: Crew, id: string, { json }: Options): Promise<void> {
  const detail = await reading(crew, async (store) => {
    const run = (await liveRuns(store)).find((live) => live.id === id) ?? (await store.archived(id));
    return run && detailOf(run, crew, store);
  });
  if (detail === undefined)
    throw new Failure(`There is no run "${id}" in ${crew.dataDir}. \`feishu-crew runs\` lists the latest.`);
  if (json) printJson(detail);
  else print(detailText(detail));
}

export function runTable(summaries: Summary[]): string {
  const rows = summaries.map((run) => [
    run.id,
    timeText(run.createdAt),
    durationText((run.endedAt ?? Date.now()) - run.createdAt),
    run.status,
    `${run.tasksDone}/${run.tasks}`,
    run.owner,
    run.requester,
    run.title,
  ]);
  return table([["RUN", "STARTED", "TOOK", "STATUS", "TASKS", "OWNER", "FROM", "REQUEST"], ...rows]);
}
