// Measures real bot processes against the local Feishu and a scripted model. It judges nothing.
import { loadavg } from "node:os";
import { print, table } from "../dist/cli/terminal.js";
import { setUpCrew } from "../test/support/crew.js";
import { machine } from "./machine.js";
import { idleCalls } from "./measurements/idle-calls.js";
import { memory } from "./measurements/memory.js";
import { promptSize } from "./measurements/prompt-size.js";
import { recall } from "./measurements/recall.js";
import { reply } from "./measurements/reply.js";
import { start } from "./measurements/start.js";
import { threeTasks } from "./measurements/three-tasks.js";

/**
 * In order, on one crew, which `start` starts. Each gives rows of `[what, figure, aim?]`.
 * One that needs other settings makes a crew of its own with `open`.
 */
const MEASUREMENTS = [
  start,
  memory("after start"),
  reply,
  memory("after those messages"),
  idleCalls,
  threeTasks,
  promptSize,
  recall,
];

const crews = [];
const closeAll = () => Promise.all(crews.splice(0).map((crew) => crew.close()));
async function open(options) {
  const crew = await setUpCrew(options);
  crews.push(crew);
  return crew;
}
process.on("SIGINT", () => {
  if (crews.length > 0) void closeAll().then(() => process.exit(130));
});

const loadBefore = loadavg()[0];
const rows = [["Measurement", "Result", "Aim"]];
try {
  const crew = await open({ files: { "crew.yaml": "limits:\n  requestsPerMinute: 100000\n" } });
  for (const measure of MEASUREMENTS) {
    for (const [what, figure, aim = ""] of await measure({ crew, open })) rows.push([what, figure, aim]);
  }
} finally {
  await closeAll();
}
print(`${table(rows)}\n\n${machine()} (${loadBefore.toFixed(1)} before)`);
