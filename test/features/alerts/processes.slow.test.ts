import { expect, onTestFinished, test } from "vitest";
import { ALERTS } from "../../../src/features/alerts/incidents.js";
import { cli } from "../../cli/support.js";
import { setUpCrew, until } from "../../support/crew.js";

test("an alert is sent once, though its sender is killed before it learns that Feishu took it", async () => {
  const crew = await setUpCrew({ apps: { lead: {}, coder: {} } });
  onTestFinished(() => crew.close());
  const { feishu, ann, store } = crew;
  const limits = { alertAfterSeconds: 1 };
  crew.write("crew.yaml", JSON.stringify({ admins: [ann.unionId], language: "en" }));
  await crew.start("lead");
  // Only the coder is quick to alert, so that its own start on a busy machine is no incident.
  crew.write("crew.yaml", JSON.stringify({ admins: [ann.unionId], language: "en", limits }));
  await crew.start("coder");
  const toldOfLead = () =>
    Object.values(crew.apps)
      .flatMap((app) => feishu.transcript(feishu.directChat(ann, app)))
      .toSorted((a, b) => a.createdAt - b.createdAt)
      .map(({ text }) => text)
      .filter((text) => text.includes("(lead)"));
  const untilTold = (count) =>
    until(`message ${count}`, async () => {
      const { notices } = await store.readDocument("crew", ALERTS, "all");
      return toldOfLead().length >= count && notices.length === 0;
    });

  const killed = new Promise((resolve) =>
    feishu.onMessage(({ text }) => /\(lead\) is not running/.test(text) && resolve(crew.kill("coder"))),
  );
  await crew.kill("lead");
  await killed;
  await crew.start("coder");
  await untilTold(1);
  expect((await cli(["status"], crew.env)).stdout).toMatch(/Open incident: .*\(lead\) is not running/);
  await crew.start("lead");
  await untilTold(2);
  expect(toldOfLead()).toEqual([
    expect.stringContaining("is not running"),
    expect.stringContaining("is back"),
  ]);
});
