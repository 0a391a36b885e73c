import { SHUTDOWN_MS_MAX } from "../../bot/process.js";
import type { Crew } from "../../config/crew.js";
import { loadCrew, requireModels } from "../../config/load.js";
import { namespaceOf } from "../../support/pm2.js";
import { credentialNames } from "../credentials.js";
import { EXIT_MISTAKE, EXIT_OCCUPIED, Failure } from "../failure.js";
import { BOT_ENV, BOT_NODE_FLAGS, MAIN_FILE } from "../spawn.js";
import { logFile, processName } from "./names.js";

const RESTART_FIRST_MS = 200; // pm2 raises it by half each time, up to 15 s.

export const STOP_EXIT_CODES = [EXIT_MISTAKE, EXIT_OCCUPIED];

/** The crew, once it is known that it can run. */
export function startableCrew(dir: string): Crew {
  const crew = loadCrew(dir, process.env);
  if (!crew.bots.some((bot) => bot.app)) {
    throw new Failure(
      `No bot has Feishu credentials. Set ${credentialNames(dir, crew.bots[0]?.id ?? "lead")}. ` +
        "To try the crew without Feishu, run `feishu-crew playground`.",
      EXIT_MISTAKE,
    );
  }
  requireModels(crew);
  return crew;
}

/** A bot's entry for pm2. Its `env` has no secret: pm2 saves that, and the bot reads `.env` for itself. */
export function appOf(dir: string, bot: string): object {
  return {
    name: processName(dir, bot),
    namespace: namespaceOf(dir),
    script: MAIN_FILE,
    args: ["bot", bot, "--dir", dir],
    cwd: dir,
    interpreter: process.execPath,
    node_args: BOT_NODE_FLAGS,
    env: BOT_ENV,
    out_file: logFile(dir, bot),
    error_file: logFile(dir, bot),
    merge_logs: true,
    // pm2's instrumentation swallows unhandled rejections, which would leave a dead bot "online".
    pmx: false,
    vizion: false,
    exp_backoff_restart_delay: RESTART_FIRST_MS,
    stop_exit_codes: STOP_EXIT_CODES,
    kill_timeout: SHUTDOWN_MS_MAX + 2000,
  };
}

/** What ecosystem.config.js exports. */
export function appsOf(dir: string): object[] {
  return startableCrew(dir).bots.flatMap((bot) => (bot.app ? appOf(dir, bot.id) : []));
}
