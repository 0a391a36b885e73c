// Loaded into each measured process, to tell its parent what it has used.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let session;

/** Gives the profile when it stops. */
async function switchProfiler(action) {
  if (action === "start") {
    session = new (await import("node:inspector/promises")).Session();
    session.connect();
    await session.post("Profiler.enable");
  }
  return (await session.post(`Profiler.${action}`)).profile;
}

async function answer({ collect, profiler }) {
  if (collect) {
    setFlagsFromString("--expose-gc");
    runInNewContext("gc(); gc()");
  }
  const { rss, heapUsed } = process.memoryUsage();
  const { userCPUTime, systemCPUTime, maxRSS, fsWrite } = process.resourceUsage();
  process.send({
    profile: profiler && (await switchProfiler(profiler)),
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    rssBytes: rss,
    peakBytes: maxRSS * 1024,
    heapBytes: heapUsed,
    writtenBytes: fsWrite * 512,
  });
}

process.on("message", (message) => void answer(message));
