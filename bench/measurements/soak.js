import { mb, number } from "../figures.js";
import { handingOut, HELLO, JOB, ONE_TASK } from "../jobs.js";
import { usageOf } from "../rig.js";
import { ANSWER, timeAnswer } from "../timing.js";

const WARM_UP = 1000;
const RUNS = 10_000;
const CHATS = 100;
const TASK_EVERY = 7;

/** One run at a time, round the chats. Some hand out a task, so that a worker's heap is measured too. */
export async function soak(rig) {
  const [lead, worker] = await measure(rig, await rig.crew({ apps: { lead: {}, coder: {} } }), true);
  await rig.close();
  const [floor] = await measure(rig, await rig.floor(), false);
  const goal = "≤ +10 %";
  return [
    { what: `${number(rig.scaled(RUNS))} runs in a row: heap after collection`, result: lead, floor, goal },
    { what: "  a worker's", result: worker, goal },
  ];
}

async function measure(rig, crew, withTasks) {
  await crew.start();
  const chats = Array.from({ length: rig.scaled(CHATS) }, () => crew.group());
  async function heapsAfter(runs) {
    for (let run = 0; run < rig.scaled(runs); run++) {
      const isJob = withTasks && run % TASK_EVERY === 0;
      crew.script = isJob ? handingOut(ONE_TASK) : () => ANSWER;
      await timeAnswer(crew, chats[run % chats.length], isJob ? JOB : HELLO);
      crew.model.requests.length = 0; // They would come to hundreds of MB.
    }
    return (await usageOf(crew, { collect: true })).map(({ heapBytes }) => heapBytes);
  }
  const [before, after] = [await heapsAfter(WARM_UP), await heapsAfter(RUNS)];
  const percent = new Intl.NumberFormat("en-US", { signDisplay: "always", maximumFractionDigits: 1 });
  return before.map((was, at) => `${mb(was)}, ${percent.format(100 * (after[at] / was - 1))} %`);
}
