import { percentile } from "../timing.js";

/** One bot at a time, from its spawn until Feishu can push to it. */
export async function start({ crew }) {
  const timesMs = [];
  for (const id of Object.keys(crew.apps)) {
    const spawnedAt = performance.now();
    await crew.start(id);
    timesMs.push(performance.now() - spawnedAt);
  }
  return [
    [`start → connected, median of ${timesMs.length} bots`, `${percentile(timesMs, 50).toFixed(0)} ms`],
  ];
}
