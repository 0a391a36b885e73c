import { hostname } from "node:os";
import type { Crew } from "../../config/crew.js";
import { originOf } from "../../console/address.js";
import type { CrewStore, Presence } from "../../store/store.js";
import { sleep, systemClock as clock } from "../../support/clock.js";
import { CommandError } from "../../support/command-error.js";
import { inLanguage } from "../../support/language.js";
import { isPlainText, logExcerpt } from "../../support/log-format.js";
import { linesFrom } from "../log-file.js";
import { isConsole, STOP_EXIT_CODES } from "./apps.js";
import type { Pm2Client, Pm2Process } from "./client.js";
import { logFile } from "./names.js";

const POLL_MS = 200;

interface StartContext {
  crew: Crew;
  /** The ids of the processes that were running already. */
  alreadyRunning: string[];
  daemon: Pm2Client;
  store: CrewStore;
  /** The bots to wait for, each with the size that its log had before. */
  logSizes: Map<string, number>;
  waitMs: number;
}

export interface StartResult {
  state: string;
  problem?: CommandError;
}

/** How each bot's start went. pm2 calls any living process "online", so the bot's stored presence decides. */
export async function awaitConnected(context: StartContext): Promise<Map<string, StartResult>> {
  const { crew, daemon, store, logSizes, waitMs } = context;
  const deadline = clock.now() + waitMs;
  const first = await daemon.list();
  const results = new Map<string, StartResult>();
  while (results.size < logSizes.size) {
    await sleep(clock, POLL_MS);
    const [processes, presences, standbys] = await Promise.all([
      daemon.list(),
      store.presences(),
      store.standbys(),
    ]);
    const clockSkewMs = store.clock.now() - clock.now();
    for (const bot of [...logSizes.keys()].filter((waited) => !results.has(waited))) {
      const [initial, now] = [first, processes].map((list) => list.find((process) => process.bot === bot));
      if (now?.pid === undefined || now.pid !== initial?.pid) {
        results.set(bot, await exited(context, bot, now));
        continue;
      }
      const isThisProcess = ({ pid, host }: Pick<Presence, "pid" | "host">): boolean =>
        pid === now.pid && host === hostname();
      // A container gives out the same pids each time, so the pid alone could match an earlier process.
      const presence = presences.find(
        (entry) => isThisProcess(entry) && entry.startedAt - clockSkewMs >= now.startedAt,
      );
      const up = isConsole(crew, bot)
        ? isConsoleListening(context, bot)
        : presence?.link.state === "connected";
      if (up) results.set(bot, { state: `connected (pid ${now.pid})` });
      else if (standbys.some(isThisProcess)) results.set(bot, { state: `standing by (pid ${now.pid})` });
      else if (clock.now() >= deadline) results.set(bot, timedOut(bot, presence, waitMs));
    }
  }
  return results;
}

/** Reads the console's log, because another program may be answering on its port. */
function isConsoleListening({ crew, alreadyRunning, logSizes }: StartContext, id: string): boolean {
  const { lines } = linesFrom(logFile(crew.dir, id), logSizes.get(id) ?? 0);
  return alreadyRunning.includes(id) || lines.some((line) => line.includes(originOf(crew.console)));
}

async function exited(
  { crew: { dir }, daemon, logSizes }: StartContext,
  bot: string,
  process?: Pm2Process,
): Promise<StartResult> {
  await sleep(clock, POLL_MS); // pm2 may still be writing its last lines.
  const { lines } = linesFrom(logFile(dir, bot), logSizes.get(bot) ?? 0);
  if (process?.exitCode !== undefined && STOP_EXIT_CODES.includes(process.exitCode)) {
    await daemon.stop(process); // Or pm2 would list it as "waiting restart" for good.
    const reason = lines.filter(isPlainText).join("\n") || logExcerpt(lines);
    return { state: "stopped", problem: new CommandError(`${bot}: ${reason}`, process.exitCode) };
  }
  const message = `${bot}: its process ended while starting, and pm2 keeps restarting it. Its last lines:`;
  return { state: "crashed", problem: new CommandError(`${message}\n${logExcerpt(lines)}`) };
}

function timedOut(bot: string, presence: Presence | undefined, waitMs: number): StartResult {
  const why = presence?.link.detail === undefined ? "" : ` (${inLanguage(presence.link.detail, "en")})`;
  const message =
    `${bot}: not connected after ${waitMs / 1000} s${why}. ` +
    `It keeps trying; see \`feishu-crew status\` and \`feishu-crew logs ${bot}\`.`;
  return { state: presence?.link.state ?? "starting", problem: new CommandError(message) };
}
