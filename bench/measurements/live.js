import { isLive } from "../../dist/core/state.js";
import { until } from "../../test/support/crew.js";
import { ms, times } from "../figures.js";
import { handingOut, JOB, THREE_TASKS } from "../jobs.js";
import { ANSWER, doneRun, median, timed } from "../timing.js";

const RUNS = 300;
const ROUNDS = 3;
const SHAPES = { "a reply each": () => ANSWER, "three tasks each": handingOut(THREE_TASKS) };

/** Many requests at once in one chat, which all share its state. The floor is a tenth as many. */
export async function live(rig) {
  const many = rig.scaled(RUNS);
  const few = Math.ceil(many / 10);
  const crew = await (await rig.crew()).start();
  const rows = [];
  for (const [name, script] of Object.entries(SHAPES)) {
    crew.script = script;
    // Without this the few would pay for the compiler, and flatter the ratio.
    await timeForEach(crew, few * 2);
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) samples.push(await timeForEach(crew, few));
    const [result, floor] = [await timeForEach(crew, many), median(samples)];
    rows.push({
      what: `Time for each of ${many} live runs in one chat, ${name}`,
      result: `${ms(result)}, ${times(result / floor)}`,
      floor: `${ms(floor)} for each of ${few}`,
      goal: "≤ 1.5 ×",
    });
  }
  return rows;
}

async function timeForEach(crew, count) {
  const chat = crew.group();
  let requests;
  const tookMs = await timed(async () => {
    const answered = answers(crew, chat, count);
    requests = Array.from({ length: count }, (_, at) => crew.feishu.say(chat, crew.ann, `${JOB} ${at}`));
    await answered;
    // A run is live until it is archived. Without this, the few would leave most of that work out.
    await until("the end of the runs", async () => !isLive(await crew.store.read(chat.id)));
  });
  for (const request of requests) await doneRun(crew, request);
  return tookMs / count;
}

function answers(crew, chat, count) {
  return new Promise((resolve) => {
    let left = count;
    const stopListening = crew.feishu.onMessage((post) => {
      if (post.chat !== chat.id || post.sender !== crew.apps.lead || !post.text.includes(ANSWER)) return;
      if (--left > 0) return;
      stopListening();
      resolve();
    });
  });
}
