import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Crew } from "../../config/crew.js";
import type { ChatId } from "../../core/state.js";
import { systemFiles } from "../../store/lowdb/disk.js";
import { Locks } from "../../store/lowdb/locks.js";
import { sleep, systemClock as clock } from "../../support/clock.js";
import { FILE_MODE, FOLDER_MODE } from "../../support/fs.js";
import type { Log } from "../../support/log.js";
import { PACKAGE_DIR } from "../../support/package.js";
import { namespaceOf } from "../../support/pm2.js";
import { pollUntil } from "../../support/poll.js";
import { servicesDirOf } from "../paths.js";
import { readRunRecord, RUN_RECORD_SUFFIX, type RunRecord } from "../shell/network/published-ports.js";
import { bashArguments, Sandbox } from "../shell/sandbox.js";
import { type Service, SERVICE_NAME, type Services, ToolUseError } from "../workspace.js";
import { tailLog } from "./logs.js";
import { type Pm2Process, Pm2 } from "./pm2.js";

const SERVICES_PER_CHAT_MAX = 5;
const RESTARTS_MAX = 5; // Over its whole life. Then it is listed as failed.
const RESTART_DELAY_MS = 2000;
const RUNNER = join(PACKAGE_DIR, "dist", "workspace", "services", "runner.js");
const RUNNER_START_MS_MAX = 60_000;
const SETTLE_MS = 1500;
const LOG_BYTES_READ = 1_000_000;
const EXIT_LOG_LINES = 30;
const TEN_YEARS_MS = 10 * 365 * 24 * 3600 * 1000;

