import { once } from "node:events";
import type { Crew } from "../config/crew.js";
import type { Script, ScriptRequest } from "../playground/emulator/model/server.js";
import { markedBlocks, requestIn } from "../runtime/extensions/playground.js";
import type { JobScript, ScriptedReply } from "./job.js";
import { originOf } from "./site.js";

/** A model that gives a script's replies, for one trial. It throws where the script has none that fits. */
export function scriptedModel(script: JobScript, crew: Pick<Crew, "bots" | "web">): Script {
  const withIds = JSON.stringify(script)
    .replaceAll("$site", originOf(crew))
    .replace(/\$worker(\d+)/g, (name, number: string) => crew.bots[Number(number)]?.id ?? name);
  const unused = JSON.parse(withIds) as JobScript;
  const begun = new Map<string, ScriptedReply[]>();

  return async (request) => {
    const { task, key } = turnOf(request);
    if (!begun.get(key)?.length) {
      const at = unused.findIndex((turn) => turn.task === task);
      begun.set(key, at < 0 ? [] : (unused.splice(at, 1)[0]?.replies ?? []));
    }
    const reply = begun.get(key)?.shift();
    if (reply === undefined) throw new Error(`it has no reply left for "${key}".`);
    const shown = [request.system, ...request.messages.map(({ content }) => content)].join("\n");
    const unseen = reply.sees?.find((text) => !shown.includes(text));
    if (unseen !== undefined) throw new Error(`the model is not shown "${unseen}".`);
    if (reply.hold && !request.signal.aborted) await once(request.signal, "abort");
    const calls = Object.entries(reply.call ?? {}).map(([name, args]) => ({ name, arguments: args }));
    return { text: reply.say, calls };
  };
}

/** Tells turns apart by the title of their task, or else by the person's message. */
function turnOf({ messages }: ScriptRequest): { task?: string; key: string } {
  const prompts = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  for (const content of prompts.toReversed()) {
    const task = markedBlocks("task", content).find(({ origin }) => "from" in origin && "title" in origin);
    if (task) return { task: task.origin["title"], key: task.origin["title"] ?? "" };
    const request = requestIn(content);
    if (request !== undefined) return { key: request };
  }
  return { key: "" };
}
