import { botsAskedFor, holdsKeyword } from "../../protocol/consent.js";
import {
  markedBlocks,
  botNameOf,
  type Peer,
  QUESTION,
  rosterOf,
  type ScriptExtension,
} from "../../runtime/extensions/playground.js";
import { sleep, systemClock } from "../../support/clock.js";
import { oneLine } from "../../support/text.js";
import type { ScriptReply, ScriptRequest } from "../emulator/model/server.js";
import { replyToPhrase } from "./phrases.js";
import { RELEASE, release } from "./release.js";
import { salesReply } from "./sales.js";
import { resultOf, type ScriptTurn, turnOf } from "./turn.js";
import { type ScriptWords, SCRIPT_WORDS } from "./words.js";

const WORK_MS = 500; // Long enough to see that the workers overlap.
const WATCHED_WORK_MS = [4000, 6000]; // Long enough to read a card, and to press a button.
const SIDE_BY_SIDE_MIN = 2; // In a larger plan, the last task waits for the others.
const JOB_LENGTH_MAX = 60;

const JOB =
  /实现|开发|修复|重构|设计|编写|排查|测试|优化|添加|增加|部署|审查|写[一个]|做[一个]|\b(?:implement|build|fix|write|add|create|design|refactor|debug|test|review|deploy)\b/i;

/** Replaces the model in the playground. It decides what to do from the same prompts that a model gets. */
export async function playgroundScript(
  request: ScriptRequest,
  extensions: ScriptExtension[] = [],
  watched = false,
): Promise<ScriptReply> {
  for (const extension of extensions) {
    const calls = extension.reply(request);
    if (calls) return { calls };
  }
  const turn = turnOf(request);
  const { task, job } = turn;
  const words = SCRIPT_WORDS[languageOf(job || (task?.text ?? ""), request.system)];

  if (markedBlocks("notice", turn.opening).length > 0) return "NO_REPLY";
  if (turn.reports.length > 0) return summary(turn, words);
  const sales = salesReply(request, turn, words);
  if (sales) return sales;
  if (task) {
    // The same task always takes as long, and two tasks mostly differ.
    const slowMs = WATCHED_WORK_MS[task.text.length % WATCHED_WORK_MS.length] ?? WORK_MS;
    await sleep(systemClock, watched ? slowMs : WORK_MS, request.signal);
    return words.report(task.origin["title"] ?? "");
  }
  if (RELEASE.test(job) && request.tools.includes("ask_user")) return release(request, turn, words);
  const done = replyToPhrase(turn, words);
  if (done) return done;
  const result = resultOf(turn);
  if (result) return (result.ok ? words.called : words.failed)(turn.results.at(-1)?.tool ?? "");
  const roster = rosterOf(request.system);
  return plan(request, roster, turn, words) ?? words.answer(botNameOf(request.system), roster.length > 0);
}

/** One task for each worker, or for those whom the person named. Undefined unless the message asks for work. */
function plan(
  { tools }: ScriptRequest,
  crew: Peer[],
  { request: text, job }: ScriptTurn,
  words: ScriptWords,
): ScriptReply | undefined {
  const messageWords = [{ kind: "text", text } as const];
  const askedFor = botsAskedFor(messageWords, crew);
  const named = crew.filter((peer) => askedFor.includes(peer.id) || text.includes(`@${peer.name}`));
  const together = holdsKeyword(messageWords, []);
  const isJob = together || named.length > 0 || (JOB.test(job) && !QUESTION.test(job));
  if (!isJob || crew.length === 0 || !tools.includes("team_task")) return undefined;

  const prompt = oneLine(job, JOB_LENGTH_MAX);
  const team = together || named.length === 0 ? crew : named;
  const first = team.length > SIDE_BY_SIDE_MIN ? team.slice(0, -1) : team;
  const tasks = team.map((peer) => ({
    id: peer.id,
    assignee: peer.id,
    title: words.title(peer.name),
    description: words.task(prompt, peer.description),
    dependencies: first.includes(peer) ? undefined : first.map(({ id }) => id),
  }));
  return { calls: [{ name: "team_task", arguments: { prompt: job, tasks } }] };
}

function summary({ reports, opening }: ScriptTurn, words: ScriptWords): string {
  const done = reports.filter(({ origin }) => origin["status"] === "done");
  // The report of a task that is not done gives the reason in English. Code adds it to the answer in the crew's language.
  const list = reports.map(
    (report) =>
      `- **${report.origin["from"]}**: ${done.includes(report) ? report.text.split("\n")[0] : words.notDone}`,
  );
  const unseen = opening.includes("(Bots that you may @ in the group: none.") ? [words.subagents] : [];
  const head = words.summary(done.length, reports.length);
  return [head, list.join("\n"), ...unseen, words.realModel].join("\n\n");
}

function languageOf(text: string, system: string): keyof typeof SCRIPT_WORDS {
  const [han, latin] = [/\p{sc=Han}/u.test(text), /[a-z]/i.test(text)];
  // An English text may well hold a Chinese name, but few Chinese ones hold three English words in a row.
  if (latin && (!han || /[a-z]+ [a-z]+ [a-z]+/i.test(text))) return "en";
  return han || system.includes("(default: Chinese)") ? "zh" : "en";
}
