import { setTimeout as pause } from "node:timers/promises";
import { ms, times } from "../figures.js";
import { handingOut, JOB, THREE_TASKS } from "../jobs.js";
import { ANSWER, median, timeAnswer } from "../timing.js";

const WORK_MS = 2000;
const ROUNDS = 5;
const OFFSET_MS = 500; // So that the floor works while the crew waits for its model.
const DIAMOND = [
  ["coder", "写接口"],
  ["debug", "查隐患", ["1"]],
  ["tester", "写用例", ["1"]],
  ["coder", "收尾", ["2", "3"]],
];
const SHAPES = [
  { name: "Three independent tasks", list: THREE_TASKS, depth: 1, feishuGoal: "≤ 25" },
  { name: "A diamond of four tasks", list: DIAMOND, depth: 3 },
];

/** With Feishu's rate limits on. The bare bot makes one model call that lasts as long as the critical path. */
export async function tasks(rig) {
  const options = { feishu: { rateLimits: true } };
  const sides = [await rig.crew(options), await rig.floor(options)];
  const [crew, bare] = sides;
  crew.script = handingOut(THREE_TASKS);
  bare.script = () => ANSWER;
  for (const side of sides) await round(await side.start());

  const rows = [];
  for (const { name, list, depth, feishuGoal } of SHAPES) {
    const pathMs = depth * WORK_MS;
    crew.script = handingOut(list, () => pause(WORK_MS, "做完了"));
    bare.script = () => pause(pathMs, ANSWER);
    const samples = [[], []];
    for (let left = rig.scaled(ROUNDS); left > 0; left--) {
      const both = await Promise.all([round(crew), pause(OFFSET_MS).then(() => round(bare))]);
      for (const [side, one] of both.entries()) samples[side].push(one);
    }
    const row = (what, field, show, goal) => {
      const [result, floor] = samples.map((each) => show(median(each.map((one) => one[field]))));
      return { what, result, floor, goal };
    };
    const showTime = (value) => `${ms(value)}, ${times(value / pathMs)}`;
    rows.push(
      row(`${name} of ${WORK_MS / 1000} s`, "tookMs", showTime, "≤ 1.05 × the critical path"),
      row("  model calls", "model", String, String(list.length + 2)),
      row("  Feishu calls", "feishu", String, feishuGoal),
    );
  }
  await rig.close();
  return [...rows, await bareCrewRow(rig, options)];
}

async function bareCrewRow(rig, options) {
  const crew = await (await rig.bareCrew(options)).start();
  crew.script = ({ last }) => (last === "task" ? pause(WORK_MS, ANSWER) : ANSWER);
  await round(crew);
  const samples = [];
  for (let left = rig.scaled(ROUNDS); left > 0; left--) samples.push((await round(crew)).tookMs);
  const tookMs = median(samples);
  return {
    what: "Three independent tasks by four bare bots, with the same calls and synced writes",
    result: `${ms(tookMs)}, ${times(tookMs / WORK_MS)}`,
  };
}

/** In a new group, whose rate limit is untouched. */
async function round(crew) {
  const [model, feishu] = [crew.model.requests.length, crew.feishu.calls.length];
  const tookMs = await timeAnswer(crew, crew.group(), JOB);
  return { tookMs, model: crew.model.requests.length - model, feishu: crew.feishu.calls.length - feishu };
}
