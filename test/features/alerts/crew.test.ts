import { expect, onTestFinished, test } from "vitest";
import { loadCrew } from "../../../src/cli/crew.js";
import { ALERTS } from "../../../src/features/alerts/incidents.js";
import { alerts } from "../../../src/features/alerts/index.js";
import { API_KEY, setUpCrew, until } from "../../support/in-process.js";

const ALERT_MS = 60_000;
const STEP_MS = 5000;
const NO_MONEY = {
  status: 402,
  body: { error: { message: `No balance for ${API_KEY} <at user_id="all"></at>` } },
};

/** A started crew, in which both people are admins. */
async function watchedCrew(bots, { settings, files } = {}) {
  const crew = await setUpCrew({ apps: Object.fromEntries(bots.map((id) => [id, {}])), files });
  onTestFinished(() => crew.close());
  const { feishu, store, clock, ann, bo } = crew;
  const limits = { alertAfterSeconds: ALERT_MS / 1000 };
  const admins = [ann.unionId, bo.unionId];
  crew.write("crew.yaml", JSON.stringify({ admins, language: "en", cards: false, limits, ...settings }));

  /** Moves the clock on, no faster than the living bots' heartbeats. */
  async function step() {
    clock.advance(STEP_MS);
    await until("the heartbeats", async () => {
      for (const { bot, at } of await store.presences()) {
        if (clock.now() - at > 2 * STEP_MS && (await store.isOccupied(bot))) return void clock.advance(1000);
      }
      return true;
    });
  }
  const told = (admin = ann) =>
    Object.values(crew.apps)
      .flatMap((app) => feishu.transcript(feishu.directChat(admin, app)))
      .toSorted((a, b) => a.createdAt - b.createdAt);
  return Object.assign(await crew.start(), {
    told,
    texts: (admin) => told(admin).map(({ text }) => text),
    stored: () => store.readDocument("crew", ALERTS, "all"),
    async pass(ms) {
      for (const end = clock.now() + ms; clock.now() < end;) await step();
    },
    async passUntil(what, probe) {
      for (const end = clock.now() + 10 * ALERT_MS; !(await probe()); await step())
        if (clock.now() > end) throw new Error(`gave up waiting for ${what}`);
    },
    /** Until both admins have so many messages, and none is on its way. */
    untilTold: (count) =>
      crew.passUntil(
        `message ${count}`,
        async () =>
          [ann, bo].every((admin) => told(admin).length >= count) &&
          (await crew.stored()).notices.length === 0,
      ),
  });
}

test("two workers see the lead stay down, and each admin is told once of the start and once of the end", async () => {
  const crew = await watchedCrew(["lead", "coder", "tester"]);
  await crew.pass(STEP_MS);
  const callsBefore = crew.feishu.calls.length;
  await crew.kill("lead");
  await crew.pass(ALERT_MS / 2);
  expect([crew.feishu.calls.length, crew.model.requests.length]).toEqual([callsBefore, 0]);
  await crew.untilTold(1);
  const context = { crew: loadCrew(crew.dir, crew.env), store: crew.store };
  expect(await alerts.status(context)).toEqual({
    lines: [expect.stringContaining("(lead) is not running")],
    fields: { incidents: [{ kind: "bot", cause: "gone", bot: "lead", since: expect.any(Number) }] },
  });
  expect((await alerts.metrics(context))[0].samples.map(({ value }) => value)).toEqual([1, 0]);

  await crew.kill("coder");
  await crew.start("coder");
  await crew.pass(1.5 * ALERT_MS);
  await crew.start("lead");
  await crew.untilTold(2);
  for (const admin of [crew.ann, crew.bo])
    expect(crew.texts(admin)).toEqual([
      expect.stringMatching(/\(lead\) is not running[^]*feishu-crew logs lead/),
      expect.stringContaining("(lead) is back"),
    ]);
  expect(await alerts.status(context)).toEqual({ lines: [], fields: {} });
});

test("a stop, a restart and a reboot of the whole crew raise no alert", async () => {
  const crew = await watchedCrew(["lead", "coder"]);
  await crew.kill("coder", "SIGTERM");
  await crew.pass(1.5 * ALERT_MS);
  await crew.start("coder");
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    await Promise.all(["lead", "coder"].map((id) => crew.kill(id, signal)));
    crew.clock.advance(10 * ALERT_MS);
    await crew.start("lead");
    await crew.pass(ALERT_MS / 3);
    await crew.start("coder");
  }
  await crew.pass(1.5 * ALERT_MS);
  expect([crew.texts(), (await crew.stored()).incidents]).toEqual([[], {}]);
});

test("a lone bot says afterwards that it was down, unless it was stopped, and reports its own crash loop", async () => {
  const crew = await watchedCrew(["lead"], { settings: { language: "zh" } });
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    await crew.kill("lead", signal);
    crew.clock.advance(10 * ALERT_MS);
    await crew.start();
  }
  await crew.untilTold(1);
  for (let crashes = 0; crashes < 3; crashes++) {
    await crew.pass(ALERT_MS / 2);
    await crew.kill("lead");
    await crew.start();
  }
  await crew.untilTold(3);
  expect(crew.texts()).toEqual(
    ["没有正常退出", "反复崩溃", "已恢复"].map((part) => expect.stringContaining(part)),
  );
});

