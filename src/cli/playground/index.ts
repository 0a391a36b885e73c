import { constants } from "node:os";
import type { Crew } from "../../config/crew.js";
import { loadCrew } from "../../config/load.js";
import { sleep, systemClock } from "../../support/clock.js";
import { EXIT_MISTAKE, Failure } from "../failure.js";
import { printable } from "../terminal.js";
import { Screen } from "./screen.js";
import { openStage, type Stage } from "./stage.js";

const START_MS_MAX = 60_000;
const NO_RUN = "No bot took that message as a request.";
const NO_GIT =
  "The group has no project, since git is missing or too old. /propose and the other stages need it.";

const EXAMPLES = {
  zh: ["你好", "群内协作 实现用户登录功能", "/propose 登录"],
  en: ["hello", "work together: build a login page", "/propose login"],
};

export async function playground(dir: string, { say }: { say?: string }): Promise<void> {
  if (say?.trim() === "")
    throw new Failure("--say needs a message, such as --say '群内协作 实现用户登录功能'.", EXIT_MISTAKE);
  const crew = loadCrew(dir, process.env);
  const scripted = !hasModelKey(crew);
  for (const warning of crew.warnings) console.error(`Warning: ${printable(warning)}`);

  const screen = new Screen(crew.bots.map((bot) => bot.name));
  const ending = new AbortController();
  let interrupt: (signal: NodeJS.Signals) => void;
  const interrupted = new Promise<NodeJS.Signals>((resolve) => (interrupt = resolve));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => interrupt(signal));

  screen.note(banner(crew, scripted));
  const stage = await openStage(crew, scripted);
  if (!stage.hasProject) screen.note(NO_GIT);
  stage.onMessage((message) => screen.message(message));
  const play = async (): Promise<void> => {
    await Promise.race([stage.ready, tooSlow(ending.signal)]);
    if (say !== undefined) return sayOnce(stage, say.trim(), ending.signal);
    if (screen.interactive) screen.note(hint(crew));
    for await (const line of screen.lines(() => interrupt("SIGINT"))) {
      if ((await stage.say(line)).length === 0) screen.note(NO_RUN);
      // A person waits for an answer when the next line needs it. A pipe cannot.
      if (!process.stdin.isTTY) await stage.personsTurn(ending.signal);
    }
    await stage.settled(ending.signal);
  };

  try {
    const end = await Promise.race([interrupted, stage.died, play()]);
    if (end instanceof Failure) throw end;
    // Ctrl-C is the usual way to leave a chat. Anywhere else it cuts the work short.
    if (end && (say !== undefined || !screen.interactive)) process.exitCode = 128 + constants.signals[end];
  } finally {
    ending.abort();
    screen.close();
    await stage.close();
  }
}

async function sayOnce(stage: Stage, text: string, signal: AbortSignal): Promise<void> {
  const runs = await stage.say(text);
  if (runs.length === 0) throw new Failure(NO_RUN);
  await stage.settled(signal);
  for (const run of runs)
    if (!(await stage.succeeded(run))) throw new Failure("The request did not get done.");
}

async function tooSlow(signal: AbortSignal): Promise<never> {
  await sleep(systemClock, START_MS_MAX, signal);
  throw new Failure(`The bots did not connect to the local Feishu within ${START_MS_MAX / 1000} s.`);
}

/** True with OPENAI_API_KEY, or with a key in each bot's file. A base URL alone is not enough. */
function hasModelKey({ bots, secrets }: Crew): boolean {
  const keys = bots.map((bot) => bot.endpoints[0]?.apiKey);
  return keys.every((key) => key !== undefined) && keys.some((key) => secrets.includes(key));
}

function banner({ bots }: Crew, scripted: boolean): string {
  const models = new Set(bots.flatMap((bot) => bot.endpoints[0]?.model ?? []));
  return [
    "Playground: a local Feishu. Nothing reaches the real one, and nothing is kept.",
    `Bots: ${bots.map(({ id, name }) => `${name} (${id})`).join(", ")}`,
    scripted
      ? "Model: a script, not a real model. Set OPENAI_API_KEY and OPENAI_MODEL in .env for a real one."
      : `Model: ${[...models].join(", ")} (real: your provider bills its calls).`,
  ].join("\n");
}

function hint({ bots, language }: Crew): string {
  return [
    `Try: ${EXAMPLES[language].join("   or   ")}`,
    `A line goes to ${bots[0]?.name} unless it @s a bot, by name or id. Ctrl-C leaves.`,
  ].join("\n");
}
