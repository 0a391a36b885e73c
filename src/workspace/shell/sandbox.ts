import { join } from "node:path";
import type { Crew } from "../../config/crew.js";
import { lruCache } from "../../support/cache.js";
import type { Bilingual } from "../../support/language.js";
import { PACKAGE_DIR } from "../../support/package.js";
import { maskOf } from "../../support/secrets.js";
import { messageOf } from "../../support/text.js";
import { servicesDirOf } from "../paths.js";
import type { CommandResult } from "../results.js";
import { type Command, type Confinement, type Program, WorkspaceError } from "../workspace.js";
import { execute } from "./execute.js";
import { hiddenPathsOf } from "./hidden-paths.js";
import { FolderSize } from "./limits/folder-size.js";
import { limitVariables } from "./limits/limits.js";
import type { NetworkPolicy, Resolve } from "./network/policy.js";
import { type NetworkSettings, networkSettings } from "./network/settings.js";
import { containsPath, realPath, realPaths } from "./paths.js";
import type { Plan } from "./plan.js";
import { startPlan, writableFoldersOf } from "./start.js";
import type { SupervisedProcess } from "./supervisor.js";
import { RESOLVER_PATHS, systemPaths } from "./system-paths.js";
import { toolchainOf } from "./toolchain.js";
import { unavailableMessage } from "./unavailable.js";
import { visiblePathsOf } from "./visible-paths.js";

const TRIAL_MS_MAX = 20_000;
const LINE_BYTES_MAX = 100_000; // Linux takes no argument of 128 KiB.
const TRACKED_FOLDERS_MAX = 1000;
const INHERITED_VARIABLES = ["LANG", "LC_ALL", "TZ"];
// The jobs of `eval` hold their solutions, and a global install puts them among the visible programs.
const EVALS_DIR = join(PACKAGE_DIR, "evals");

/** Decides how a program is confined, and runs it so. */
export class Sandbox {
  private trial: Promise<Bilingual | undefined> | undefined;
  private sizesTmp = true;
  private readonly sizes = lruCache<FolderSize>(TRACKED_FOLDERS_MAX);

  constructor(
    private readonly crew: Crew,
    private readonly env: NodeJS.ProcessEnv,
    private readonly resolve?: Resolve,
  ) {}

  /** Why it cannot run here, with the fix. A failure is not remembered, so a fix needs no restart. */
  async refusal(): Promise<Bilingual | undefined> {
    if (!this.crew.sandbox) return undefined;
    const refusal = await (this.trial ??= this.runTrial());
    if (refusal !== undefined) this.trial = undefined;
    return refusal;
  }

  async run(command: Omit<Command, "signal"> & { signal?: AbortSignal }): Promise<CommandResult> {
    const plan = await this.planFor(command, bashArguments(command.line));
    const { timeoutMs, signal, keepsOutput, language } = command;
    return execute(plan, { ...this.optionsFor(plan), timeoutMs, signal, keepsOutput, language });
  }

  async start(program: Program): Promise<SupervisedProcess> {
    const plan = await this.planFor(program, program.argv);
    return startPlan(plan, { ...this.optionsFor(plan), piped: true, onNote: (text) => program.onNote(text) });
  }

  async planFor(confinement: Confinement, argv: string[]): Promise<Plan> {
    const refusal = await this.refusal();
    if (refusal !== undefined) throw new WorkspaceError(refusal);
    for (const folder of [confinement.folder, confinement.home]) {
      if (folder === undefined || realPath(folder) !== undefined) continue;
      throw new WorkspaceError({
        zh: `文件夹 ${folder} 不存在，无法在其中运行命令。`,
        en: `The folder ${folder} does not exist, so nothing can run in it.`,
      });
    }
    return this.confine(confinement, argv);
  }

  private optionsFor(plan: Plan): { secrets: string[]; size: FolderSize; resolve?: Resolve } {
    const folders = writableFoldersOf(plan);
    const size = this.sizes.get(folders.join("\0")) ?? new FolderSize(folders);
    this.sizes.set(folders.join("\0"), size);
    return { secrets: this.crew.secrets, size, resolve: this.resolve };
  }

