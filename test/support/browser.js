// Plain JavaScript, so that scripts/screenshot.js can use it too.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
// Without these it calls its vendor.
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const executablePath = NAMES.flatMap((name) =>
  (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)),
).find(existsSync);

/** Why no browser can be started, if none can. */
export const browserRefusal = executablePath ? undefined : `none of ${NAMES.join(", ")} is on PATH`;

export async function openBrowser() {
  if (browserRefusal) throw new Error(`A browser is needed, and ${browserRefusal}.`);
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: FLAGS });
}

/** The link with a token that a command has printed, if it has yet. */
export function linkIn(output) {
  return /http:\S+\?token=\w+(?=\s)/.exec(output)?.[0];
}
