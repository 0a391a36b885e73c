import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { startConsole } from "../../src/console/server.js";
import { startModel } from "../../src/playground/emulator/model/server.js";
import { playgroundScript } from "../../src/playground/script/index.js";
import { openLog } from "../../src/support/log.js";
import { BOTS, MAIN } from "../cli/support.js";
import { ALL_SCOPES } from "../feishu/support.js";
import { browserRefusal, linkIn, openBrowser } from "../support/browser.js";
import { API_KEY, gate, plan, until } from "../support/crew.js";
import { startCrew } from "../support/in-process.js";

let dir, model, playground, browser, page, link;
/** Overrides the playground's script whenever it gives a reply. */
let script;
const [requests, complaints] = [[], []];

beforeAll(async () => {
  if (browserRefusal) return;
  model = await startModel(async (request) => (await script?.(request)) ?? playgroundScript(request));
  dir = mkdtempSync(join(tmpdir(), "crew-"));
  mkdirSync(join(dir, "bots"));
  const files = { ...BOTS, "crew.yaml": "language: en\nprices: {m: {input: 2, output: 8}}\n" };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(dir, path), text);
  // No input, as under a service manager: it must stay up for the browser.
  playground = spawn(process.execPath, [MAIN, "launch", "--dir", dir], {
    env: { PATH: process.env.PATH, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: API_KEY, OPENAI_MODEL: "m" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  playground.closed = once(playground, "close");
  let output = "";
  playground.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  browser = await openBrowser();
  page = await browser.newPage({ locale: "en", reducedMotion: "reduce" });
  page.setDefaultTimeout(60_000);
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (line) => /Content Security|Trusted/i.test(line.text()) && complaints.push(line.text()));
  link = await until("the link", () => linkIn(output));
});

beforeEach((context) => context.skip(browserRefusal !== undefined, browserRefusal));

afterEach(() => {
  script = undefined;
  const elsewhere = requests.filter((url) => new URL(url).origin !== new URL(link).origin);
  if (elsewhere.length + complaints.length > 0) throw new Error([...elsewhere, ...complaints].join("\n"));
});

afterAll(async () => {
  playground?.kill();
  await Promise.all([playground?.closed, browser?.close(), model?.close()]);
  if (dir) rmSync(dir, { recursive: true });
});

const button = (name) => page.getByRole("button", { name, exact: true });
const texts = (selector) => page.locator(selector).allInnerTexts();
const shown = (selector, hasText) => page.locator(selector, { hasText }).last().waitFor();
const follow = (name, within = page) => within.getByRole("link", { name, exact: true }).click();
const open = (name) => follow(name, page.getByRole("navigation"));

async function say(text) {
  await open("Playground");
  await page.getByRole("textbox").fill(text);
  await button("Send").click();
}

/** Keeps the worker at its task until the gate opens. */
function holdWorker() {
  const held = gate();
  script = ({ system }) => (system.includes("(id: web)") ? held : undefined);
  return held;
}

test("without the token the page says how to get it, and with it the address bar forgets it", async () => {
  await page.goto(new URL(link).origin);
  await shown(".empty", "feishu-crew console --link");
  await page.goto(link);
  await shown(".welcome", "Watch the crew work");
  expect(page.url()).not.toContain("token");
  await page.reload();
  await shown(".welcome", "Watch the crew work");
});

test("a link with a wrong token leaves the stored one in use", async () => {
  for (const address of [`${new URL(link).origin}/?token=wrong`, new URL(link).origin]) {
    await page.goto(address);
    await shown(".welcome", "Watch the crew work");
    expect(page.url()).not.toContain("token");
  }
});

test("a collaboration ends although its worker is killed, and its page says what happened", async () => {
  const held = holdWorker();
  await page.getByRole("button", { name: "Work together" }).click();
  await button("Kill a worker").click();
  await shown(".node.bad", "Bot down");
  await shown(".kill-worker", /Web is back.* Sends kill -9 to Web/);
  held.open();
  await shown(".bubble", "1 of 1 tasks are done");
  await shown(".kill-worker", "Press it while a worker is at a task");
  expect(await texts(".bubble .mention")).toEqual(["@Boss", "@Web", "@Boss", "@You"]);

  await follow("Details →");
  await expect.poll(() => texts(".transcript .message header b")).toEqual(["You", "Boss", "Web", "Boss"]);
  expect(await texts(".rule h3")).toEqual(["A task went on after a crash"]);
  expect(await texts(".lane.critical .name b")).toEqual(["Boss", "Web"]);
  await shown(".rule .hint", "Kill a worker");
  expect(await texts(".legend .down")).toEqual(["Bot down"]);
  // The playground waits two seconds before the restart.
  expect(
    parseFloat((await page.locator(".span.down").textContent()).replace("Bot down", "")),
  ).toBeGreaterThanOrEqual(2);
  expect(await page.locator(".lane .span.tasks").count()).toBe(1);
  expect((await texts(".tiles dd")).at(-1)).toMatch(/^0\.0\d+/);
  await page.locator(".entry summary", { hasText: "team_task" }).press("Enter");
  expect(await page.locator(".entry[open]").innerText()).toMatch(/"assignee": "web"[^]*Tasks: 1 done/);
  await page.locator(".node", { hasText: "Web's part" }).press("Enter");
  await shown(".turn .entry", "You make pages.");
});

test("a button of a card answers a question", async () => {
  script = ({ messages }) => {
    const { role, content } = messages.at(-1);
    if (role === "tool") return `Heard: ${content.replace(/<.*>/g, "").trim()}`;
    return { calls: [{ name: "ask_user", arguments: { question: "Which?", choices: ["Red", "Green"] } }] };
  };
  await say("pick a colour");
  await button("Green").click();
  await shown(".bubble", "Heard: Green");
  await expect.poll(() => button("Green").count()).toBe(0);
  expect(await page.locator(".lines:focus").count()).toBe(1);

  await page.locator(".bubble", { hasText: "Heard: Green" }).getByLabel("Bad answer").click();
  await shown(".reactions [aria-pressed=true]");
  expect(await page.locator(".bubble", { hasText: "Which?" }).locator(".reactions").count()).toBe(0);
  await open("Feedback");
  await shown("tbody tr", "pick a colour");
});

test("a run is stopped from its live page, and retried from there", async () => {
  const held = holdWorker();
  await say("work together: build a shop");
  await shown(".node.busy", "Web's part");
  await follow("Details →");
  await shown("h1", "build a shop");
  await button("Stop run").click();
  await shown(".transcript .bubble", "the console");
  await shown(".turn .entry", "Earlier talk");
  expect(await texts(".head .badge")).toEqual(["Stopped"]);

  await button("Retry what is not done").click();
  await shown(".origin", "The run that it retries");
  held.open();
  await shown(".head .badge", "Done");
  await follow("The run that it retries →");
  await shown(".head", "The run that retried it");
  expect(await button("Retry what is not done").count()).toBe(0);

  await open("Runs");
  await page.getByRole("searchbox").fill("SHOP");
  await expect.poll(() => texts(".runs .badge")).toEqual(["Done", "Stopped"]);
  await page.getByRole("combobox", { name: "Status" }).selectOption("stopped");
  await expect.poll(() => texts(".runs .badge")).toEqual(["Stopped"]);
});

test("a retry of the script's collaboration does only the rest", async () => {
  const tasks = plan(["web", "Header"], ["web", "Footer", ["1"]]);
  script = ({ messages }) => {
    const { role, content } = messages.at(-1);
    if (content.includes('title="Footer">')) return "I cannot complete this.";
    return role === "user" && !content.includes("<task") ? tasks : undefined;
  };
  await say("work together: a page in two parts");
  await shown(".bubble", "1 of 2 tasks are done");
  script = undefined;
  await follow("Details →");
  await button("Retry what is not done").click();
  await shown(".transcript .bubble", "2 of 2 tasks are done");
  expect(await texts(".transcript .message header b")).toEqual(["You", "Boss", "Web", "Boss"]);
});

test("a person's words are shown as typed, and a bot's as Markdown", async () => {
  const [asked, answered] = ["*a* # b `c` &amp;", "# *d*"];
  script = ({ messages }) =>
    messages.at(-1).role === "tool"
      ? "*Noted*"
      : { calls: [{ name: "ask_user", arguments: { question: "Anything else?", choices: [answered] } }] };
  await say(asked);
  await button(answered).click();
  await shown(".bubble em", "Noted");
  const typed = `@Boss ${asked}`;
  expect((await texts(".mine .plain")).at(-1)).toBe(typed);
  expect(await texts(".quote")).toContain(`You: ${typed}`);
  await shown(".node .title", asked);

  await follow("Details →");
  await shown(".transcript em", "Noted");
  expect(await texts("h1")).toEqual([asked]);
  expect(await texts(".transcript .plain")).toEqual([typed, answered]);
});

test("after much talk the Crew page still says why a request was ignored, in Chinese too", async () => {
  const crew = await startCrew({
    apps: { lead: { scopes: ALL_SCOPES } },
    files: { "crew.yaml": "allow: {users: [on_nobody]}" },
  });
  onTestFinished(() => crew.close());
  const { store, clock } = crew;
  const context = {
    features: [],
    crew: loadCrew(crew.dir, crew.env),
    store,
    clock,
    log: openLog("silent", []),
  };
  const server = await startConsole(context, { host: "127.0.0.1", port: 0 }, "secret");
  onTestFinished(() => server.close());
  const chat = crew.group();
  const reason = await crew.ignored(crew.feishu.say(chat, crew.bo, "@队长 你好"));
  expect(reason).toBe(`${crew.bo.unionId} is not in allow.users`);
  const talk = Array.from({ length: 60 }, () => crew.feishu.say(chat, crew.ann, "吃饭去"));
  await Promise.all(talk.map((message) => crew.ignored(message)));
  await crew.kill("lead", "SIGTERM"); // It stores its heartbeat at once.

  const other = await browser.newPage({ locale: "zh-CN" });
  onTestFinished(() => other.close());
  await other.goto(`http://127.0.0.1:${server.address.port}/?token=secret`);
  const reasons = () => other.locator(".ignored td.reason").allInnerTexts();
  await expect.poll(reasons).toEqual([`${crew.bo.unionId} 不在 allow.users 中`]);
  await other.getByRole("button", { name: "English" }).click();
  await expect.poll(reasons).toEqual([reason]);
});

/** Clicks a button, and then the one named `next` as soon as it is there. Gives the requests that changed something. */
async function clickTwice(name, next) {
  const before = requests.length;
  const second = page.evaluate(
    (label) =>
      new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          const found = [...document.querySelectorAll("button")].find(
            (each) => each.innerText.trim() === label,
          );
          if (!found) return;
          observer.disconnect();
          found.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
          // Whatever the click has requested is sent before this.
          resolve(fetch("/healthz").then(() => {}));
        });
        observer.observe(document.body, { childList: true, subtree: true });
      }),
    next,
  );
  await button(name).dblclick();
  await second;
  return requests.slice(before).flatMap((url) => /\/(press|stop|retry)$/.exec(url)?.[1] ?? []);
}

