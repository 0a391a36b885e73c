import { expect, test } from "vitest";
import { loadConversation } from "../../src/runtime/turn/conversation-messages.js";
import { wordingOf } from "../../src/runtime/wording/wording.js";

test("of 300 live runs, only those that can be shown are read, and each only once", async () => {
  const read = [];
  const runs = Array.from({ length: 300 }, (_, at) => ({
    id: `r${at}`,
    createdAt: at,
    owner: "lead",
    place: { chat: "oc_1" },
    origin: { kind: "person" },
    requester: { name: "安然", unionId: "on_1" },
    log: [],
    tasks: {
      t0: {
        id: "t0",
        via: "request",
        state: "running",
        executor: { kind: "bot" },
        waits: {},
        steps: [],
        get input() {
          read.push(at);
          return `第${at}问`;
        },
      },
    },
  }));
  const store = {
    read: async () => ({ id: "oc_1", runs: Object.fromEntries(runs.map((run) => [run.id, run])) }),
    readDocument: async () => ({ exchanges: [] }),
  };
  const wording = wordingOf({ language: "zh", bots: [], limits: {}, timezone: "UTC" });
  const load = () => loadConversation(runs[299], "lead", { store, wording, tokensMax: 400 }, () => {});

  const [{ content }] = await load();
  const shown = content.match(/第\d+问/g);
  expect(shown.at(-1)).toBe("第298问");
  expect(content).toContain(`[Cut: ${299 - shown.length} earlier exchanges`);
  await load();
  expect(read.length).toBeLessThanOrEqual(shown.length + 3);
});
