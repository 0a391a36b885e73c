// Loaded into each measured process, to tell its parent what it has used.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

process.on("message", ({ collect }) => {
  if (collect) {
    setFlagsFromString("--expose-gc");
    runInNewContext("gc(); gc()");
  }
  const { rss, heapUsed } = process.memoryUsage();
  const { userCPUTime, systemCPUTime, maxRSS, fsWrite } = process.resourceUsage();
  process.send({
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    rssBytes: rss,
    peakBytes: maxRSS * 1024,
    heapBytes: heapUsed,
    writtenBytes: fsWrite * 512,
  });
});