test("a second click does not land on the approval that follows a question", async () => {
  const calls = [
    { name: "ask_user", arguments: { question: "Where?", choices: ["Staging"] } },
    { name: "chat_history", arguments: {} },
    { name: "web_fetch", arguments: { url: new URL("/composed", link).href } },
  ];
  script = ({ messages }) => {
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
    const next = calls[turn.filter(({ role }) => role === "tool").length];
    return next ? { calls: [next] } : `Result: ${messages.at(-1).content}`;
  };
  await page.goto(link);
  await say("look it up");
  expect(await clickTwice("Staging", "Approve")).toEqual(["press"]);
  await shown(".toast", "only just appeared");
  await button("Refuse").click();
  await shown(".bubble", /Result: .* refused/);
});

test("a second click on Stop does not retry the run", async () => {
  const held = holdWorker();
  await page.goto(link);
  await say("work together: build a blog");
  await shown(".node.busy", "Web's part");
  await follow("Details →");
  await shown("h1", "build a blog");
  expect(await clickTwice("Stop run", "Retry what is not done")).toEqual(["stop"]);
  held.open();
});

test("markup from a person or a model stays text, and a pasted key is never served", async () => {
  const markup = [
    "<script>document.title = 'ran'</script>",
    "<img src=x onerror=\"document.title = 'ran'\">",
    "[one](javascript:alert(1)) [two](JaVaScRiPt:alert(1)) <javascript:alert(1)> [three](data:text/html,x)",
    `![picture](https://example.invalid/a.png) [fine](https://example.invalid/) **bold** ${API_KEY}`,
  ].join("\n\n");
  script = () => `${markup}\n\nThe end. <at user_id="all">everyone</at>`;
  await say(markup);
  await shown(".bubble", "The end.");
  for (const place of [".lines", ".transcript"]) {
    if (place === ".transcript") await follow("Details →");
    await shown(`${place} .bubble`, "The end.");
    expect(await page.locator(place).innerText()).toContain("<script>document.title = 'ran'</script>");
    expect(await page.locator("main :is(script, img)").count()).toBe(0);
    const hrefs = await page.locator(".markdown a").evaluateAll((links) => links.map(({ href }) => href));
    expect([...new Set(hrefs)]).toEqual(["https://example.invalid/a.png", "https://example.invalid/"]);
    expect(await page.content()).not.toContain(API_KEY);
    expect(await page.title()).toContain("feishu-crew");
  }
  expect(await texts(".rule h3")).toEqual(["A tag was made a name"]);
});

