// Turns a run into the start of an eval job. docs/eval.md describes a job's keys.
import { basename } from "node:path";
import { z } from "zod";
import type { Crew } from "../../../config/crew.js";
import { personOf } from "../../../core/people.js";
import type { Text } from "../../../core/report.js";
import { handedOut, ROOT, type Run, taskOf } from "../../../core/state.js";
import { answerText } from "../../../runtime/delivery/answer-text.js";
import { markedBlocks } from "../../../runtime/extensions/playground.js";
import { wordingOf } from "../../../runtime/wording/wording.js";
import type { Store } from "../../../store/store.js";
import { readText } from "../../../store/texts.js";
import { parseJson } from "../../../support/json.js";
import type { Language } from "../../../support/language.js";
import { maskOf } from "../../../support/secrets.js";
import { FEEDBACK_WORDS, type FeedbackWords } from "../words.js";
import { consentPatch } from "./consent.js";
import { historyOf } from "./history.js";
import { neighboursOf, triesOf } from "./neighbours.js";
import { type Comments, yamlOf } from "./yaml.js";

interface Context {
  crew: Crew;
  store: Store;
  /** In the language of the comments. */
  words: FeedbackWords;
}

/** An entry of the job's `messages`, with the lines of the comment above it. */
interface Message {
  say: string;
  webhook?: unknown;
  when?: "working";
  notes: string[];
}

/** The job's YAML, with comments in `language`. Undefined if the run's request is no longer stored. */
export async function draftOf(
  run: Run,
  { crew, store }: Pick<Context, "crew" | "store">,
  language: Language,
): Promise<string | undefined> {
  const words = FEEDBACK_WORDS[language];
  const context = { crew, store, words };
  const request = await messageOf(run, context);
  if (request === undefined) return undefined;
  const tries = await triesOf(run, store);
  const [first = run] = tries;
  const { earlier, next } = await neighboursOf(first, store);
  const messages = await messagesOf(run, request, earlier, context);
  const [history, colleagues] = [await historyOf(run, context), await colleaguesOf(run, context)];
  const { answers, approved } = await repliesIn([...earlier, ...tries], context);
  const saidNext = next && (await messageOf(next, context));

  const job = {
    kind: "from-run",
    language: crew.language,
    history: history.length > 0 ? history : undefined,
    messages: messages.map(({ say, webhook, when }) => ({ say, webhook, when })),
    colleagues: colleagues.length > 0 ? colleagues : undefined,
    person: answers.length > 0 ? { answer: answers.join("\n") } : approved ? {} : undefined,
    // No answer holds this, so the job fails until someone writes a check.
    checks: { answer: { has: [words.todo] } },
  };
  const outcome = [await answerNote(run, context), saidNext ? quotation(words.saidNext, saidNext.say) : []];
  const comments: Comments = new Map<string | number, string>([
    ["history", words.history],
    ...messages.map(({ notes }, at) => [at, notes.join("\n")] as const),
    ["person", [answers.length > 0 ? words.answers : [], approved ? words.approved : []].flat().join("\n")],
    ["checks", [...outcome.flat(), words.checks].join("\n\n")],
  ]);
  return yamlOf(job, words.heading(run.id), comments, maskOf(crew.secrets));
}

/** The earlier talk, the request, and what the requester said while it ran. */
async function messagesOf(run: Run, request: Message, earlier: Run[], context: Context): Promise<Message[]> {
  const { crew, words } = context;
  const before: Message[] = [];
  for (const other of earlier) {
    const message = await messageOf(other, context);
    if (message) before.push({ ...message, notes: [...message.notes, await answerNote(other, context)] });
  }
  before[0]?.notes.unshift(words.earlier);
  const followUps = (await textsOf(run, run.amendments ?? [], context)).map((text): Message => ({
    say: withoutAddress(text, run, crew) || text,
    when: "working",
    notes: [words.followUp],
  }));
  const said = (messages: Message[]): string[] => messages.map(({ say }) => say);
  const { mode, mentions } = consentPatch(run, said([request, ...followUps]), said(before), crew);
  return [
    ...before,
    ...(mode ? [{ say: `/mode ${mode}`, notes: [words.mode] }] : []),
    {
      ...request,
      say: mentions ? `${request.say}\n${mentions}` : request.say,
      notes: [words.request, ...(mentions ? [words.addedMentions] : []), ...request.notes],
    },
    ...followUps,
  ];
}

