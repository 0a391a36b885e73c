import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadCrew } from "../../../src/cli/crew.js";
import { startConsole } from "../../../src/console/server.js";
import { FEATURES } from "../../../src/features/index.js";
import { openLog } from "../../../src/support/log.js";
import { cli } from "../../cli/support.js";
import { browserRefusal, openBrowser } from "../../support/browser.js";
import { startCrew } from "../../support/in-process.js";
import { scopes, votesOf } from "./support.js";

const TOKEN = "t".repeat(48);

test("the page lists what went badly, and its draft is the command's, which `eval` runs", async (context) => {
  context.skip(browserRefusal !== undefined, browserRefusal);
  const crew = await startCrew({ apps: { lead: { scopes } }, files: { "crew.yaml": "language: en" } });
  onTestFinished(() => crew.close());
  const { feishu, store, clock, ann, bo } = crew;
  const [sales, support] = [crew.group({ name: "Sales" }), crew.group({ name: "Support" })];
  crew.script = () => "It is 41.";
  await crew.ask(sales, "@队长 Hello");
  const { run, answer } = await crew.ask(sales, "@队长 What is <b>6 × 7</b>?");
  feishu.react(answer, ann, "ThumbsDown");
  feishu.react(answer, bo, "THUMBSUP");
  expect(await votesOf(crew, run)).toEqual([1, 1]);
  crew.script = () => ({ status: 401 });
  await crew.ask(support, "@队长 Sum up the tickets");

  const server = await startConsole(
    { features: FEATURES, crew: loadCrew(crew.dir, crew.env), store, clock, log: openLog("silent", []) },
    { host: "127.0.0.1", port: 0 },
    TOKEN,
  );
  const browser = await openBrowser();
  onTestFinished(() => browser.close().then(() => server.close()));
  const page = await browser.newPage({ locale: "en", permissions: ["clipboard-read", "clipboard-write"] });
  const button = (name) => page.getByRole("button", { name, exact: true });
  const rows = () => page.locator("tbody tr").allInnerTexts();
  await page.goto(`http://127.0.0.1:${server.address.port}/?token=${TOKEN}`);
  await page.getByRole("link", { name: "Feedback" }).click();
  const [failed, disliked] = [/Sum up the tickets[^]*Failed/, /<b>6 × 7<\/b>\?\s+1\s+1\s+Done/].map(
    (pattern) => expect.stringMatching(pattern),
  );
  await expect.poll(rows).toEqual([failed, disliked]);
  await page.getByLabel("Chat", { exact: true }).selectOption(sales.id);
  await expect.poll(rows).toEqual([disliked]);

  await page.getByRole("link", { name: "6 × 7" }).click();
  await expect
    .poll(() => page.locator(".feedback").innerText())
    .toMatch(/^1\s+1\s+安然, who asked, disliked/);
  await button("Eval job").click();
  await button("Copy").click();
  await page.getByText("Copied.").waitFor();
  const printed = await cli(["eval-draft", run.id], crew.env);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(printed.stdout);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download job.yaml").click()]);
  await download.saveAs(join(crew.dir, "evals", `run-${run.id}`, download.suggestedFilename()));

  crew.script = () => "It is 42.";
  const { code, stdout } = await cli(["eval", "--only", `run-${run.id}`, "--json"], crew.env);
  expect([code, JSON.parse(stdout).jobs[0].failed[0].reasons]).toEqual([
    1,
    [expect.stringContaining("TODO")],
  ]);
  expect(await cli(["eval-draft", "unknown"], crew.env)).toMatchObject({ code: 1, stdout: "" });
});