test("the keyboard completes an @, and the Crew page says why the other bot ignored the message", async () => {
  await open("Playground");
  const box = page.getByRole("textbox");
  await box.pressSequentially("@");
  await page.getByRole("option", { name: "Web" }).waitFor();
  for (const key of ["ArrowDown", "Enter"]) await box.press(key);
  await box.pressSequentially("is that @b");
  await box.press("Tab");
  expect(await box.inputValue()).toBe("@Web is that @Boss ");
  script = () => "It is.";
  await box.press("Enter");
  await shown(".bubble", "It is.");
  await open("Crew");
  await shown("td.reason", "web");
  expect(await texts(".bot .badge")).toEqual(["Connected", "Connected"]);
  expect((await fetch(new URL("/healthz", link))).status).toBe(200);
});

test("the empty memory page's suggestion stores a memory, which can be found and deleted", async () => {
  const words = "remember that we release on Thursdays";
  await open("Memory");
  await shown(".empty", words);
  await say(words);
  await shown(".bubble", "memory_store");
  await open("Memory");
  await page.getByRole("searchbox").fill("zebra");
  await shown(".empty", "Nothing matches");
  await page.getByRole("searchbox").fill("thursd");
  page.once("dialog", (dialog) => dialog.accept());
  await button("Delete").click();
  await shown(".toast", "Deleted");
  await expect.poll(() => texts(".item")).toEqual([]);
});

