import type { LimitHit } from "./report.js";

/** The `limits` of crew.yaml. */
export const DEFAULT_LIMITS = {
  taskTimeoutSeconds: 1800,
  modelIdleSeconds: 120,
  stepsPerTurn: 50,
  tasksPerRun: 100,
  tokensPerRun: 5_000_000,
  /** Over all bots and chats, for a day in the crew's time zone. */
  tokensPerPersonPerDay: 20_000_000,
  tokensPerDay: 100_000_000,
  dependencyDepth: 100,
  concurrentTurns: 20,
  concurrentCommands: 2,
  /** These three are for one command or service, with all that it starts. */
  commandMemoryMB: 2048,
  commandProcesses: 512,
  commandTmpMB: 1024,
  chatFolderMB: 10_240,
  completedTasksListed: 100,
  /** How long a question or an approval waits for its person. */
  questionTimeoutSeconds: 1800,
  /** How much of a chat's or thread's conversation a turn starts with. */
  historyTokens: 8000,
  /** Per person and bot. */
  requestsPerMinute: 60,
  /** Per bot: tasks that wait for a free turn. */
  queuedTasks: 1000,
  /** Of one file or image that a person sends. */
  fileBytes: 20 * 1024 * 1024,
  schedulesPerChat: 20,
  webhookBodyBytes: 2 * 1024 * 1024,
  /** How many runs a trigger may start at once. It regains one in each interval. */
  triggerBurst: 5,
  triggerIntervalSeconds: 60,
  /** A bot whose heartbeat is older than this is reported as down. */
  downAfterSeconds: 30,
  /** The admins are told of a bot that stays down for this long. */
  alertAfterSeconds: 180,
  /** A request first seen later than this is not run. */
  lateRequestSeconds: 1800,
  /** How many chats, and how many threads, a bot reads back after a gap in its connection. */
  catchUpChats: 50,
  /** The shortest pause between two reads of an open pull request. */
  pullRequestPollSeconds: 15,
};

export type Limits = typeof DEFAULT_LIMITS;

export function limitHit(limits: Limits, setting: LimitHit["setting"]): LimitHit {
  return { kind: "limit", setting, value: limits[setting] };
}
