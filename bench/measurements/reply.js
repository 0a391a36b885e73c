import { percentile, timeAnswer } from "../timing.js";

const WARM_UP = 20;
const MESSAGES = 200;
const ANSWER = "你好，有什么可以帮你？";

/** One after another in one group, so that each turn starts with a longer conversation. */
export async function reply({ crew }) {
  crew.script = () => ANSWER;
  const chat = crew.group();
  const timesMs = [];
  for (let sent = 0; sent < WARM_UP + MESSAGES; sent++) {
    timesMs.push(await timeAnswer(crew, chat, `@队长 你好 ${sent}`, ANSWER));
  }
  const at = (percent) => `${percentile(timesMs.slice(WARM_UP), percent).toFixed(1)} ms`;
  return [
    ["message in → reply posted, the first", `${timesMs[0].toFixed(0)} ms`],
    [`message in → reply posted, median of ${MESSAGES}`, at(50), "under 50 ms"],
    [`message in → reply posted, p99 of ${MESSAGES}`, at(99)],
  ];
}
