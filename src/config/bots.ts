import { basename, join } from "node:path";
import { PACKAGE_DIR } from "../support/package.js";
import { foldName } from "../support/text.js";
import { appVariable } from "./apps.js";
import { type FiledBot, readBot, type Surroundings } from "./bot-file.js";
import type { Bot } from "./crew.js";
import { listFolder } from "./files.js";
import type { Findings } from "./findings.js";
import type { Variables } from "./variables.js";

const EXTENSION = /\.md$/i;

/** The crew's bots, or the package's if it has none: the lead first, then by id. */
export function readBots(dir: string, around: Surroundings, findings: Findings): Bot[] {
  const own = botFilesIn(dir, findings);
  const bots: FiledBot[] = [];
  for (const file of own.length > 0 ? own : botFilesIn(PACKAGE_DIR, findings)) {
    const id = basename(file).replace(EXTENSION, "");
    const twin = bots.find((bot) => appVariable(bot.id, "APP_ID") === appVariable(id, "APP_ID"));
    if (!/^\w[\w-]*$/.test(id)) {
      const fix =
        'Rename it with ASCII letters, digits, "_" and inner "-" only. The name that people see goes in "name".';
      findings.mistake(file, "file name", `is not a usable id. ${fix}`);
    } else if (twin) {
      findings.mistake(
        file,
        "file name",
        `shares ${appVariable(id, "APP_ID")} with ${twin.file}. Rename one.`,
      );
    } else {
      bots.push(readBot(id, file, around, findings));
    }
  }
  for (const [at, bot] of bots.entries()) {
    for (const earlier of bots.slice(0, at)) checkPair(earlier, bot, around.variables, findings);
  }
  return bots
    .map(({ file: _file, ...bot }) => bot)
    .toSorted((a, b) => Number(b.role === "lead") - Number(a.role === "lead") || (a.id < b.id ? -1 : 1));
}

function botFilesIn(dir: string, findings: Findings): string[] {
  const folder = join(dir, "bots");
  const files = listFolder(folder, findings).map((name) => join(folder, name));
  for (const file of files) {
    if (!EXTENSION.test(file)) findings.warn(file, undefined, "is ignored. A bot's file is bots/<id>.md.");
  }
  return files.filter((file) => EXTENSION.test(file));
}

function checkPair(a: FiledBot, b: FiledBot, variables: Variables, findings: Findings): void {
  if (a.role === "lead" && b.role === "lead") {
    findings.mistake(
      b.file,
      "role",
      `${a.file} is the lead too, and a crew has at most one. Make one a worker.`,
    );
  }
  if (foldName(a.name) === foldName(b.name)) {
    findings.mistake(b.file, "name", `"${b.name}" is also the name in ${a.file}. Rename one.`);
  } else {
    checkNameIsNotId(a, b, findings);
    checkNameIsNotId(b, a, findings);
  }
  if (
    a.transport.kind === "webhook" &&
    b.transport.kind === "webhook" &&
    a.transport.port === b.transport.port
  ) {
    findings.mistake(
      b.file,
      "port",
      `${b.transport.port} is also the port in ${a.file}. Give each bot its own.`,
    );
  }
  if (a.app && a.app.id === b.app?.id) {
    const fix = "Give each bot its own Feishu app, or leave one without: it then works as a subagent.";
    variables.mistake(appVariable(b.id, "APP_ID"), `is the same as ${appVariable(a.id, "APP_ID")}. ${fix}`);
  }
}

function checkNameIsNotId(bot: FiledBot, other: FiledBot, findings: Findings): void {
  if (foldName(bot.name) === foldName(other.id)) {
    findings.mistake(bot.file, "name", `"${bot.name}" is the id of ${other.file}. Choose another name.`);
  }
}
