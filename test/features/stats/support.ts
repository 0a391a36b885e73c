import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadCrew } from "../../../src/cli/crew.js";
import { SPEND } from "../../../src/features/budget/day.js";
import { CHAT_NAME } from "../../../src/runtime/chat-names.js";
import { openStore } from "../../../src/store/lowdb/index.js";
import { openLog } from "../../../src/support/log.js";
import { CHAT, runId, sampleRun, stillClock } from "../../store/samples.js";
import { used } from "../flows/stats/support.js";

export const log = openLog("silent", []);

/** A time on the crew's clocks, in 2030. */
export const at = (time) => Date.parse(`2030-${time.replace(" ", "T")}+08:00`);
export const NOW = at("03-10 09:30");

export const SETTINGS = {
  language: "en",
  timezone: "Asia/Shanghai",
  prices: { big: { input: 2, output: 10, cached: 0.5 } },
  limits: { tokensPerDay: 1_000_000, tokensPerPersonPerDay: 400_000 },
};

let made = 0;

/** A finished run. By default it is a request that cost 0.03. `root` changes its own task. */
export function ended(endedAt, { seconds = 1, chat = CHAT, status = "done", root, ...rest } = {}) {
  const run = sampleRun(runId(++made), chat);
  const t0 = {
    ...run.tasks.t0,
    state: "ended",
    attempt: 1,
    endedAt,
    report: { status },
    ...used(10_000, 1000),
  };
  return { ...run, createdAt: endedAt - seconds * 1000, tasks: { t0: { ...t0, ...root } }, ...rest };
}

export const COMMAND = { root: { executor: { kind: "command", name: "help", args: {} } } };
export const TRIGGERED = { origin: { kind: "trigger", feature: "schedules", id: "s1" } };

export function stage(outcome = "passed") {
  return {
    root: { executor: { kind: "job", name: "apply", args: {} }, ...used(10_000, 1000) },
    data: { flows: { stage: { stage: "apply", change: "login", duel: false, outcome, reworks: 0 } } },
  };
}

/** A crew in `dir` with an empty store, whose clock stands at `NOW`. */
export async function openCrew(dir, settings = {}) {
  writeFileSync(join(dir, "crew.yaml"), JSON.stringify({ ...SETTINGS, ...settings }));
  const crew = loadCrew(dir, {});
  const clock = stillClock(NOW);
  const store = await openStore(crew.dataDir, { log, clock });
  return {
    crew,
    store,
    clock,
    /** Archives each run at the time when it ended. */
    archive: async (...runs) => {
      for (const run of runs) {
        const agoMs = clock.now() - run.tasks.t0.endedAt;
        clock.advance(-agoMs);
        await store.archive(run);
        clock.advance(agoMs);
      }
    },
    /** Each row is `[chat, person, model, input, output, cached]`. */
    spend: (date, rows, lifted = []) =>
      store.updateDocument("crew", SPEND, date, (day) => ({
        ...day,
        rows: rows.map(([chat, person, model, input, output, cached = 0]) => {
          return { chat, person, model, input, output, cached, total: input + output };
        }),
        names: { on_ann: "安然", on_bo: "Bo" },
        lifted,
      })),
    name: (chat, name) => store.updateDocument(chat, CHAT_NAME, "all", () => ({ name })),
    runFile: ({ id }) => join(crew.dataDir, "runs", id.slice(0, 2), `${id}.json`),
  };
}