/** A run's request, followed by the messages that it quoted or forwarded. */
async function messageOf(run: Run, context: Context): Promise<Message | undefined> {
  const { crew, store, words } = context;
  const read = (text: Text | undefined): Promise<string | undefined> =>
    readText(store, run.id, text).catch(() => undefined);
  const [input, payload] = [await read(taskOf(run, ROOT).input), await read(run.webhook?.payload)];
  if (run.erased || input === undefined || payload === undefined) return undefined;
  const attached = (await read(run.attachmentText)) ?? "";
  // Lines that start with > give no consent, as the quoted message gave none.
  const quotes = markedBlocks("message", attached).map(({ origin, text }) =>
    `${origin["from"]}: ${text}`.replace(/^/gm, "> "),
  );
  const typed = withoutAddress(input, run, crew) || FEEDBACK_WORDS[crew.language].onlyAttached;
  return {
    say: [typed, ...quotes].join("\n\n").trim(),
    webhook: run.webhook && z.json().catch(payload).parse(parseJson(payload)),
    notes: [
      ...(run.owner === crew.bots[0]?.id ? [] : [words.addressed(wordingOf(crew).nameOf(run.owner))]),
      ...fileNotes(run, attached, words),
    ],
  };
}

/** A job puts the @ of the lead before each message itself. */
function withoutAddress(text: string, { owner }: Run, crew: Crew): string {
  const [trimmed, address] = [text.trim(), `@${wordingOf(crew).nameOf(owner)}`];
  return trimmed.startsWith(address) ? trimmed.slice(address.length).trim() : trimmed;
}

/** Files are named only in a comment, since a job that lists a missing file does not load. */
function fileNotes(run: Run, attached: string, words: FeedbackWords): string[] {
  const read = markedBlocks("file", attached).map(({ origin }) => origin);
  const paths = read.flatMap(({ path }) => path ?? []);
  const names =
    read.length > 0
      ? read.map(({ path, name = "" }) => basename(path ?? name))
      : (run.attachments?.resources ?? []).map(({ name, kind }) => name ?? kind);
  if (names.length === 0) return [];
  const savedAt = paths.length > 0 ? [words.savedAt(paths.join(", "))] : [];
  return [words.files, `  files: ${JSON.stringify(names)}`, ...savedAt];
}

async function answerNote(run: Run, { crew, store, words }: Context): Promise<string> {
  const texts = answerText(run, wordingOf(crew)).map((text) =>
    readText(store, run.id, text).catch(() => words.gone),
  );
  const answer = (await Promise.all(texts)).join("\n\n");
  return answer === "" ? words.noAnswer : quotation(words.answered, answer);
}

function quotation(title: string, text: string): string {
  return `${title}\n${text.replace(/^/gm, "  > ")}`;
}

/** What the requester answered to questions and tasks, and whether anyone approved a call. */
async function repliesIn(runs: Run[], context: Context): Promise<{ answers: string[]; approved: boolean }> {
  const answers: string[] = [];
  let approved = false;
  for (const run of runs) {
    const given = run.log.flatMap((event) => (event.type === "answered" ? event.answer : []));
    const texts = [
      ...given.flatMap((answer) => (answer.kind === "text" ? [answer.text] : [])),
      ...reportsOf(run, run.requester.openId),
    ];
    answers.push(
      ...(await textsOf(run, texts, context)).map((text) => withoutAddress(text, run, context.crew)),
    );
    approved ||= given.some(({ kind }) => kind === "approved" || kind === "approved-for-run");
  }
  return { answers: [...new Set(answers.filter(Boolean))], approved };
}

async function colleaguesOf(run: Run, context: Context): Promise<{ name: string; report: string }[]> {
  const colleagues = (run.mentioned ?? [])
    .filter(({ name }) => name.trim() !== "")
    .map(async ({ name, openId }) => {
      const reports = await textsOf(run, reportsOf(run, openId), context);
      return { name, report: reports.join("\n") || FEEDBACK_WORDS[context.crew.language].noReport };
    });
  return Promise.all(colleagues);
}

function reportsOf(run: Run, openId: string): Text[] {
  return handedOut(run).flatMap((task) =>
    personOf(task) && task.openId === openId ? (task.report?.text ?? []) : [],
  );
}

/** Those that are still stored, and not blank. */
async function textsOf(run: Run, texts: Text[], { store }: Context): Promise<string[]> {
  const read = await Promise.all(texts.map((text) => readText(store, run.id, text).catch(() => "")));
  return read.map((text) => text.trim()).filter(Boolean);
}
