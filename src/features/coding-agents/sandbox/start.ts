import { join } from "node:path";
import type { Agent } from "../../../config/bots/agent.js";
import type { Crew } from "../../../config/crew.js";
import type { ChatId } from "../../../core/state.js";
import type { BotId } from "../../../protocol/message.js";
import { escapeId } from "../../../store/names.js";
import type { HostRule } from "../../../support/address-guard.js";
import type { Bilingual } from "../../../support/language.js";
import { inWorkspace } from "../../../workspace/paths.js";
import type { SupervisedProcess } from "../../../workspace/shell/supervisor.js";
import type { Shell } from "../../../workspace/workspace.js";
import { environmentOf } from "./environment.js";
import { hostsOf } from "./hosts.js";
import { installationOf } from "./installation.js";
import { readLogin, secretsIn, seedHome } from "./login.js";

/** Runtimes load code from the folder that they start in, and a model can write to the task's. */
const IN_EMPTY_FOLDER = ["bash", "--norc", "-c", 'cd "$(mktemp -d)" && exec "$@"', "agent"];

export interface AgentPlace {
  bot: BotId;
  /** Real paths: the only two folders that the agent can write to. */
  folder: string;
  home: string;
}

export interface AgentProcess {
  program: SupervisedProcess;
  hosts: HostRule[];
  /** Those of its login. */
  secrets: string[];
  /** Grows by a line for each host that is blocked and each limit that is hit. */
  notes: Bilingual[];
}

export async function agentHomeOf(crew: Crew, chat: ChatId, bot: BotId): Promise<string> {
  return join(await inWorkspace(crew, `${escapeId(chat)}.agents`), escapeId(bot));
}

/** Starts an agent in the sandbox. Throws a WorkspaceError if that cannot be done. */
export async function startAgent(
  shell: Pick<Shell, "start">,
  agent: Agent,
  { bot, folder, home }: AgentPlace,
  signal: AbortSignal,
): Promise<AgentProcess> {
  const login = await readLogin(agent);
  await seedHome(home, login, signal);
  const { program: command, paths } = installationOf(agent, process.env["PATH"]);
  const hosts = hostsOf(agent, login);
  const notes: Bilingual[] = [];
  const program = await shell.start({
    argv: [...IN_EMPTY_FOLDER, command, ...agent.args],
    folder,
    home,
    network: false,
    hosts: {
      rules: hosts,
      setting: { zh: `bots/${bot}.md 的 agent.hosts`, en: `agent.hosts in bots/${bot}.md` },
    },
    readable: paths,
    variables: environmentOf(agent, process.env),
    onNote: (text) => notes.push(text),
  });
  return { program, hosts, secrets: secretsIn(login), notes };
}
