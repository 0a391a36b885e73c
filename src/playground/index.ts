import { constants } from "node:os";
import type { Crew } from "../config/crew.js";
import { linkOf, remoteAccessHint } from "../console/address.js";
import { newToken } from "../console/token.js";
import type { Feature } from "../runtime/feature.js";
import { type Ms, sleep, systemClock } from "../support/clock.js";
import { CommandError } from "../support/command-error.js";
import { pollUntil } from "../support/poll.js";
import { printable } from "../support/terminal.js";
import { TerminalCards } from "./cards.js";
import { serveConsole } from "./console.js";
import { Screen } from "./screen.js";
import { isOfficeCrew } from "./script/sales.js";
import { openSession, type Session } from "./session.js";

const START_MS_MAX = 60_000;
const BUTTON_MS_MAX = 5000; // A pipe may name a button whose card is still on its way.
const NO_RUN = {
  zh: "没有机器人把这条消息当作请求。",
  en: "No bot took that message as a request.",
};
const NO_ANSWER =
  "A run waits for your answer, and the input has ended. Use the playground in a terminal to give it.";
const NO_BUTTON = "There is no such button now. Give its number or its label, as in `/press 1`.";
const NO_GIT =
  "The group has no project, since git is missing or too old. /propose and the other stages need it.";

const EXAMPLES = {
  zh: ["你好", "群内协作 实现用户登录功能", "发布新版本", "/propose 登录"],
  en: ["hello", "work together: build a login page", "release the new version", "/propose login"],
};

const OFFICE_EXAMPLES = {
  zh: ["你好", "群内协作 把 sales.csv 做成图表和报告"],
  en: ["hello", "work together: turn sales.csv into a chart and a report"],
};

/** With `say`, it posts that one message and ends with its run. */
export async function runPlayground(crew: Crew, features: readonly Feature[], say?: string): Promise<void> {
  const scripted = !hasModelKey(crew);
  for (const warning of crew.warnings) console.error(`Warning: ${printable(warning)}`);

  const screen = new Screen(crew.bots.map((bot) => bot.name));
  const ending = new AbortController();
  let interrupt: (signal: NodeJS.Signals) => void;
  const interrupted = new Promise<NodeJS.Signals>((resolve) => (interrupt = resolve));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => interrupt(signal));

  screen.note(banner(crew, scripted));
  const session = await openSession(crew, features, scripted);
  if (!session.hasProject) screen.note(NO_GIT);
  session.onMessage((message) => screen.message(message));
  const cards = new TerminalCards(systemClock);
  session.onCard((card) => {
    const lines = cards.changedLines(card);
    if (lines) screen.card(card, lines);
  });
  const token = newToken();
  const page = say === undefined ? await serveConsole(session, features, token) : undefined;
  if (page) screen.link(`In a browser: ${linkOf(page.address, token)}`, remoteAccessHint(page.address));

  const press = async (wanted: string, typedAt: Ms | undefined): Promise<string | undefined> => {
    const button = await pollUntil(
      () => cards.find(wanted, typedAt),
      Boolean,
      process.stdin.isTTY ? 0 : BUTTON_MS_MAX,
    );
    return button ? session.press(button.card, button.label) : NO_BUTTON;
  };
  const converse = async (): Promise<void> => {
    await Promise.race([session.ready, startTimeout(ending.signal)]);
    if (say !== undefined) return sayOnce(session, say.trim(), ending.signal);
    if (screen.interactive) screen.note(hint(crew));
    let hadInput = false;
    for await (const { line, typedAt } of screen.lines(() => interrupt("SIGINT"))) {
      hadInput = true;
      const [, wanted] = /^\/press(?:\s+|$)(.*)/.exec(line) ?? [];
      if (wanted !== undefined) screen.note((await press(wanted, typedAt)) ?? "");
      else {
        const { runs, note = NO_RUN } = await session.say(line, { watched: screen.interactive });
        if (runs.length === 0) screen.note(note[crew.language]);
      }
      // Piped lines are all there at once, so wait for the answer before sending the next.
      if (!process.stdin.isTTY) await session.waitUntilIdle(ending.signal);
    }
    if (!hadInput && !process.stdin.isTTY) {
      screen.note(
        "There is no input, so the playground stays up for the browser. Ctrl-C or SIGTERM ends it.",
      );
      await interrupted;
    }
    if (!screen.interactive) await waitUntilFinished(session, ending.signal);
    else await session.waitUntilIdle(ending.signal);
  };

  try {
    const end = await Promise.race([interrupted, session.died, converse()]);
    if (end instanceof CommandError) throw end;
    // Ctrl-C is the normal way to leave an interactive chat, so only elsewhere is it a failure.
    if (end && (say !== undefined || !screen.interactive)) process.exitCode = 128 + constants.signals[end];
  } finally {
    ending.abort();
    screen.close();
    await page?.close();
    await session.close();
  }
}

async function sayOnce(session: Session, text: string, signal: AbortSignal): Promise<void> {
  const { runs, note = NO_RUN } = await session.say(text, { watched: false });
  if (runs.length === 0) throw new CommandError(note[session.crew.language]);
  await waitUntilFinished(session, signal);
  for (const run of runs)
    if (!(await session.succeeded(run))) throw new CommandError("The request did not get done.");
}

async function waitUntilFinished(session: Session, signal: AbortSignal): Promise<void> {
  await session.waitUntilIdle(signal);
  if (!signal.aborted && (await session.liveRuns()).length > 0) throw new CommandError(NO_ANSWER);
}

async function startTimeout(signal: AbortSignal): Promise<never> {
  await sleep(systemClock, START_MS_MAX, signal);
  throw new CommandError(`The bots did not connect to the local Feishu within ${START_MS_MAX / 1000} s.`);
}

/** True with OPENAI_API_KEY, or with a key in each bot's file. A base URL alone is not enough. */
function hasModelKey({ bots, secrets }: Crew): boolean {
  const keys = bots.filter(({ agent }) => !agent).map((bot) => bot.endpoints[0]?.apiKey);
  return keys.every((key) => key !== undefined) && keys.some((key) => secrets.includes(key));
}

function banner({ bots, mcpServers }: Crew, scripted: boolean): string {
  const models = new Set(bots.flatMap((bot) => (bot.agent ? [] : (bot.endpoints[0]?.model ?? []))));
  const hasPrograms = mcpServers.length > 0 || bots.some(({ agent }) => agent);
  return [
    "Playground: a local Feishu. Nothing reaches the real one, and nothing is kept.",
    `Bots: ${bots.map(({ id, name }) => `${name} (${id})`).join(", ")}`,
    scripted
      ? "Model: a script, not a real model. Set OPENAI_API_KEY and OPENAI_MODEL in .env for a real one."
      : `Model: ${[...models].join(", ")} (real: your provider bills its calls).`,
    ...(hasPrograms ? ["MCP servers and coding agents act on real things, so they are left out."] : []),
  ].join("\n");
}

function hint({ bots, language }: Crew): string {
  const examples = isOfficeCrew(bots) ? OFFICE_EXAMPLES : EXAMPLES;
  return [
    `Try: ${examples[language].join("   or   ")}`,
    `A line goes to ${bots[0]?.name} unless it @s a bot, by name or id. \`/press 1\` presses a button, and \`/fire alerts\` fires a trigger. Ctrl-C leaves.`,
  ].join("\n");
}
