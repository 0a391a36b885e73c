import { expect, test } from "vitest";
import { memoryDisk } from "../simulation/memory-store.js";
import { storeContract } from "./contract.js";
import { addRun, CHAT, runId, sampleRun } from "./samples.js";

storeContract((clock) => memoryDisk(clock).open);

test("shows its chats and archived runs to the simulator", async () => {
  const disk = memoryDisk();
  const chat = await disk.open().update(CHAT, addRun(runId(1)));
  await disk.open().archive(sampleRun(runId(2)));
  expect(disk.chats()).toEqual([chat]);
  expect(disk.runs()).toEqual([sampleRun(runId(2))]);
});
