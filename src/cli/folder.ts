import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";

/** The crew's folder, spelled one way however it was reached, since pm2 knows the crew by it. */
export function crewDir(option?: string): string {
  const dir = resolve(option || process.env["CREW_HOME"] || ".");
  return existsSync(dir) ? realpathSync(dir) : dir;
}
