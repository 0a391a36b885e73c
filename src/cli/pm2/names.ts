import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where pm2 itself looks. */
export function pm2Home(): string {
  return resolve(process.env["PM2_HOME"] || join(homedir(), ".pm2"));
}

/** Made from the crew's folder, so that crews which share a pm2 never touch each other. */
export function namespaceOf(dir: string): string {
  return `crew-${createHash("sha256").update(dir).digest("hex").slice(0, 8)}`;
}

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
