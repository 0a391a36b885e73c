import { appVariable } from "../../config/apps.js";
import type { App, Bot, Crew } from "../../config/crew.js";
import { type Application, openApplication } from "../../feishu/setup/application.js";
import { grantsFor, importJson, missingFrom, namesFor } from "../../feishu/setup/grants.js";
import { consoleLink, type Platform, platformAt } from "../../feishu/setup/links.js";
import { registerApp } from "../../feishu/setup/register.js";
import { systemClock as clock } from "../../support/clock.js";
import { openLog } from "../../support/log.js";
import { EXIT_MISTAKE, Failure } from "../failure.js";
import { addAdmin, settingsFile, toBeAdmin } from "./admins.js";
import { answerTo, type Dialog } from "./dialog.js";
import { type Folder, secretFlaw } from "./folder.js";
import { showLink } from "./qr.js";

const PLATFORM_CHOICES = [
  { value: "feishu", label: "Feishu", hint: "open.feishu.cn" },
  { value: "lark", label: "Lark", hint: "open.larksuite.com" },
] as const;

/** Creates the bot's app by QR code, and makes the person who scanned it an admin. */
export async function scanApp(folder: Folder, bot: Bot, dialog: Dialog): Promise<void> {
  const crew = folder.load();
  let stopShowing = (): void => {};
  const made = await registerApp({
    domain: crew.domain,
    name: bot.name,
    scopes: namesFor(crew, "scope"),
    events: namesFor(crew, "event"),
    callbacks: namesFor(crew, "callback"),
    onLink(url, validSeconds) {
      const minutes = Math.round(validSeconds / 60);
      dialog.say(`To create ${bot.name}, scan this with Feishu or open the link, within ${minutes} minutes.`);
      stopShowing = showLink(url, dialog);
    },
  });
  stopShowing();
  if (!made.ok) {
    const fix = `Run \`feishu-crew init --add ${bot.id}\` to try again, or to paste an app's credentials.`;
    throw new Failure(`${bot.name} has no app yet. ${made.detail} ${fix}`);
  }
  const { app, scanner, platform } = made;
  keep(folder, bot, app, platformIsOpen(folder, crew) ? platform : undefined, dialog);

  const now = folder.load();
  if (platform && (platformAt(now.domain) ?? platform) !== platform)
    dialog.warn(`This app is on ${platform}, and FEISHU_DOMAIN is not. A crew's apps must all be on one.`);
  const application = applicationOf(now.domain, app);
  const unionId = scanner && (await application.creator(scanner));
  if (unionId && addAdmin(folder, unionId)) dialog.say(`You are an admin of the crew, as ${unionId}.`);
  else if (unionId) dialog.warn(`To be an admin, add ${unionId} to admins in ${settingsFile(folder.dir)}.`);
  else if (now.admins.length > 0) dialog.say(`Feishu does not say who scanned. ${toBeAdmin(folder.dir)}`);

  // Feishu may ignore what a registration asks for, and does not say so.
  const held = await application.scopes();
  const missing = held.ok ? missingFrom(held.value, grantsFor(now, "scope")).map(({ name }) => name) : [];
  if (missing.length === 0) return;
  dialog.warn(
    `Feishu has not granted ${missing.length} of the scopes. Grant them here, and publish a version:`,
  );
  dialog.show(consoleLink(now.domain, app.id, "auth", missing));
}

/** Takes an app that exists, from the environment or the keyboard, and says what to set in the console. */
export async function pasteApp(folder: Folder, bot: Bot, dialog: Dialog): Promise<void> {
  const before = folder.load();
  const platform = platformIsOpen(folder, before)
    ? await dialog.one("Where was the app made?", [...PLATFORM_CHOICES], "feishu")
    : undefined;
  const crew = platform ? folder.load({ FEISHU_DOMAIN: platform }) : before;
  const app = await askCredentials(folder, crew, bot, dialog);
  keep(folder, bot, app, platform, dialog);

  const link = (page: "bot" | "auth" | "event" | "version"): string => consoleLink(crew.domain, app.id, page);
  dialog.say(`Add the Bot feature at ${link("bot")}\nThen import these scopes in bulk at ${link("auth")}`);
  dialog.show(importJson(namesFor(crew, "scope")));
  const callbacks = namesFor(crew, "callback");
  dialog.say(
    [
      `Publish a version at ${link("version")}`,
      `Once the crew is running, choose the long connection at ${link("event")}`,
      `Add the events ${namesFor(crew, "event").join(", ")}`,
      ...(callbacks.length > 0 ? [`Add the callback ${callbacks.join(", ")}`] : []),
      "Then publish again.",
    ].join("\n"),
  );
}

async function askCredentials(folder: Folder, crew: Crew, bot: Bot, dialog: Dialog): Promise<App> {
  const [idName, secretName] = [appVariable(bot.id, "APP_ID"), appVariable(bot.id, "APP_SECRET")];
  const flaw = (id: string): string | undefined => {
    const user = crew.bots.find(({ app }) => app?.id === id);
    if (user) return `That is the app of ${user.name}. Each bot needs its own.`;
    return /^cli_[\da-f]{16}$/i.test(id) ? undefined : "An App ID is cli_ and 16 hex digits.";
  };
  for (;;) {
    const id = await answerTo(
      dialog,
      { message: `The App ID of ${bot.name}`, source: idName, flaw },
      folder.exported(idName),
    );
    const question = { message: "Its App Secret", source: secretName, secret: true, flaw: secretFlaw };
    const secret = await answerTo(dialog, question, folder.exported(secretName));
    // Nothing in .env is ever replaced, so wrong ones must not get there.
    const login = await applicationOf(crew.domain, { id, secret }).login();
    if (login.ok) return { id, secret };
    if (login.next !== "fix-app") {
      dialog.warn(`They could not be checked. ${login.detail}`);
      return { id, secret };
    }
    if (!dialog.asks || folder.exported(secretName))
      throw new Failure(`${bot.name}: ${login.detail}`, EXIT_MISTAKE);
    dialog.warn(login.detail);
  }
}

/** Nothing says yet whether the crew is on Feishu or Lark. */
function platformIsOpen(folder: Folder, crew: Crew): boolean {
  return !folder.saved().has("FEISHU_DOMAIN") && !crew.bots.some((bot) => bot.app);
}

function keep(folder: Folder, bot: Bot, app: App, platform: Platform | undefined, dialog: Dialog): void {
  folder.save({
    FEISHU_DOMAIN: platform,
    [appVariable(bot.id, "APP_ID")]: app.id,
    [appVariable(bot.id, "APP_SECRET")]: app.secret,
  });
  dialog.say(`${bot.name} has the app ${app.id}. Its secret is in ${folder.envFile}.`);
}

function applicationOf(domain: string, app: App): Application {
  return openApplication({ domain, app, clock, log: openLog("silent", []) });
}
