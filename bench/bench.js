// Measures real bot processes against the Feishu emulator and a scripted model. A missed goal fails nothing.
import { constants, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { print, table } from "../dist/support/terminal.js";
import { machine } from "./machine.js";
import { apply } from "./measurements/apply.js";
import { cache } from "./measurements/cache.js";
import { footprint } from "./measurements/footprint.js";
import { growth } from "./measurements/growth.js";
import { live } from "./measurements/live.js";
import { load } from "./measurements/load.js";
import { profile } from "./measurements/profile.js";
import { prompt } from "./measurements/prompt.js";
import { recall } from "./measurements/recall.js";
import { reply } from "./measurements/reply.js";
import { soak } from "./measurements/soak.js";
import { stored } from "./measurements/stored.js";
import { tables } from "./measurements/tables.js";
import { tasks } from "./measurements/tasks.js";
import { waiting } from "./measurements/waiting.js";
import { Rig } from "./rig.js";

/** Each gets a rig of its own, and gives rows of `{what, result, floor?, goal?}`. */
const DEFAULT_MEASUREMENTS = {
  reply,
  tasks,
  prompt,
  cache,
  footprint,
  waiting,
  load,
  live,
  stored,
  soak,
  growth,
  recall,
  tables,
  apply,
};
const MEASUREMENTS = { ...DEFAULT_MEASUREMENTS, profile };

const USAGE = `Usage: npm run bench -- [name...] [--scale FRACTION]
Names (by default all): ${Object.keys(DEFAULT_MEASUREMENTS).join(", ")}
The name profile shows where the time of reply and load goes.
--scale 0.1 runs a tenth of the messages, chats and runs.
With CREW_DATABASE_URL, each crew gets a new database on that server, which is dropped afterwards.`;

function settings() {
  try {
    const options = { scale: { type: "string", default: "1" } };
    const { values, positionals: names } = parseArgs({ options, allowPositionals: true });
    const unknown = names.find((name) => !Object.hasOwn(MEASUREMENTS, name));
    if (unknown !== undefined) throw new Error(`There is no measurement "${unknown}".`);
    const scale = Number(values.scale);
    if (!(scale > 0 && scale <= 1)) throw new Error("--scale takes a number above 0, up to 1.");
    return { names: names.length > 0 ? names : Object.keys(DEFAULT_MEASUREMENTS), scale };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    return process.exit(2);
  }
}

const { names, scale } = settings();
const databaseUrl = process.env.CREW_DATABASE_URL || undefined;
const loadBefore = loadavg()[0];
const rows = [["Measurement", "Result", "Floor", "Goal"]];
let rig;
// On an interrupt, print the rows so far, which may have taken minutes.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    print(table(rows));
    void rig.close().finally(() => process.exit(128 + constants.signals[signal]));
  });
}

for (const name of names) {
  console.error(`${name}… (at ${Math.round(process.uptime())} s)`);
  rig = new Rig({ scale, databaseUrl });
  try {
    for (const { what, result, floor = "", goal = "" } of await MEASUREMENTS[name](rig))
      rows.push([what, result, floor, goal]);
  } catch (error) {
    // Go on, so that the other measurements are not lost.
    console.error(error);
    rows.push([name, "failed", "", ""]);
    process.exitCode = 1;
  } finally {
    await rig.close();
  }
}
print(`${table(rows)}

The floor is a bare SDK bot that only calls the model and replies, unless the row says otherwise.
${databaseUrl ? "PostgreSQL" : "lowdb"}, ${machine()} (${loadBefore.toFixed(1)} before), ${Math.round(process.uptime())} s`);
