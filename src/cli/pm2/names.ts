import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { namespaceOf, pm2Home } from "../../support/pm2.js";

/** What stands for the console where a bot's id would. */
export const CONSOLE = "console";

export function processName(dir: string, bot: string): string {
  return `${namespaceOf(dir)}-${bot}`;
}

export function logFile(dir: string, bot: string): string {
  return join(pm2Home(), "logs", `${processName(dir, bot)}.log`);
}

/** The bots that have a log. It takes neither a running pm2 nor a sound configuration. */
export function loggedBots(dir: string): string[] {
  const folder = join(pm2Home(), "logs");
  // pm2-logrotate names the files that it sets aside `<name>__<date>.log`.
  const pattern = new RegExp(`^${namespaceOf(dir)}-(?!.*__\\d{4}-)(.+)\\.log$`);
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.flatMap((file) => pattern.exec(file)?.[1] ?? []).toSorted();
}