  private async runTrial(): Promise<Bilingual | undefined> {
    const run = async (): Promise<CommandResult> =>
      execute(this.confine({}, ["true"]), { secrets: this.crew.secrets, timeoutMs: TRIAL_MS_MAX });
    const trial = await run().catch((error: unknown) => ({
      exitCode: 1,
      output: messageOf(error),
      timedOut: false,
    }));
    if (this.sizesTmp && trial.output.includes("Unknown option --size")) {
      this.sizesTmp = false;
      return this.runTrial();
    }
    return trial.exitCode === 0 ? undefined : unavailableMessage(process.platform, trial);
  }

  /** Paths are resolved for each command, because folders, links and sockets come and go. */
  private confine(confinement: Partial<Confinement>, argv: string[]): Plan {
    const { crew, env } = this;
    const { folder, home, network, hosts, readable = [] } = confinement;
    const isolation = !crew.sandbox ? "off" : process.platform === "darwin" ? "seatbelt" : "bubblewrap";
    const mask = maskOf(crew.secrets);
    const hidden = hiddenPathsOf(crew, env);
    const toolchain = toolchainOf(env, hidden);
    const isSecret = (text: string): boolean => mask(text) !== text;
    // A proxy or a CA among the program's own variables counts as the operator's.
    const settings =
      network || hosts
        ? networkSettings({ ...env, ...confinement.variables }, { isSecret, passesProxies: !crew.sandbox })
        : undefined;
    const holdsNoSecret = (path: string): boolean => {
      const real = realPath(path);
      return real !== undefined && !hidden.all.some((secret) => containsPath(real, secret));
    };
    const extras = [...crew.skills.map((skill) => skill.dir), ...(settings?.paths ?? []), ...readable];
    const read = [
      ...systemPaths(),
      // With the network, bubblewrap's sandbox has a resolver of its own.
      ...(settings && isolation === "bubblewrap" ? [] : RESOLVER_PATHS),
      ...toolchain.paths,
      ...extras.filter(holdsNoSecret),
    ];
    const write = [folder ?? [], home ?? []].flat();
    const hide = [...hidden.all, ...realPaths([EVALS_DIR])];
    return {
      isolation,
      sizesTmp: this.sizesTmp,
      argv,
      folder: folder && realPath(folder),
      home: home && realPath(home),
      visible: crew.sandbox ? visiblePathsOf({ read, write, hide }) : { layers: [], links: [] },
      toolPath: toolchain.variables.PATH,
      variables: {
        LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
        ...Object.fromEntries(INHERITED_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
        ...settings?.variables,
        ...toolchain.variables,
        ...limitVariables(crew.limits),
        TERM: "dumb",
        NO_COLOR: "1",
        CI: "true", // Test runners then neither watch nor ask.
        npm_config_update_notifier: "false",
        // Without the network, npm would try again for over a minute.
        ...(crew.sandbox && !network && { npm_config_fetch_retries: "0" }),
        ...confinement.variables,
      },
      npmrc: settings?.npmrc ?? "",
      limits: crew.limits,
      network: settings && this.policyFor(confinement, settings),
    };
  }

  private policyFor(
    { network = false, hosts, servicesOf }: Partial<Confinement>,
    { registries, proxies }: NetworkSettings,
  ): NetworkPolicy {
    const { crew } = this;
    return {
      allowsPublic: network,
      hosts: [...(network ? [...registries, ...crew.web.allowHosts] : []), ...(hosts?.rules ?? [])],
      setting: hosts?.setting ?? { zh: "crew.yaml 的 web.allowHosts", en: "web.allowHosts in crew.yaml" },
      proxies,
      servicesDir: network && servicesOf !== undefined ? servicesDirOf(crew, servicesOf) : undefined,
    };
  }
}

/** The arguments that run a command line. */
export function bashArguments(line: string): string[] {
  if (line.includes("\0"))
    throw new WorkspaceError({ zh: "命令里不能有 NUL 字符。", en: "A command cannot hold a NUL character." });
  if (Buffer.byteLength(line) > LINE_BYTES_MAX) {
    throw new WorkspaceError({
      zh: `命令超过了 ${LINE_BYTES_MAX} 字节。请把它写进文件，再运行该文件。`,
      en: `The command is over ${LINE_BYTES_MAX} bytes. Write it to a file, and run that.`,
    });
  }
  return ["bash", "--norc", "-c", "--", line];
}
