import { randomUUID } from "node:crypto";
import { lstat, mkdir, readFile, rename, rm, unlink, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { Agent } from "../../../config/bots/agent.js";
import { shortHash } from "../../../store/names.js";
import { FILE_MODE, FOLDER_MODE, ifPresent } from "../../../support/fs.js";
import { messageOf } from "../../../support/text.js";
import { locate } from "../../../workspace/files/locate.js";
import { withLock } from "../../../workspace/files/lock.js";
import { readRecord, writeRecord } from "../../../workspace/records.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import { knownAgentOf } from "./known-agents.js";

const TOKEN = /(?:token|key|secret|access|refresh)["']?\s*[:=]\s*["']?([^\s"',]{16,})/gi;

/** For each file that was copied into a home, the hash of the operator's at that time. */
const seededSchema = z.record(z.string(), z.string());

/** The operator's login files for an agent, by their paths from the home folder. */
export type Login = ReadonlyMap<string, Buffer>;

export async function readLogin(agent: Agent): Promise<Login> {
  const login = new Map<string, Buffer>();
  for (const path of [...(knownAgentOf(agent)?.login ?? []), ...agent.login]) {
    const content = await ifPresent(readFile(join(homedir(), path))).catch((error: unknown) => {
      throw new WorkspaceError({
        zh: `无法读取 agent 的登录文件 ~/${path}：「${messageOf(error)}」`,
        en: `The agent's login file ~/${path} cannot be read. ${messageOf(error)}`,
      });
    });
    if (content) login.set(path, content);
  }
  return login;
}

/** The keys and tokens in it, for masking. A name in capitals is a variable that holds one. */
export function secretsIn(login: Login): string[] {
  const values = [...login.values()].flatMap((content) => [...content.toString().matchAll(TOKEN)]);
  return values.flatMap(([, value = ""]) => (/^[A-Z_]+$/.test(value) ? [] : value));
}

/**
 * Makes `home`, and copies the login into it. A file is replaced only when the operator's has changed, since the
 * agent may have renewed its token. One that the operator has removed is removed.
 */
export async function seedHome(home: string, login: Login, signal: AbortSignal): Promise<void> {
  await mkdir(home, { recursive: true, mode: FOLDER_MODE });
  await withLock(`${home}.lock`, signal, async () => {
    const before = (await readRecord(`${home}.json`, seededSchema)) ?? {};
    const now = Object.fromEntries([...login].map(([path, content]) => [path, shortHash(content)]));
    for (const path of Object.keys({ ...before, ...now })) {
      const content = login.get(path);
      // The agent can have left symlinks in its home, and `locate` lets none lead out.
      await locate(
        home,
        path,
        async ({ dir, name }) => {
          const target = dir.addressOf(name);
          if (content === undefined) return ifPresent(unlink(target));
          if (before[path] === now[path] && (await ifPresent(lstat(target)))) return undefined;
          const temp = dir.addressOf(randomUUID());
          await writeFile(temp, content, { flag: "wx", mode: FILE_MODE });
          return rename(temp, target).finally(() => rm(temp, { force: true }));
        },
        { makeFolders: true },
      ).catch((error: unknown) => {
        throw new WorkspaceError({
          zh: `无法复制 agent 的登录信息，请删除 ${home}：「${messageOf(error)}」`,
          en: `The agent's login cannot be copied. Remove ${home}. ${messageOf(error)}`,
        });
      });
    }
    if (JSON.stringify(before) !== JSON.stringify(now)) await writeRecord(`${home}.json`, now);
  });
}
