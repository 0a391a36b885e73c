import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Agent } from "../../config/bots/agent.js";
import type { Crew } from "../../config/crew.js";
import { failed, type Finding, ok, warning } from "../../runtime/extensions/doctor.js";
import { systemClock as clock } from "../../support/clock.js";
import { openCommandLog } from "../../support/log.js";
import { maskOf } from "../../support/secrets.js";
import { remove } from "../../workspace/files/system-tools.js";
import { Sandbox } from "../../workspace/shell/sandbox.js";
import { makeScratch } from "../../workspace/shell/supervisor.js";
import { WorkspaceError } from "../../workspace/workspace.js";
import { AgentSession } from "./acp/session.js";
import { hostText } from "./sandbox/hosts.js";
import { knownAgentOf } from "./sandbox/known-agents.js";
import { startAgent } from "./sandbox/start.js";
import { AGENT_WORDS } from "./words.js";

/** Starts each bot's agent as a task would, and opens a session. No prompt is sent, so it costs no tokens. */
export function checkAgents(crew: Crew): Promise<Finding[]> {
  const sandbox = new Sandbox(crew, process.env);
  const check = async (bot: string, agent: Agent): Promise<Finding> => {
    const temp = await makeScratch();
    try {
      return { bot, ...(await checkAgent(crew, sandbox, bot, agent, temp)) };
    } catch (error) {
      if (!(error instanceof WorkspaceError)) throw error;
      return { bot, ...failed("agent", "It cannot be started.", error.message) };
    } finally {
      await remove({ clock, log: openCommandLog(crew.secrets) }, temp);
    }
  };
  return Promise.all(crew.bots.flatMap(({ id, agent }) => (agent ? [check(id, agent)] : [])));
}

async function checkAgent(
  crew: Crew,
  sandbox: Sandbox,
  bot: string,
  agent: Agent,
  temp: string,
): Promise<Finding> {
  const place = { bot, folder: join(temp, "folder"), home: join(temp, "home") };
  await mkdir(place.folder);
  const started = await startAgent(sandbox, agent, place, new AbortController().signal);
  const session = await AgentSession.connect(started, maskOf(crew.secrets), clock);
  const fault = await session.open(place.folder).finally(() => session.end());
  const withNotes = (text: string): string => [text, ...session.notes.map(({ en }) => en)].join(" ");
  const file = `bots/${bot}.md`;
  if (fault) {
    const fix = `Check agent in ${file}, and that this user can run that program and is logged in to it.`;
    return failed("agent", withNotes(AGENT_WORDS.en.fault(fault)), fix);
  }
  const opens = `${session.name ?? agent.command} opens a session.`;
  if (!crew.sandbox) return ok("agent", opens);
  const detail = withNotes(`${opens} It may reach ${started.hosts.map(hostText).join(", ") || "no host"}.`);
  const { optionalHosts } = knownAgentOf(agent) ?? {};
  if (started.hosts.length > 0 && session.notes.every((note) => optionalHosts?.test(note.en)))
    return ok("agent", detail);
  return warning(
    "agent",
    detail,
    `List the hosts that it needs, such as its model's, under agent.hosts in ${file}.`,
  );
}
