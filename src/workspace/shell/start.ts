import { rm } from "node:fs/promises";
import type { Bilingual } from "../../support/language.js";
import { bubblewrapCommand, PRIVATE_HOME } from "./bubblewrap.js";
import { FolderSize } from "./limits/folder-size.js";
import { limitCommands } from "./limits/limits.js";
import { Watchdog } from "./limits/watchdog.js";
import type { Gateway } from "./network/gateway.js";
import type { Resolve } from "./network/policy.js";
import type { Plan } from "./plan.js";
import { seatbeltProfile } from "./seatbelt.js";
import { makeScratch, supervise, type SupervisedProcess } from "./supervisor.js";

const NOTES_MAX = 20;
const WRITE_NPMRC = '[ -z "$1" ] || printf %s "$1" >"$HOME/.npmrc"';

export interface StartOptions {
  /** If false it gets no input, and its stderr goes to `stdout`. */
  piped: boolean;
  secrets: readonly string[];
  /** Told, once each, of a host that was blocked and a limit that was hit. */
  onNote(text: Bilingual): void;
  /** The size of the plan's folders, if it is already being tracked. */
  size?: FolderSize;
  resolve?: Resolve;
}

/** Starts a plan's program, with its proxy and its watchdog. All three end together. */
export async function startPlan(plan: Plan, options: StartOptions): Promise<SupervisedProcess> {
  const { piped, secrets, resolve, size = new FolderSize(writableFoldersOf(plan)) } = options;
  const notes = new Set<string>();
  const note = (text: Bilingual): void => {
    if (!notes.has(text.en)) options.onNote(sandboxNote(text));
    notes.add(text.en);
  };
  const watchdog = await Watchdog.prepare(plan.limits, size, note);
  const scratch = await makeScratch();
  let gateway: Gateway | undefined;
  try {
    if (plan.isolation !== "off" && (plan.network || plan.publishedPort)) {
      const { openGateway } = await import("./network/gateway.js");
      const onFailure = (text: Bilingual): void => (notes.size < NOTES_MAX ? note(text) : undefined);
      gateway = await openGateway(plan, scratch, { resolve, onFailure });
    }
    // bubblewrap mounts a private home and /tmp. Without it, `scratch` serves as both.
    const hasOwnMounts = plan.isolation === "bubblewrap";
    const prelude = [
      WRITE_NPMRC,
      ...limitCommands(plan.limits, { fullFolderBytes: watchdog.fullFolderBytes, hasOwnUsers: hasOwnMounts }),
      ...(gateway?.prelude ?? []),
      'PATH=$2; shift 2; exec "$@"',
    ].join("\n");
    const path = plan.variables["PATH"] ?? plan.toolPath;
    const launcher = ["bash", "--norc", "-c", prelude, "sandbox", plan.npmrc, path];
    const program = await supervise({
      argv: [...wrapperOf(plan, scratch, piped, gateway), ...launcher, ...plan.argv],
      variables: {
        ...plan.variables,
        ...gateway?.variables,
        PATH: plan.toolPath,
        HOME: plan.home ?? (hasOwnMounts ? PRIVATE_HOME : scratch),
        TMPDIR: hasOwnMounts ? "/tmp" : scratch,
      },
      cwd: plan.folder ?? "/",
      scratch,
      piped,
      secrets,
    });
    const watched = watchdog.watch(program, hasOwnMounts);
    return { ...program, exited: watched.finally(() => gateway?.close()) };
  } catch (error) {
    gateway?.close();
    await rm(scratch, { recursive: true, force: true });
    throw error;
  }
}

export function sandboxNote({ zh, en }: Bilingual): Bilingual {
  return { zh: `[沙箱] ${zh}`, en: `[sandbox] ${en}` };
}

export function writableFoldersOf({ folder, home }: Plan): string[] {
  return [folder ?? [], home ?? []].flat();
}

function wrapperOf(plan: Plan, scratch: string, piped: boolean, gateway: Gateway | undefined): string[] {
  switch (plan.isolation) {
    case "off":
      return [];
    case "bubblewrap":
      return bubblewrapCommand(plan, {
        hasNetwork: gateway !== undefined,
        // The caller of a piped program may put a socket in `scratch` for it.
        mounts: { ...gateway?.mounts, ...(piped && { [scratch]: scratch }) },
      });
    case "seatbelt": {
      const layers = [...plan.visible.layers, { path: scratch, access: "write" as const }];
      const network = { connect: gateway?.localPorts ?? [], listen: plan.publishedPort, sockets: scratch };
      return ["/usr/bin/sandbox-exec", "-p", seatbeltProfile(layers, network)];
    }
  }
}
