import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runIdOf } from "../../bot/intake.js";
import type { Crew, Endpoint } from "../../config/crew.js";
import { DEFAULT_SCOPES, HISTORY_SCOPES, type Posted, startFeishu } from "../../emulator/feishu/index.js";
import { SCRIPT_TOOLS } from "../../emulator/model/script-duties.js";
import { withFlows } from "../../emulator/model/script-flows.js";
import { playgroundScript } from "../../emulator/model/script.js";
import { startModel } from "../../emulator/model/server.js";
import { openQuestions } from "../../run/questions.js";
import { ROOT, type Run, type RunId } from "../../run/state.js";
import { sleep, systemClock } from "../../support/clock.js";
import { escapeRegExp } from "../../support/text.js";
import { storeOf } from "../reading.js";
import { type BotProcesses, spawnBots } from "./bots.js";
import { makeProject } from "./project.js";

const POLL_MS = 50;
const ACK_TIMEOUT_MS = 30_000; // A busy laptop must not turn a message into one that nobody took.

/** A group in a local Feishu, with one person and the crew's real processes. */
export interface Stage extends Pick<BotProcesses, "ready" | "died"> {
  /** False where git could not make the group's project. */
  hasProject: boolean;
  onMessage(listener: (message: Posted) => void): void;
  /** Posts a line as the person. Resolves to the runs that it started, once they are stored. */
  say(line: string): Promise<RunId[]>;
  /** Resolves once no run is live. */
  settled(signal: AbortSignal): Promise<void>;
  /** Resolves once every live run has a question for the person. */
  personsTurn(signal: AbortSignal): Promise<void>;
  /** Whether a finished run's request got done. */
  succeeded(run: RunId): Promise<boolean>;
  close(): Promise<void>;
}

export async function openStage(own: Crew, scripted: boolean): Promise<Stage> {
  const feishu = await startFeishu({ ackTimeoutMs: ACK_TIMEOUT_MS });
  const model = scripted ? await startModel(withFlows(playgroundScript)) : undefined;
  const script: Endpoint[] | undefined = model && [
    { baseUrl: model.url, apiKey: "script", model: "script", extra: {} },
  ];
  const scopes = [...DEFAULT_SCOPES, ...HISTORY_SCOPES];
  const cast = own.bots.map((bot) => ({ bot, app: feishu.addApp({ name: bot.name, scopes }) }));
  const person = feishu.addPerson(own.language === "zh" ? "你" : "You");
  const chat = feishu.addGroup({ name: "Playground", members: [...cast.map(({ app }) => app), person] });

  const scratch = mkdtempSync(join(tmpdir(), "feishu-crew-playground-"));
  let bots: BotProcesses | undefined;
  // Also when this process crashes, or its output is closed.
  process.once("exit", () => {
    void bots?.kill();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });

  const bare: Crew = {
    ...own,
    dataDir: join(scratch, "data"),
    workspace: join(scratch, "work"),
    projects: {},
    domain: feishu.url,
    admins: [person.unionId],
    allow: { chats: [], users: [], bots: [] },
    bots: cast.map(({ bot, app }) => ({
      ...bot,
      app: { id: app.id, secret: app.secret },
      transport: { kind: "websocket" },
      endpoints: script ?? bot.endpoints,
      tools: scripted ? [...new Set([...bot.tools, ...SCRIPT_TOOLS])] : bot.tools,
    })),
    secrets: [...own.secrets, ...cast.map(({ app }) => app.secret)],
  };
  const [{ project, made }, store] = await Promise.all([
    makeProject(join(scratch, "project.git"), bare),
    storeOf(bare),
  ]);
  // With a project that git could not make, a stage says so. But it would cost a real model its plain folder.
  const crew = made || scripted ? { ...bare, projects: { [chat.id]: project } } : bare;
  bots = spawnBots(crew);

  const untilEach = async (holds: (run: Run) => boolean, signal: AbortSignal): Promise<void> => {
    while (!signal.aborted && !Object.values((await store.read(chat.id)).runs).every(holds))
      await sleep(systemClock, POLL_MS, signal);
  };

  return {
    ready: bots.ready,
    died: bots.died,
    hasProject: made,
    onMessage: (listener) => void feishu.onMessage(listener),
    async say(line) {
      const message = feishu.say(chat, person, addressed(line, crew));
      await feishu.idle();
      const { runs } = await store.read(chat.id);
      const started: RunId[] = [];
      for (const id of crew.bots.map((bot) => runIdOf(bot.id, message.id)))
        if (id in runs || (await store.archived(id))) started.push(id);
      return started;
    },
    settled: (signal) => untilEach(() => false, signal),
    personsTurn: (signal) => untilEach((run) => openQuestions(run).length > 0, signal),
    succeeded: async (run) => (await store.archived(run))?.tasks[ROOT]?.report?.status === "done",
    async close() {
      await bots.kill();
      await Promise.all([store.close(), feishu.close(), model?.close()]);
    },
  };
}

/** A bot's id stands for its name, which is easier to type. A line that @s no bot goes to the first. */
export function addressed(line: string, { bots }: Pick<Crew, "bots">): string {
  const spellings = bots.flatMap(({ id, name }) => [name, id]).toSorted((a, b) => b.length - a.length);
  const patterns = spellings.map((word) => escapeRegExp(word) + (/\w$/.test(word) ? "\\b" : ""));
  const mention = new RegExp(`(?<!\\w)[@＠](${patterns.join("|")})`, "g");
  if (line.search(mention) < 0) return `@${bots[0]?.name} ${line}`;
  return line.replace(mention, (_, word: string) => {
    const bot = bots.find(({ name }) => name === word) ?? bots.find(({ id }) => id === word);
    return `@${bot?.name}`;
  });
}
