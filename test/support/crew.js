// A crew of real processes. Most tests take the cheaper one in in-process.js, which has the same API.
// Plain JavaScript on the built package, so that the benchmarks can use it too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { startFeishu } from "../../dist/playground/emulator/feishu/index.js";
import { startModel } from "../../dist/playground/emulator/model/server.js";
import { runIdOf } from "../../dist/runtime/run-id.js";
import { BOT_ENV, BOT_NODE_FLAGS, MAIN_FILE } from "../../dist/runtime/spawn.js";
import { openCrewStore } from "../../dist/store/index.js";
import { openLog } from "../../dist/support/log.js";

export const NAMES = { lead: "队长", coder: "开发", debug: "排错", tester: "测试" };
export const API_KEY = "sk-key-of-the-scripted-model";

/** Waits until `probe` gives something truthy, and returns that. */
export async function until(what, probe, limitMs = 45_000) {
  const began = Date.now();
  // The longer it takes, the less often it looks: probes compete with the bots for the cores.
  for (; ; await pause(Math.min(10 + (Date.now() - began) / 8, 150))) {
    const found = await probe();
    if (found) return found;
    if (Date.now() - began > limitMs) throw new Error(`gave up waiting for ${what}`);
  }
}

/** A promise with its `open`, to hold a scripted reply until the test lets it go. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return Object.assign(opened, { open });
}

/** A `team_task` call. Each task is `[assignee, title, dependencies?]`, with the ids 1, 2, 3… */
export function plan(...tasks) {
  const planned = tasks.map(([assignee, title, dependencies], index) => ({
    id: String(index + 1),
    title,
    assignee,
    dependencies,
  }));
  return { calls: [{ name: "team_task", arguments: { prompt: "整件事", tasks: planned } }] };
}

/**
 * A crew folder, the emulator and a scripted model, with no bot running yet.
 *
 * `apps` maps each bot that has a Feishu app to its options there; `files` go into the folder.
 * With `beside`, another crew, it shares that one's Feishu and people.
 * Set `crew.script` at any time. It gets the request, with `bot` (whose prompt it is), `last` (the
 * text of the last message) and `step` (how many replies this turn has had).
 */
