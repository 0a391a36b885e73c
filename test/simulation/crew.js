import { DEFAULT_LIMITS } from "../../dist/core/limits.js";

/** A seed's configuration. */
export function makeCrew(random) {
  const bot = (id, name, hasApp = true) => ({
    id,
    name,
    role: id === "lead" ? "lead" : "worker",
    description: "",
    prompt: "",
    delegation: random.chance(0.05) ? "always" : "consent",
    tools: [
      "team_task",
      "team_status",
      "task",
      "create_task",
      "ask_user",
      "bash",
      "amend_run",
      "ask_owner",
      "schedule_add",
    ],
    skills: [],
    endpoints: [],
    app: hasApp ? { id, secret: "" } : undefined,
  });
  const tight = (small, usual) => (random.chance(0.15) ? small : usual);
  return {
    dataDir: "/data",
    language: "zh",
    timezone: "Asia/Shanghai",
    holidays: {},
    workingHours: { start: "07:00", end: "18:00" },
    cards: random.chance(0.8),
    threads: random.chance(0.2),
    foreignBots: {},
    mcpServers: [],
    settings: {},
    web: { allowHosts: [] },
    admins: random.chance(0.9) ? ["on_bo"] : [],
    allow: { chats: [], users: ["on_ann", "on_bo"], guests: [], bots: random.chance(0.3) ? ["总管"] : [] },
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
      stepsPerTurn: tight(2, 5),
      tasksPerRun: random.pick([3, 3, 4, 4, 5, 8]),
      tokensPerRun: tight(2000, 1e6),
      concurrentTurns: tight(1, 20),
      historyTokens: tight(150, 8000),
      queuedTasks: tight(1, 1000),
      requestsPerMinute: tight(1, 60),
      triggerBurst: 2,
      triggerIntervalSeconds: 5,
    },
  };
}