// These use the same page as memory, so testing the API is enough.
test.each([
  ["teammates", "make a teammate for security reviews", "SECURITY"],
  ["schedules", "sum up our progress at 9 every weekday", "1-5"],
])("%s are found and deleted too", async (shelf, text, part) => {
  const { origin, searchParams } = new URL(link);
  const headers = {
    authorization: `Bearer ${searchParams.get("token")}`,
    "content-type": "application/json",
  };
  const ask = async (path, more = {}) => (await fetch(`${origin}/api/${path}`, { headers, ...more })).json();
  await ask("playground/say", { method: "POST", body: JSON.stringify({ text }) });
  const { chat, key } = await until("the item", async () => (await ask(`${shelf}?text=${part}`)).items[0]);
  expect((await ask(`${shelf}?text=zebra`)).total).toBe(0);
  await ask(`${shelf}?${new URLSearchParams({ chat, key }).toString()}`, { method: "DELETE" });
  expect((await ask(shelf)).total).toBe(0);
});

test("the figures are drawn, and the language and the theme outlast a reload", async () => {
  await open("Figures");
  await button("Dark theme").click();
  await button("中文").click();
  await page.reload();
  await shown(".chart", "费用");
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
  expect(await page.getByRole("img", { name: /^请求.*已停止 \d/ }).count()).toBe(1);
});

test("errors are in the page's language, whatever the crew's", async () => {
  const chinese = await browser.newPage({ locale: "zh-CN" });
  const expectError = (text) =>
    expect.poll(() => chinese.locator(".empty").allInnerTexts()).toEqual([expect.stringContaining(text)]);
  await chinese.goto(`${link}#/runs?status=fine`);
  await expectError("无效选项");
  await chinese.goto(new URL("/#/runs?cursor=nonsense", link).href);
  await expectError("请从第一页重新开始");
  await chinese.getByRole("button", { name: "English" }).click();
  await expectError("Start again from the first page");
  await chinese.context().setOffline(true);
  await chinese.getByRole("button", { name: "中文" }).click();
  await expectError("控制台没有响应");
  await chinese.close();
});