export async function setUpCrew({
  apps: wanted = { lead: {}, coder: {}, debug: {}, tester: {} },
  files = {},
  feishu: options = {},
  env = {},
  beside,
  launch = launchProcess,
} = {}) {
  const dir = mkdtempSync(join(tmpdir(), "crew-"));
  const feishu = beside?.feishu ?? (await startFeishu({ rateLimits: false, ...options }));
  const model = await startModel((request) => crew.script(Object.assign(request, partOf(request))), {
    apiKey: API_KEY,
  });
  const apps = Object.fromEntries(
    Object.entries(wanted).map(([id, app]) => [id, feishu.addApp({ name: NAMES[id], ...app })]),
  );
  const variables = {
    FEISHU_DOMAIN: feishu.url,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: API_KEY,
    OPENAI_MODEL: "scripted",
  };
  for (const [id, app] of Object.entries(apps)) {
    const prefix = `FEISHU_${id.toUpperCase()}`;
    Object.assign(variables, { [`${prefix}_APP_ID`]: app.id, [`${prefix}_APP_SECRET`]: app.secret });
    if (app.webhook) variables[`${prefix}_ENCRYPT_KEY`] = app.webhook.encryptKey;
  }
  const dotEnv = Object.entries({ ...variables, ...env }).map(([name, value]) => `${name}=${value}\n`);
  const store = await openCrewStore(
    { dataDir: join(dir, "data"), databaseUrl: env.CREW_DATABASE_URL },
    { log: openLog("silent", []) },
  );
  const processes = new Map();
  const [ann, bo] = beside ? [beside.ann, beside.bo] : [feishu.addPerson("安然"), feishu.addPerson("柏舟")];

  const crew = {
    dir,
    feishu,
    model,
    apps,
    store,
    processes,
    ann,
    bo,
    /** For any command of this crew. */
    env: { PATH: process.env.PATH, HOME: dir, CREW_HOME: dir, PM2_HOME: join(dir, "pm2") },
    /** Every line that the bots have printed, parsed where it is JSON. */
    logs: [],
    script: () => "好的",

    write(path, content) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    },
    /** Starts a process, and does not wait for it. */
    spawn(id) {
      const child = launch(id, crew);
      processes.set(id, child);
      return child;
    },
    /** Starts bots, by default all, and waits until they are connected. */
    async start(...ids) {
      const starting = (ids.length > 0 ? ids : Object.keys(apps)).map(async (id) => {
        const child = crew.spawn(id);
        const died = child.closed.then(
          (code) => `${id} exited with ${code}: ${JSON.stringify(crew.logs.slice(-5))}`,
        );
        const first = await Promise.race([child.ready, died]);
        if (typeof first === "string") throw new Error(first);
        await until(`the connection of ${id}`, () => apps[id].webhook || feishu.connections(apps[id]) > 0);
      });
      await Promise.all(starting);
      return crew;
    },
    /** Gives the exit code. */
    kill(id, signal = "SIGKILL") {
      processes.get(id).kill(signal);
      return processes.get(id).closed;
    },

    /** A new group with both people and, by default, every bot. */
    group: ({ bots = Object.keys(apps), ...more } = {}) =>
      feishu.addGroup({ members: [ann, bo, ...bots.map((id) => apps[id])], ...more }),
    /** The run that a message started, once it is archived: by then all of its posts are in the chat. */
    ended: (message, owner = "lead") =>
      until(`the run of "${message.text}"`, async () => {
        const id = runIdOf(owner, message.id);
        return !(id in (await store.read(message.chat)).runs) && store.archived(id);
      }).catch((error) => {
        throw new Error(
          `${error.message}\n${crew.logs
            .slice(-30)
            .map((line) => JSON.stringify(line))
            .join("\n")}`,
        );
      }),
    /** The live run of a message, if there is one. */
    live: async (message, owner = "lead") =>
      (await store.read(message.chat)).runs[runIdOf(owner, message.id)],
    /** Says something, waits for its run, and gives what bots have posted in the chat since. */
    async ask(chat, text, { from = ann, owner = "lead", ...where } = {}) {
      const [before, callsBefore] = [feishu.transcript(chat).length, model.requests.length];
      const request = feishu.say(chat, from, text, where);
      const run = await crew.ended(request, owner);
      const posts = feishu
        .transcript(chat)
        .slice(before)
        .filter((post) => post.fromBot);
      return {
        request,
        run,
        posts,
        answer: posts.findLast((post) => post.sender === apps[owner]),
        calls: model.requests.slice(callsBefore),
      };
    },
    /** Waits for a bot's log line about a message that it ignored, and gives the reason. */
    ignored: async (message, bot = "lead") =>
      (
        await until("an ignored message", () =>
          crew.logs.find((line) => line.bot === bot && line.messageId === message.id && line.reason),
        )
      ).reason,

    async close() {
      await Promise.all([...processes.keys()].map((id) => crew.kill(id)));
      await Promise.all([beside || feishu.close(), model.close(), store.close()]);
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  for (const [path, content] of Object.entries({ ".env": dotEnv.join(""), ...files }))
    crew.write(path, content);
  return crew;
}

function launchProcess(id, { env, logs }) {
  // A test's bot lives for seconds, so it takes vitest's --no-opt. A benchmark's has only the real flags.
  const flags = [...BOT_NODE_FLAGS, ...process.execArgv.filter((flag) => flag === "--no-opt")];
  const child = spawn(process.execPath, [...flags, MAIN_FILE, "bot", id], {
    env: { ...BOT_ENV, ...env },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) =>
      logs.push(line.startsWith("{") ? JSON.parse(line) : { bot: id, msg: line }),
    );
  }
  child.ready = new Promise((resolve) => child.once("message", () => resolve()));
  child.closed = once(child, "close").then(([code]) => code);
  return child;
}

export const startCrew = async (options) => started(await setUpCrew(options));

/** Starts all bots, and closes the crew if that fails. */
export function started(crew) {
  return crew.start().catch(async (error) => {
    await crew.close();
    throw error;
  });
}

/** `队长→开发` for each post: who sent it, and whom it really pings. */
export function arrows(posts) {
  return posts.map(
    ({ sender, mentions, mentionsAll }) =>
      `${sender.name}→${mentionsAll ? "ALL" : mentions.map(({ name }) => name).join("+")}`,
  );
}

/** A request to sum up a conversation has the owner's system prompt, but is no turn of that bot. */
export const isSummary = ({ messages }) =>
  messages.some(({ content }) => content.includes("Reply with only the summary"));

function partOf({ system, messages }) {
  const start = messages.findLastIndex(({ role, content }) => role === "user" && / time="/.test(content));
  return {
    bot: isSummary({ messages }) ? undefined : /\(id: ([^)]+)\)/.exec(system)?.[1],
    last: messages.at(-1).content,
    step: messages.slice(start).filter(({ role }) => role === "assistant").length,
  };
}
