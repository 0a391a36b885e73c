import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Crew } from "../../config/crew.js";
import { Failure } from "../failure.js";
import { LAST_WORDS_LINES, lastWords } from "../log-lines.js";
import { spawnBot } from "../spawn.js";

export interface BotProcesses {
  /** Resolves once every bot is connected. */
  ready: Promise<unknown>;
  /** Resolves when the first of them ends. */
  died: Promise<Failure>;
  /** Resolves once all are gone. Their data is thrown away, so they need no clean shutdown. */
  kill(): Promise<unknown>;
}

/** Each bot is handed the crew as it is, so that none reads the real credentials from the crew's folder. */
export function spawnBots(crew: Crew): BotProcesses {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:FEISHU_|pm_id$)/.test(name)),
  );
  const bots = crew.bots.map(({ id }) => {
    const child = spawnBot(id, ["--from-parent"], env);
    child.send(crew, () => {}); // If this fails the child has ended, and that is reported.
    return { child, ready: new Promise((resolve) => child.once("message", resolve)), end: endOf(id, child) };
  });
  return {
    ready: Promise.all(bots.map(({ ready }) => ready)),
    died: Promise.race(bots.map(({ end }) => end)),
    kill() {
      for (const { child } of bots) child.kill("SIGKILL");
      return Promise.all(bots.map(({ end }) => end));
    },
  };
}

async function endOf(id: string, child: ChildProcess): Promise<Failure> {
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr].filter((stream) => stream !== null)) {
    createInterface({ input }).on("line", (line) => {
      if (lines.push(line) > LAST_WORDS_LINES) lines.shift();
    });
  }
  const how = await once(child, "close").then(([code, signal]) => signal ?? `exit code ${code}`, String);
  return new Failure(`The bot "${id}" has died (${how}). Its last log lines:\n${lastWords(lines)}`);
}