test.each([
  ["is not available to the admins", 230013],
  ["lacks the scope to send", 99991672],
])("an app that %s does not swallow the alert", async (_, code) => {
  const crew = await watchedCrew(["lead", "coder"]);
  const when = (body) => [crew.ann.unionId, crew.bo.unionId].includes(body.receive_id);
  crew.feishu.failNext({ route: "send", app: crew.apps.lead, code, times: Infinity, when });
  // With the coder stopped, the lead is the first to try.
  await crew.kill("coder", "SIGTERM");
  crew.script = () => NO_MONEY;
  await crew.ask(crew.group(), "@队长 hello");
  await crew.passUntil("the lead's try", () =>
    crew.logs.some(({ chat, level }) => chat === "crew" && level >= 50),
  );
  await crew.start("coder");
  await crew.untilTold(1);
  expect(crew.told().map(({ sender }) => sender)).toEqual([crew.apps.coder]);
});

test("an empty balance is told though the fallback answers, and is over at another bot's next call", async () => {
  const bot = (more) => `---\n${more}\ndescription: Helps\n---\nYou help.`;
  const files = {
    "bots/lead.md": bot("name: 队长\nrole: lead\nfallback: spare"),
    "bots/coder.md": bot("name: 开发"),
  };
  const crew = await watchedCrew(["lead", "coder"], { files });
  const chat = crew.group();
  const failWith = (failure) => (crew.script = ({ model }) => (model === "spare" ? "saved" : failure));
  failWith({ status: 429, body: { error: { message: "Rate limit reached" } } });
  await crew.ask(chat, "@队长 one");
  expect((await crew.stored()).incidents).toEqual({});

  failWith(NO_MONEY);
  for (const text of ["two", "three"])
    expect((await crew.ask(chat, `@队长 ${text}`)).answer.text).toBe("saved");
  await crew.untilTold(1);
  expect(crew.texts()).toEqual([
    expect.stringMatching(/balance or quota for scripted \(127[^]*402[^]*Top up/),
  ]);
  expect(crew.told()[0].mentionsAll).toBe(false);
  expect(JSON.stringify([crew.texts(), await crew.stored()])).not.toContain(API_KEY);

  crew.script = () => "fine";
  await crew.ask(chat, "@开发 four", { owner: "coder" });
  await crew.untilTold(2);
  expect(crew.texts(crew.bo).slice(1)).toEqual([expect.stringContaining("works again")]);
});

test("the incident of a model that the key may not use ends when the model is replaced", async () => {
  const crew = await watchedCrew(["lead"]);
  crew.script = () => ({ status: 403, body: { error: { message: "No access to this model" } } });
  await crew.ask(crew.group(), "@队长 hello");
  await crew.untilTold(1);
  await crew.kill("lead", "SIGTERM");
  crew.env.OPENAI_MODEL = "another";
  await crew.start();
  await crew.untilTold(2);
  expect(crew.texts()[1]).toContain("no longer use scripted");
});

test("starts that Feishu refuses do not count as crashes", async () => {
  const crew = await watchedCrew(["lead"]);
  await crew.kill("lead", "SIGTERM");
  const [presence] = await crew.store.presences();
  await crew.store.announce({ ...presence, link: { state: "failed", detail: "wrong secret" } });
  crew.clock.advance(10 * ALERT_MS);
  await crew.start();
  await crew.pass(ALERT_MS / 2);
  expect([await crew.stored(), crew.texts()]).toEqual([ALERTS.empty(), []]);
});

test("an alert that retention has erased is not sent again while another admin waits for it", async () => {
  const crew = await watchedCrew(["lead", "coder"]);
  const when = (body) => body.receive_id === crew.bo.unionId;
  const mend = crew.feishu.failNext({ route: "send", code: 99991672, times: Infinity, when });
  crew.script = () => NO_MONEY;
  await crew.ask(crew.group(), "@队长 hello");
  await crew.passUntil("the first admin's alert to be archived", async () =>
    (await crew.store.runs({ chat: "crew", count: 9 })).runs.some(({ requester }) =>
      requester.endsWith(crew.ann.unionId.slice(-4)),
    ),
  );
  await crew.store.eraseTexts(Date.now() + 100 * ALERT_MS, async () => {});
  await crew.pass(ALERT_MS / 2);
  mend();
  await crew.untilTold(1);
  expect(crew.texts()).toHaveLength(1);
});

test("a refused key is logged where there is no admin, and its incident ends when the key is replaced", async () => {
  const crew = await watchedCrew(["lead"], { settings: { admins: [] } });
  const logged = () => crew.logs.filter(({ msg }) => msg.startsWith("incident"));
  await crew.kill("lead", "SIGTERM");
  crew.env.OPENAI_API_KEY = "sk-a-key-that-was-revoked";
  await crew.start();
  await crew.ask(crew.group(), "@队长 hello");
  await until("the incident", () => logged().length > 0);
  await crew.kill("lead", "SIGTERM");
  delete crew.env.OPENAI_API_KEY;
  await crew.start();
  await until("its end", () => logged().length > 1);
  expect(logged().map(({ msg, problem }) => [msg, problem.cause])).toEqual(
    ["opened", "removed"].map((event) => [
      `incident: ${event}; nobody is told, since crew.yaml has no admins`,
      "key",
    ]),
  );
});
