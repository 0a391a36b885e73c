import { afterAll, beforeAll, expect, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { FEATURES } from "../../src/features/index.js";
import { createCommit } from "../../src/runtime/engine/commit.js";
import { request } from "../core/support.js";
import { until } from "../support/crew.js";
import { setUpCrew } from "../support/in-process.js";

let crew;

beforeAll(async () => {
  crew = await setUpCrew();
  await crew.start("lead");
});
afterAll(() => crew?.close());

test("a command from a newer release fails its own task, and the chat goes on", async () => {
  const chat = crew.group();
  const { id } = chat;
  const commit = createCommit(
    { store: crew.store, clock: crew.clock, crew: loadCrew(crew.dir, crew.env) },
    () => {},
  );
  const run = "00000000000000aa";
  const executor = { kind: "command", name: "teleport", args: { to: "Mars" } };
  const place = { chat: id, direct: false };
  await commit(id, { type: "requested", request: request({ run, place, executor, messageId: undefined }) });
  const { tasks } = await until("its end", () => crew.store.archived(run));
  expect(tasks.t0.report.reason.detail.en).toContain('no command "teleport"');
  crew.script = () => "在";
  expect((await crew.ask(chat, "@队长 在吗")).answer.text).toBe("在");
});

test.each(FEATURES.map(({ name }) => name))("without %s, a bot answers a plain request", async (name) => {
  await crew.kill("lead");
  crew.features = FEATURES.filter((feature) => feature.name !== name);
  crew.script = () => "你好";
  await crew.start("lead");
  expect((await crew.ask(crew.group(), "@队长 你好")).answer.text).toBe("你好");
});
