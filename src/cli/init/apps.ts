import type { App, Bot, Crew } from "../../config/crew.js";
import { APP_ID, appVariable } from "../../config/environment/app-credentials.js";
import { loginBotOf } from "../../config/login-bot.js";
import { type Application, openApplication } from "../../feishu/setup/application.js";
import {
  grantsFor,
  scopeImportJson,
  missingGrants,
  grantNamesFor,
  registrationScopesOf,
} from "../../feishu/setup/grants.js";
import { consoleLink, type Platform, platformAt, PLATFORMS } from "../../feishu/setup/links.js";
import { registerApp } from "../../feishu/setup/register.js";
import { systemClock as clock } from "../../support/clock.js";
import { EXIT_BAD_INPUT, CommandError } from "../../support/command-error.js";
import { openLog } from "../../support/log.js";
import { addAdmin, settingsFile, adminHint } from "./admins.js";
import { givenOrAsk, type Dialog, validateSecret } from "./dialog.js";
import type { CrewFolder } from "./folder.js";
import { showLink } from "./qr.js";

const CREDENTIALS_AT = "Its App ID and App Secret are under Credentials & Basic Info (凭证与基础信息).";
const PLATFORM_CHOICES = [
  { value: "feishu", label: "Feishu", hint: "open.feishu.cn" },
  { value: "lark", label: "Lark", hint: "open.larksuite.com" },
] as const;

/** Creates the bot's app by QR code, and makes the person who scanned it an admin. */
export async function scanApp(folder: CrewFolder, bot: Bot, dialog: Dialog): Promise<void> {
  const crew = folder.load();
  let stopShowing = (): void => {};
  const made = await registerApp({
    domain: crew.domain,
    name: bot.name,
    scopes: registrationScopesOf(crew),
    events: grantNamesFor(crew, "event"),
    callbacks: grantNamesFor(crew, "callback"),
    onLink(url, validSeconds) {
      const minutes = Math.round(validSeconds / 60);
      dialog.say(
        `To create ${bot.name}, scan this with Feishu or Lark, or open the link, within ${minutes} minutes. If the link does not work, press Ctrl-C, run init again and paste the credentials of an app made by hand.`,
      );
      stopShowing = showLink(url, dialog);
    },
  });
  stopShowing();
  if (!made.ok) {
    const fix = `Run \`feishu-crew init --add ${bot.id}\` to try again, or to paste an app's credentials.`;
    throw new CommandError(`${bot.name} has no app yet. ${made.detail} ${fix}`);
  }
  const { app, creatorOpenId, platform } = made;
  saveApp(folder, bot, app, isPlatformUnknown(folder, crew) ? platform : undefined, dialog);

  const now = folder.load();
  if (platform && (platformAt(now.domain) ?? platform) !== platform)
    dialog.warn(`This app is on ${platform}, and FEISHU_DOMAIN is not. A crew's apps must all be on one.`);
  const application = applicationOf(now.domain, app);
  const unionId = creatorOpenId && (await application.creator(creatorOpenId));
  if (unionId && addAdmin(folder, unionId)) dialog.say(`You are an admin of the crew, as ${unionId}.`);
  else if (unionId) dialog.warn(`To be an admin, add ${unionId} to admins in ${settingsFile(folder.dir)}.`);
  else if (now.admins.length > 0) dialog.say(`Feishu does not say who scanned. ${adminHint(folder.dir)}`);

  const granted = await application.scopes();
  if (granted.ok) {
    compareScopes(granted.value.tenant, now, app, dialog);
    const missing = missingGrants(granted.value.user, grantsFor(now, "user scope")).map(({ name }) => name);
    if (missing.length > 0 && loginBotOf(now).id === bot.id)
      dialog.say(
        `For people to log in, grant the user scopes (用户身份权限) ${missing.join(", ")} at ${consoleLink(now.domain, app.id, "auth")}`,
      );
  }
  dialog.say(
    `If the bot hears nothing once it runs, choose the long connection (长连接) at ${consoleLink(now.domain, app.id, "event")}`,
  );
}