export function openServices(
  crew: Crew,
  { log, env = process.env }: { log: Log; env?: NodeJS.ProcessEnv },
): Services {
  const sandbox = new Sandbox(crew, env);
  const pm2 = new Pm2(env);
  const locks = new Locks({ root: crew.dataDir, files: systemFiles, clock, log });
  const namespace = namespaceOf(crew.dir);

  // Must not start with the crew's namespace, or the CLI would take a service for a bot.
  const prefixOf = (chat: ChatId): string =>
    `service-${namespace}-${createHash("sha256").update(chat).digest("hex").slice(0, 16)}-`;
  const logFile = (name: string): string => join(pm2.home, "logs", `${name}.log`);
  const planFile = (chat: ChatId, name: string): string => join(servicesDirOf(crew, chat), name);
  const runRecordOf = (chat: ChatId, name: string): RunRecord | undefined =>
    readRunRecord(planFile(chat, name) + RUN_RECORD_SUFFIX);
  const describe = (chat: ChatId, pm2Process: Pm2Process): Service => {
    const name = pm2Process.name.slice(prefixOf(chat).length);
    return serviceOf(name, pm2Process, runRecordOf(chat, name));
  };
  /** Two bots could otherwise take one name, or each start a daemon. */
  const withServicesLock = <T>(work: () => Promise<T>): Promise<T> =>
    locks.hold(join(crew.dataDir, "services.lock"), work);

  async function find(chat: ChatId, name: string): Promise<Pm2Process> {
    const all = await pm2.list(prefixOf(chat));
    const found = all.find((one) => one.name === prefixOf(chat) + name);
    if (found) return found;
    const names = all.map((one) => describe(chat, one).name).join(", ");
    throw new ToolUseError(
      `This chat has no service named ${JSON.stringify(name)}. It has: ${names || "none"}.`,
    );
  }

  async function removeFiles(chat: ChatId, name: string): Promise<void> {
    const plan = planFile(chat, name);
    for (const file of [logFile(prefixOf(chat) + name), plan, plan + RUN_RECORD_SUFFIX])
      await rm(file, { force: true });
  }

  async function makeRoom(chat: ChatId, name: string): Promise<void> {
    const prefix = prefixOf(chat);
    const all = await pm2.list(prefix);
    const same = all.find((one) => one.name === prefix + name);
    if (same?.pm2_env.status === "online") {
      throw new ToolUseError(`The service "${name}" is already running. Stop it first, or use another name.`);
    }
    if (same) await pm2.remove(same);
    else if (all.length >= SERVICES_PER_CHAT_MAX) {
      throw new ToolUseError(`A chat can have ${SERVICES_PER_CHAT_MAX} services. Stop one first.`);
    }
    await removeFiles(chat, name);
  }

  return {
    async start(chat, { name, line, folder, port, alsoOn }) {
      if (!SERVICE_NAME.test(name)) {
        throw new ToolUseError('A service\'s name is 1 to 32 of a-z, 0-9, "-" and "_", such as "web".');
      }
      const variables = port === undefined ? undefined : { PORT: String(port) };
      const plan = await sandbox.planFor(
        { folder, network: true, servicesOf: chat, variables },
        bashArguments(line),
      );
      const prefix = prefixOf(chat);
      const file = logFile(prefix + name);
      return withServicesLock(async () => {
        await makeRoom(chat, name);
        // In a file, since it can hold the password of the operator's proxy, and pm2 shows its arguments.
        await mkdir(servicesDirOf(crew, chat), { recursive: true, mode: FOLDER_MODE });
        await writeFile(planFile(chat, name), JSON.stringify({ ...plan, publishedPort: port, alsoOn }), {
          mode: FILE_MODE,
        });
        // The runner ignores the command line. It is there for `list`.
        const args = [RUNNER, planFile(chat, name), file, line];
        await pm2.start({ ...appOf(args, file), name: prefix + name, namespace: `${namespace}-services` });
        await pollUntil(() => runRecordOf(chat, name), Boolean, RUNNER_START_MS_MAX);
        await sleep(clock, SETTLE_MS);
        const pm2Process = await find(chat, name);
        const service = describe(chat, pm2Process);
        if (service.status === "running" && service.restarts === 0) {
          log.info({ chat, service: name, process: pm2Process.name }, "service started");
          return service;
        }
        const output = await tailLog(file, EXIT_LOG_LINES, crew.secrets);
        await pm2.remove(pm2Process);
        await removeFiles(chat, name);
        throw new ToolUseError(
          `The service "${name}" exited at once. Its command must stay in the foreground. Its output:\n${output || "(none)"}`,
        );
      });
    },
    stop: (chat, name) =>
      withServicesLock(async () => {
        await pm2.remove(await find(chat, name));
        await removeFiles(chat, name);
        log.info({ chat, service: name }, "service stopped");
      }),
    list: async (chat) => (await pm2.list(prefixOf(chat))).map((one) => describe(chat, one)),
    logs: async (chat, name, lines) =>
      tailLog(logFile((await find(chat, name)).name), lines, crew.secrets, LOG_BYTES_READ),
  };
}

function appOf(args: string[], logFile: string): object {
  return {
    script: process.execPath,
    args,
    interpreter: "none",
    cwd: "/",
    out_file: logFile,
    error_file: logFile,
    merge_logs: true,
    vizion: false,
    treekill: false, // The supervisor script kills the process group.
    restart_delay: RESTART_DELAY_MS,
    // pm2 counts only the exits that come within `min_uptime`.
    min_uptime: TEN_YEARS_MS,
    max_restarts: RESTARTS_MAX + 1,
  };
}

function serviceOf(
  name: string,
  { pm2_env: { status, restart_time: restarts, args } }: Pm2Process,
  record: RunRecord | undefined,
): Service {
  // pm2 goes on saying "waiting restart" after it has given up.
  const waiting = restarts < RESTARTS_MAX ? "restarting" : "failed";
  const statuses: Record<string, string> = {
    online: "running",
    "waiting restart": waiting,
    errored: "failed",
  };
  return {
    name,
    line: args.at(-1) ?? "",
    status: statuses[status] ?? status,
    restarts,
    port: record?.port,
    alsoOn: record?.alsoOn,
    offline: record?.offline || undefined,
  };
}
