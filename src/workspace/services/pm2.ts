import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { z } from "zod";
import { daemonMayRun, NO_TELEMETRY, pm2Home } from "../../support/pm2.js";
import { homeOf } from "../shell/hidden-paths.js";
import { WorkspaceError } from "../workspace.js";

const CALL_MS_MAX = 60_000;
const LIST_BYTES_MAX = 64 * 1024 * 1024;
const PM2_PATH_VARIABLE = /^PM2_\w+_(?:PATH|PORT)$/;

const namedSchema = z.array(z.looseObject({ name: z.string().optional() }));
const listedSchema = z.object({
  name: z.string(),
  pm_id: z.number(),
  pm2_env: z.object({ status: z.string(), restart_time: z.number(), args: z.array(z.string()) }),
});
export type Pm2Process = z.infer<typeof listedSchema>;

/** Calls pm2's command line, because its library would stay in a bot's memory. */
export class Pm2 {
  readonly home: string;
  /** pm2 saves its caller's environment with each process, and a daemon that it starts inherits it. */
  private readonly env: NodeJS.ProcessEnv;

  constructor(env: NodeJS.ProcessEnv) {
    this.home = pm2Home(env);
    this.env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => PM2_PATH_VARIABLE.test(name))),
      ...NO_TELEMETRY,
      PATH: env["PATH"],
      HOME: homeOf(env),
      PM2_HOME: this.home,
    };
  }

  async list(prefix: string): Promise<Pm2Process[]> {
    if (!daemonMayRun(this.env)) return [];
    const printed = await this.call("jlist");
    // Notices come first, such as that the daemon is of another version.
    const all = namedSchema.parse(JSON.parse(printed.trimEnd().split("\n").at(-1) ?? ""));
    return all.filter(({ name }) => name?.startsWith(prefix)).map((one) => listedSchema.parse(one));
  }

  async start(app: object): Promise<void> {
    const folder = await mkdtemp(join(tmpdir(), "crew-"));
    try {
      const file = join(folder, "service.json");
      await writeFile(file, JSON.stringify({ apps: [app] }));
      await this.call("start", file);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  async remove({ pm_id: id }: Pm2Process): Promise<void> {
    await this.call("delete", String(id));
  }

  private async call(...args: string[]): Promise<string> {
    const cli = createRequire(import.meta.url).resolve("pm2/bin/pm2");
    const options = { env: this.env, cwd: "/", timeout: CALL_MS_MAX, maxBuffer: LIST_BYTES_MAX };
    try {
      return (await promisify(execFile)(process.execPath, [cli, ...args], options)).stdout;
    } catch (cause) {
      // pm2's output is not shown, as it can reveal other chats' services and the user's own programs.
      const message = {
        zh: `\`pm2 ${args[0]}\` 失败了。运维可以在 pm2 主目录的 pm2.log 里查看原因。`,
        en: `\`pm2 ${args[0]}\` failed. The operator can see why in pm2.log, in pm2's home folder.`,
      };
      throw new WorkspaceError(message, { cause });
    }
  }
}