/** Feishu may ignore what a registration asks for and apply its own template, and does not say so. */
function compareScopes(granted: string[], crew: Crew, app: App, dialog: Dialog): void {
  const wanted = grantsFor(crew, "scope");
  const used = new Set(
    wanted.flatMap(({ name, coveredBy = [] }) => (granted.includes(name) ? name : coveredBy)),
  );
  const unused = granted.filter((name) => !used.has(name));
  if (unused.length > 0)
    dialog.warn(
      `Feishu also granted scopes that the crew does not use: ${unused.join(", ")}. You can remove them at ${consoleLink(crew.domain, app.id, "auth")}`,
    );
  const missing = missingGrants(granted, wanted).map(({ name }) => name);
  if (missing.length === 0) return;
  if (registrationScopesOf(crew).some((name) => missing.includes(name)))
    dialog.warn(
      `Feishu has not granted ${missing.length} of the scopes. Grant them here, and publish a version:`,
    );
  else
    dialog.say(
      "The bot can chat now. For its tools, such as reading documents, grant these scopes and publish a version:",
    );
  dialog.show(consoleLink(crew.domain, app.id, "auth", missing));
}

/** Takes an app that exists, from the environment or the keyboard, and says what to set in the console. */
export async function pasteApp(folder: CrewFolder, bot: Bot, dialog: Dialog): Promise<void> {
  const { app, platform } = await askCredentials(folder, bot, dialog);
  saveApp(folder, bot, app, platform, dialog);

  const crew = folder.load();
  const link = (page: "bot" | "auth" | "event" | "version"): string => consoleLink(crew.domain, app.id, page);
  dialog.say(
    `A new app cannot hear or answer until you have done this in the console:\n1. Add the Bot feature (机器人) at ${link("bot")}\n2. Paste this JSON into the bulk import of scopes (批量导入) at ${link("auth")}`,
  );
  dialog.show(scopeImportJson(crew));
  const callbacks = grantNamesFor(crew, "callback");
  dialog.say(
    [
      `3. Create a version (创建版本) and publish it at ${link("version")}`,
      `4. Once the crew is running, choose the long connection (长连接) at ${link("event")}`,
      `5. On that page, add the events (事件配置) ${grantNamesFor(crew, "event").join(", ")}`,
      ...(callbacks.length > 0
        ? [`Choose the long connection for callbacks (回调配置) too, and add ${callbacks.join(", ")}`]
        : []),
      "6. Publish another version.",
    ].join("\n"),
  );
}

async function askCredentials(
  folder: CrewFolder,
  bot: Bot,
  dialog: Dialog,
): Promise<{ app: App; platform?: Platform }> {
  const crew = folder.load();
  const [idName, secretName] = [appVariable(bot.id, "APP_ID"), appVariable(bot.id, "APP_SECRET")];
  const validate = (id: string): string | undefined => {
    const user = crew.bots.find(({ app }) => app?.id === id);
    if (user) return `That is the app of ${user.name}. Each bot needs its own.`;
    return APP_ID.test(id) ? undefined : "An App ID is cli_ and 16 hex digits, and no more.";
  };
  for (;;) {
    // Asked each time, since the wrong platform looks like a wrong secret.
    const platform = isPlatformUnknown(folder, crew)
      ? await dialog.select("Where was the app made?", [...PLATFORM_CHOICES], "feishu")
      : undefined;
    const domain = platform ? PLATFORMS[platform].origin : crew.domain;
    if (dialog.interactive && !folder.fromEnvironment(idName))
      dialog.say(
        `Open the app, or create a self-built one (企业自建应用), at ${domain}/app\n${CREDENTIALS_AT}`,
      );
    const id = await givenOrAsk(
      dialog,
      { message: `The App ID of ${bot.name}`, source: idName, validate },
      folder.fromEnvironment(idName),
    );
    const question = {
      message: "The App Secret",
      source: secretName,
      secret: true,
      validate: validateSecret,
    };
    const app = { id, secret: await givenOrAsk(dialog, question, folder.fromEnvironment(secretName)) };
    // Nothing in .env is ever replaced, so credentials are checked before they are saved.
    const login = await applicationOf(domain, app).login();
    if (login.ok) return { app, platform };
    if (login.next !== "fix-app") {
      dialog.warn(`The App ID and App Secret could not be checked. ${login.detail.en}`);
      return { app, platform };
    }
    const detail = login.detail.en.replace(" into .env", "");
    if (!dialog.interactive || folder.fromEnvironment(secretName))
      throw new CommandError(`${bot.name}: ${detail}`, EXIT_BAD_INPUT);
    dialog.warn(detail);
  }
}

/** True while nothing says whether the crew is on Feishu or Lark. */
function isPlatformUnknown(folder: CrewFolder, crew: Crew): boolean {
  return !folder.saved().has("FEISHU_DOMAIN") && !crew.bots.some((bot) => bot.app);
}

function saveApp(
  folder: CrewFolder,
  bot: Bot,
  app: App,
  platform: Platform | undefined,
  dialog: Dialog,
): void {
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
