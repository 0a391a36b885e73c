import { holdsKeyword } from "../../../protocol/consent.js";
import {
  markedBlocks,
  QUESTION,
  type ScriptCall,
  type ScriptExtension,
  type ScriptMessage,
  type ScriptPrompt,
  withoutMentions,
} from "../../../runtime/extensions/playground.js";
import { type StageKeyword, stageKeywordsIn } from "../keywords.js";
import { isChangeName } from "../stages/change.js";
import type { StageTaskName } from "../stages/stage-tasks.js";
import { flowEn } from "../words/en.js";
import { flowZh } from "../words/zh.js";
import { TASK_SCRIPTS, type TaskInput } from "./task-scripts.js";
import { SCRIPT_WORDS } from "./words.js";

const NAME_LENGTH_MAX = 30;
const OPENING_LENGTH = 100; // A stage's word counts only this near the start of a message.
/** These words are common in any request, so they mean the stage only beside a change's name. */
const EVERYDAY = /实现|implement/i;

/** Does stage tasks, and starts a stage that a person asks for in words. */
export function flowScript(): ScriptExtension {
  const changes: string[] = []; // The names of the changes so far.
  return {
    // No `bash`, so that the script needs no sandbox.
    tools: ["read", "write", "edit"],
    reply: (prompt) => nextCalls(prompt, changes) ?? stageCalls(prompt, changes),
  };
}

/** A slug of the request, with a number if that name is taken. */
export function changeNameOf(request: string, taken: readonly string[]): string {
  const cut = Array.from(slugOf(request)).slice(0, NAME_LENGTH_MAX).join("").replace(/-$/, "");
  const stem = isChangeName(cut) ? cut : "change";
  let name = stem;
  for (let serial = 2; taken.includes(name); serial++) name = `${stem}-${serial}`;
  return name;
}

function slugOf(text: string): string {
  return (
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join("-");
}

/** Replays a stage task's script with the tool results so far, and gives its next calls. */
function nextCalls({ messages }: ScriptPrompt, changes: string[]): ScriptCall[] | undefined {
  const start = messages.findLastIndex(
    ({ role, content }) => role === "user" && markedBlocks("task", content).length > 0,
  );
  const [task] = markedBlocks("task", messages[start]?.content ?? "");
  const found = task && parseTitle(task.origin["title"] ?? "");
  if (!found) return undefined;
  const { kind, language, subject } = found;
  const turn = messages.slice(start + 1);

  const [asked = ""] = task.text.split(`**${{ zh: flowZh, en: flowEn }[language].label.taken}**`);
  const request = asked.slice(asked.indexOf("\n")).trim();
  const name = kind === "propose" ? (proposedIn(turn) ?? changeNameOf(request, changes)) : subject;
  if (!changes.includes(name)) changes.push(name);
  const input: TaskInput = {
    name,
    text: kind === "propose" ? request : task.text,
    words: SCRIPT_WORDS[language],
  };
  const steps = TASK_SCRIPTS[kind]?.(input);
  if (steps === undefined) return undefined;
  let next = steps.next();
  for (const { role, content } of turn) {
    if (role !== "tool") continue;
    // A tool's error comes without a mark. The scripts expect one only from `read`, for a missing file.
    const result = markedBlocks("tool-result", content)[0]?.text;
    if (next.done || (result === undefined && next.value.name !== "read")) {
      const summary = input.words.scripted(input.words.callFailed);
      return [{ name: "deliver", arguments: { status: "failed", summary } }];
    }
    next = steps.next(result);
  }
  if (!next.done) return [next.value];
  const summary = input.words.scripted(next.value.summary);
  return [{ name: "deliver", arguments: { status: "done", ...next.value, summary } }];
}

function parseTitle(
  title: string,
): { kind: StageTaskName; language: "zh" | "en"; subject: string } | undefined {
  for (const [language, words] of [
    ["zh", flowZh],
    ["en", flowEn],
  ] as const)
    for (const kind of Object.keys(words.task) as StageTaskName[]) {
      const head = `${words.task[kind][0]} `;
      if (`${title} `.startsWith(head)) return { kind, language, subject: title.slice(head.length) };
    }
  return undefined;
}

function proposedIn([first]: ScriptMessage[]): string | undefined {
  return /changes\/([^/]+)\//.exec(first?.tool_calls?.[0]?.function.arguments ?? "")?.[1];
}

/** Starts the stage that a person's words speak of first, on the change that they name, or else on the latest. */
function stageCalls({ messages, system }: ScriptPrompt, changes: string[]): ScriptCall[] | undefined {
  const last = messages.at(-1);
  if (last?.role !== "user" || !last.content.includes('{"name":"start_stage"')) return undefined;
  const job = withoutMentions(markedBlocks("message", last.content).at(-1)?.text ?? "", system).trim();
  const first = firstStageIn(job);
  if (first === undefined || holdsKeyword([{ kind: "text", text: job }], [])) return undefined;

  const { stage, rest } = first;
  const slug = slugOf(job);
  const [named] = changes.filter((name) => slug.includes(name)).toSorted((a, b) => b.length - a.length);
  if (named === undefined && QUESTION.test(job)) return undefined;
  const subject =
    stage === "propose" ? rest || job : (named ?? (EVERYDAY.test(job) ? undefined : changes.at(-1)));
  if (subject === undefined) return undefined;
  return [{ name: "start_stage", arguments: { stage, subject, duel: stagesIn(job).includes("duel") } }];
}

function firstStageIn(job: string): { stage: StageKeyword; rest: string } | undefined {
  // The script cannot tell a wish for /fix from any other request that says "fix".
  const spoken = stagesIn(job).filter((word) => word !== "duel" && word !== "fix");
  for (let end = 1; end <= Math.min(job.length, OPENING_LENGTH); end++) {
    const stage = spoken.find((word) => stagesIn(job.slice(0, end)).includes(word));
    if (stage) return { stage, rest: job.slice(end).replace(/^[\s\p{P}]*(?:for\s)?/u, "") };
  }
  return undefined;
}

function stagesIn(text: string): StageKeyword[] {
  return stageKeywordsIn([{ kind: "text", text }]);
}
