import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startConsole } from "../../../src/console/server.js";
import { FEATURES } from "../../../src/features/index.js";
import { browserRefusal, openBrowser } from "../../support/browser.js";
import { used } from "../flows/stats/support.js";
import { at, COMMAND, ended, log, NOW, openCrew, stage, TRIGGERED } from "./support.js";

const TOKEN = "t".repeat(48);
let dir, it, server, browser, page, origin;

beforeAll(async () => {
  if (browserRefusal) return;
  dir = mkdtempSync(join(tmpdir(), "crew-"));
  it = await openCrew(dir);
  server = await startConsole({ ...it, features: FEATURES, log }, { host: "127.0.0.1", port: 0 }, TOKEN);
  origin = `http://127.0.0.1:${server.address.port}`;
  browser = await openBrowser();
  // The browser is in another time zone than the crew, and on another date.
  page = await browser.newPage({ locale: "en", timezoneId: "America/Los_Angeles", reducedMotion: "reduce" });
  page.setDefaultTimeout(15_000);
  await page.clock.install();
  await page.goto(`${origin}/?token=${TOKEN}`);
  await page.getByRole("link", { name: "Figures" }).waitFor();
});

beforeEach((context) => context.skip(browserRefusal !== undefined, browserRefusal));

afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  await it?.store.close();
  if (dir) rmSync(dir, { recursive: true });
});

/** Each test has a chat of its own. */
const open = (chat) => page.goto(`${origin}/#/figures?chat=${chat}`);
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const shown = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
const tile = (section, text) => shown(`.${section} .tiles div`, text);
const chart = (name) => page.locator(".requests").getByRole("img", { name }).getAttribute("aria-label");

test("the median of an even number of requests is halfway between the middle two", async () => {
  await it.archive(...[1, 2, 4, 50].map((seconds) => ended(NOW, { chat: "oc_median", seconds })));
  await open("oc_median");
  await tile("requests", /^Median time3s /);
  expect(await chart("Median time")).toBe("Median time. 03-10: Median time 3s");
});

test("the chosen period holds for all tiles, which stay fresh, and only requests count", async () => {
  const chat = "oc_period";
  await it.archive(
    ended(at("03-03 23:59"), { chat, ...stage("failed") }),
    ended(at("03-04 00:00"), { chat, ...stage() }),
    ended(NOW, { chat }),
    ended(NOW, { chat, ...COMMAND }),
    ended(NOW, { chat, ...TRIGGERED }),
  );
  await open(chat);
  await tile("stages", "First pass50% 1/2");
  await press("7 days");
  await tile("stages", "First pass100% 1/1");
  await tile("requests", "Requests2 Done 2");
  expect(await page.locator(".caption").innerText()).toBe("7 days, 2030-03-04 to 2030-03-10 (Asia/Shanghai)");
  await shown("tr", /^Schedules and webhooks1/);
  await tile("requests", "Tokens22,000 Cached 0% · without schedules and webhooks");
  await shown(".spend .hint", "33,000 tokens less than the table of requests");

  await it.archive(ended(NOW, { chat, ...stage("failed") }));
  await page.clock.fastForward(30_000);
  await tile("stages", "First pass50% 1/2");
  await tile("requests", "Requests3 ");
  await press("Today");
  await tile("stages", "First pass0% 0/1");
});

test("a model without a price gives an unknown cost, in the figures and on its run's page", async () => {
  const chat = "oc_price";
  const unpriced = ended(NOW, { chat, root: used(500, 500, 0, "new-model") });
  await it.archive(ended(at("03-09 12:00"), { chat }), ended(NOW, { chat }), unpriced);
  await open(chat);
  await tile("requests", "Costunknown");
  await shown(".banner", "Add new-model to prices");
  expect(await chart("Cost")).toBe("Cost. 03-09: Cost 0.03. 03-10: Cost unknown");
  await page.goto(`${origin}/#/runs/${unpriced.id}`);
  await shown(".tiles div", "Costunknown No price for new-model");
});

test("a damaged run gives the rest, and a line about it", async () => {
  const [good, damaged] = [1, 2].map(() => ended(NOW, { chat: "oc_damage", ...stage() }));
  await it.archive(good, damaged);
  writeFileSync(it.runFile(damaged), "{");
  await open("oc_damage");
  await tile("stages", "First pass100% 1/1");
  expect(await page.locator(".banner").allInnerTexts()).toEqual([
    `Run ${damaged.id} cannot be read, so some figures leave it out.`,
  ]);
});

test("spend is shown against the caps, by chats' names, and in the page's language", async () => {
  await it.name("oc_team", "产品研发群");
  await it.spend("2030-03-09", [["oc_team", "on_bo", "big", 250_000, 20_000, 200_000]]);
  await it.spend("2030-03-10", [["oc_team", "on_ann", "big", 500_000, 0]], ["on_ann"]);
  await open("");
  await tile("spend", "Today, of the crew's cap50%");
  await shown(".spend tr", /^产品研发群770,000/);
  expect(await page.locator(".spend .cap").textContent()).toBe("The crew's cap 1M");
  await press("中文");
  await shown(".spend tr", /^安然.*125%（已解除）/);
});
