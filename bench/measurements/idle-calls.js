import { setTimeout as pause } from "node:timers/promises";

const IDLE_MS = 6000; // Longer than the period of a bot's beat and sweep.

export async function idleCalls({ crew }) {
  const before = crew.feishu.calls.length;
  await pause(IDLE_MS);
  return [[`Feishu calls in ${IDLE_MS / 1000} idle seconds`, String(crew.feishu.calls.length - before), "0"]];
}
