import { contentOf } from "../../dist/feishu/outgoing.js";
import { DEFAULT_LIMITS } from "../../dist/run/limits.js";
import { isLive } from "../../dist/run/state.js";
import { promiseChecks } from "./checks.js";
import { simulatedFeishu } from "./feishu.js";
import { memoryDisk } from "./memory-store.js";
import { startProcess } from "./process.js";
import { seeded, virtualClock } from "./time.js";

/** Each fault, with its chance at each opportunity. A seed turns on about half of them. */
export const FAULTS = {
  "crash-in-call": 0.015,
  "full-disk": 0.04,
  "unsynced-write": 0.02,
  "lost-signal": 0.3,
  "event-copy": 0.4,
  "late-event": 0.3,
  "lost-bot-event": 0.5,
  "lost-offline": 0.7,
  "lost-answer": 0.2,
  "server-error": 0.15,
  "rate-limit": 0.15,
  "failed-look-up": 0.25,
  "refused-content": 0.15,
  "unpostable-task": 0.05,
  recall: 0.1,
  "model-error": 0.15,
  "endless-reply": 0.04,
  kill: 0.5,
  restart: 0.3,
  disconnect: 0.3,
  "long-outage": 0.1,
};

const START = Date.UTC(2030, 0, 1);
const REQUESTS_MS = 15_000;
const AFTER_CONSENT_MS = 15 * 60_000;
const FAULTS_MS = 30_000;
/** Once the faults have stopped and every bot is back, each run must end within this. */
const SETTLING_MS = 40 * 60_000;

const EVERYONE = ["lead", "coder", "debug", "tester"];
const REQUESTS = [
  { mentions: ["lead"], owners: ["lead"], text: "群内协作 实现登录", consent: EVERYONE },
  { mentions: ["lead"], owners: ["lead"], text: "大家一起排查", consent: EVERYONE },
  { mentions: ["lead"], owners: ["lead"], text: "让开发看看", consent: ["coder"] },
  { mentions: ["lead"], owners: ["lead"], text: "帮我想想\n> 群内协作", consent: [] },
  { mentions: ["coder", "lead"], owners: ["lead"], text: "处理一下", consent: ["coder"] },
  { mentions: ["coder"], owners: ["coder"], text: "分配任务", consent: EVERYONE },
  { mentions: ["coder", "tester"], owners: ["coder", "tester"], text: "进度如何", consent: [] },
];

/**
 * Runs real bots through one seed's requests and faults. Gives the promises that were broken,
 * and what happened, so that a test can tell that the faults did bite.
 */
export async function simulate(seed, { trace } = {}) {
  const world = makeWorld(seed, trace);
  const { clock, random, checks, feishu, disk, crew } = world;
  const lives = new Map();
  let restUntil = 0;
  const start = (bot) => {
    if (clock.now() < restUntil) return void clock.after(restUntil - clock.now(), () => start(bot));
    const onEnd = () => {
      world.trace?.(bot.id, "process ended");
      lives.delete(bot.id);
      clock.after(random.pick([200, 1000, 3000, random.int(0, 90_000)]), () => start(bot));
    };
    lives.set(bot.id, startProcess(world, bot, onEnd));
  };
  const running = crew.bots.filter((bot) => bot.app);
  running.forEach(start);

  for (let left = random.pick([1, 1, 1, 2, 3]); left > 0; left--)
    clock.after(random.int(0, REQUESTS_MS), () => ask(world));
  // Now and then a request comes when all earlier consent has run out.
  if (random.chance(0.015)) {
    world.runsExpected++;
    clock.after(AFTER_CONSENT_MS, () => {
      world.runsExpected--;
      ask(world, true);
    });
  }
  for (let left = 3; left > 0; left--) {
    clock.after(random.int(0, FAULTS_MS), () => {
      const life = lives.get(random.pick(running).id);
      if (world.fault("kill")) life?.kill();
      else if (world.fault("restart")) life?.stop();
      else if (world.fault("disconnect")) life?.disconnect();
      else if (world.fault("long-outage")) {
        restUntil = clock.now() + random.pick([35, 70]) * 60_000;
        for (const each of lives.values()) each.kill();
      }
    });
  }

  // A bot that is catching up has work that shows nowhere yet.
  const done = () =>
    feishu.isQuiet() && !disk.chats().some(isLive) && disk.runs().length >= world.runsExpected;
  let looked = 0;
  while (checks.broken.length === 0) {
    await clock.step();
    if (clock.now() < START + REQUESTS_MS + 1 || clock.now() < looked + 1000) continue;
    looked = clock.now();
    const late = clock.now() > Math.max(START + FAULTS_MS, restUntil) + SETTLING_MS;
    if (late && disk.chats().some(isLive)) checks.fail("P2", "a run never ended");
    if (late || done()) break;
  }
  if (checks.broken.length === 0) checks.atRest();
  return {
    broken: checks.broken,
    bitten: world.bitten,
    runs: disk.runs(),
    messages: [...feishu.messages.values()],
  };
}

