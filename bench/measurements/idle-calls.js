import { setTimeout as pause } from "node:timers/promises";

const IDLE_MS = 10_000; // Two of a bot's beats and sweeps.

export async function idleCalls({ crew }) {
  const before = crew.feishu.calls.length;
  await pause(IDLE_MS);
  return [[`Feishu calls in ${IDLE_MS / 1000} idle seconds`, String(crew.feishu.calls.length - before), "0"]];
}
