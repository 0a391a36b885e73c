import { mb, ms, times } from "../figures.js";
import { handingOut, JOB, THREE_TASKS } from "../jobs.js";
import { total, usageOf } from "../rig.js";
import { ANSWER, answered, doneRun, timed } from "../timing.js";

const CHATS = 200;

/** For each run, the bare bot answers as many messages as the crew makes model calls. */
export async function load(rig) {
  const chats = rig.scaled(CHATS);
  const crew = await measure(await rig.crew(), handingOut(THREE_TASKS), chats, 1);
  await rig.close();
  const bare = await measure(await rig.floor(), () => ANSWER, chats, THREE_TASKS.length + 2);
  await rig.close();
  const bareCrew = await measure(await rig.bareCrew(), () => ANSWER, chats, 1);
  const row = (what, field, goal) => ({ what, result: crew[field], floor: bare[field], goal });
  const againstFloor = ({ cpuMs }) => `${ms(cpuMs)}, ${times(cpuMs / bare.cpuMs)}`;
  return [
    row(`${chats} chats at once, 3 tasks each, all done: runs a second`, "rate", "≥ 20"),
    {
      what: "  the bots' CPU time for each run",
      result: againstFloor(crew),
      floor: ms(bare.cpuMs),
      goal: "≤ 4 × the floor",
    },
    {
      what: "    that of four bare bots, with the same calls and synced writes",
      result: againstFloor(bareCrew),
    },
    row("  the emulator's, on the same cores", "emulator"),
    row("  the lead's peak memory", "peak"),
  ];
}

async function measure(crew, script, count, messages) {
  crew.script = script;
  await crew.start();
  const requests = [];
  async function ask(chat) {
    for (let sent = 0; sent < messages; sent++) requests.push((await answered(crew, chat, JOB)).request);
  }
  await ask(crew.group());

  const chats = Array.from({ length: count }, () => crew.group());
  const [before, ownBefore] = [await usageOf(crew), process.cpuUsage()];
  const tookMs = await timed(() => Promise.all(chats.map(ask)));
  const { user, system } = process.cpuUsage(ownBefore);
  for (const request of requests) await doneRun(crew, request);
  const after = await usageOf(crew);
  return {
    rate: ((1000 * count) / tookMs).toFixed(1),
    cpuMs: (total(after, "cpuMs") - total(before, "cpuMs")) / count,
    emulator: ms((user + system) / 1000 / count),
    peak: mb(after[0].peakBytes),
  };
}
