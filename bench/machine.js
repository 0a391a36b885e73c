import { availableParallelism, cpus, loadavg } from "node:os";

/** What a figure was taken on. The load is that of the last minute, ours included. */
export function machine() {
  const cores = `${availableParallelism()} cores (${cpus()[0]?.model.trim() ?? process.arch})`;
  return `${cores}, ${process.platform}, Node ${process.versions.node}, load average ${loadavg()[0].toFixed(1)}`;
}