function makeWorld(seed, trace) {
  const random = seeded(seed);
  const clock = virtualClock(START);
  const active = new Set(Object.keys(FAULTS).filter(() => random.chance(0.5)));
  const debugIsInGroups = random.chance(0.7);
  const crew = makeCrew(random);
  const world = {
    random,
    clock,
    crew,
    disk: memoryDisk(clock),
    serial: 0,
    runsExpected: 0,
    bitten: new Set(),
    groups: ["oc_a", "oc_b"],
    directChats: { on_bo: { chat: "oc_e", direct: true } },
    onPosted: (message) => react(world, message),
    hasHistory: random.chance(0.5),
    audits: active.has("refused-content"),
    trace: trace && ((...what) => trace(clock.now() - START, ...what)),
    fault(name) {
      if (!active.has(name) || clock.now() > START + FAULTS_MS || !random.chance(FAULTS[name])) return false;
      world.bitten.add(name);
      world.trace?.("fault", name);
      return true;
    },
    botsOf: (chat) =>
      !world.groups.includes(chat)
        ? ["lead"]
        : crew.bots.filter((bot) => bot.app && (bot.id !== "debug" || debugIsInGroups)).map((bot) => bot.id),
    /** History can make up for a lost event in a group's main chat, once the bot has been connected. */
    recoverable: (bot, { place }) =>
      world.hasHistory && !place.direct && !place.thread && world.heardBefore.has(bot),
    heardBefore: new Set(),
    hasConsented: (request, owner, target) =>
      crew.bots.find((bot) => bot.id === owner).delegation === "always" ||
      [...world.feishu.messages.values()].some(
        ({ sender, place, createdAt, consent }) =>
          sender === request.sender &&
          place.chat === request.place.chat &&
          place.thread === request.place.thread &&
          createdAt <= request.createdAt &&
          createdAt >= request.createdAt - (request.late ? 0 : Infinity) &&
          consent.includes(target),
      ),
    pingsInText: ({ text, format }) => /<at[\s>]|@_all/i.test(contentOf({ text, format }).content),
  };
  world.checks = promiseChecks(world);
  world.feishu = simulatedFeishu(world);
  return world;
}

function makeCrew(random) {
  const bot = (id, name, hasApp = true) => ({
    id,
    name,
    role: id === "lead" ? "lead" : "worker",
    description: "",
    prompt: "",
    delegation: random.chance(0.05) ? "always" : "consent",
    tools: ["team_task", "team_status", "task", "create_task", "ask_user", "bash"],
    skills: [],
    app: hasApp ? { id, secret: "" } : undefined,
  });
  const tight = (small, usual) => (random.chance(0.15) ? small : usual);
  return {
    language: "zh",
    timezone: "Asia/Shanghai",
    cards: random.chance(0.8),
    threads: false,
    foreignBots: {},
    mcpServers: {},
    admins: random.chance(0.9) ? ["on_bo"] : [],
    allow: { chats: [], users: ["on_ann", "on_bo"], bots: [] },
    projects: {},
    keywords: [],
    retentionDays: 30,
    secrets: ["sk-simulated-key"],
    skills: [],
    bots: [
      bot("lead", "队长"),
      bot("coder", "开发"),
      bot("debug", "排错", random.chance(0.7)),
      bot("tester", "测试"),
    ],
    limits: {
      ...DEFAULT_LIMITS,
      taskTimeoutSeconds: tight(4, 45),
      questionTimeoutSeconds: tight(3, 25),
      stepsPerTurn: tight(2, 4),
      tasksPerRun: random.pick([3, 4, 5, 10]),
      tokensPerRun: tight(2000, 1e6),
      concurrentTurns: tight(1, 20),
      queuedTasks: tight(1, 1000),
      requestsPerMinute: tight(1, 60),
    },
  };
}

const PLACES = [
  { chat: "oc_a", direct: false },
  { chat: "oc_b", direct: false },
  { chat: "oc_b", direct: false, thread: "omt_1" },
  { chat: "oc_d", direct: true },
];

function ask(world, late = false) {
  const { random, crew } = world;
  const place = random.pick([...PLACES, PLACES[0], PLACES[0]]);
  const request = random.pick(REQUESTS);
  const message = world.feishu.say({
    ...request,
    ...(place.direct && { mentions: [], owners: ["lead"], type: random.chance(0.2) ? "audio" : "text" }),
    text: `${request.text}\nsecret-${place.chat} ${crew.secrets[0]}! <at user_id="all">`,
    place,
    late,
    sender: place.direct ? "ann" : random.pick(["ann", "bo"]),
    posts: 0,
  });
  world.runsExpected += message.owners.length;
}

/** People answer a question, or do not: the right person or the wrong one, at times twice. */
function react(world, about) {
  const { random, clock } = world;
  const code = /「同意 (\d{4})」/.exec(about.text)?.[1];
  if (code === undefined && !about.text.includes("有个问题")) return;
  for (let left = random.pick([0, 1, 1, 1, 2]); left > 0; left--) {
    world.runsExpected++;
    clock.after(random.int(0, 8000), () =>
      world.feishu.say({
        text: code ? `${random.pick(["同意", "同意", "全部同意", "拒绝"])} ${code}` : "选第一个",
        sender: { oc_d: "ann", oc_e: "bo" }[about.place.chat] ?? random.pick(["ann", "bo", "bo"]),
        place: about.place,
        mentions: about.place.direct ? [] : [about.sender],
        owners: [about.sender],
        consent: [],
        posts: 0,
        about,
      }),
    );
  }
}
