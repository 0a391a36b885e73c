import { z } from "zod";
import { hasOwnTextOnly } from "../../core/outside-text.js";
import type { Text } from "../../core/report.js";
import { handedOut, ROOT, type Run, taskOf } from "../../core/state.js";
import { isSilent } from "../../core/tasks.js";
import { cutLine, cutText, READ_MORE } from "../../protocol/cut.js";
import type { Store } from "../../store/store.js";
import { readText } from "../../store/texts.js";
import { scoped } from "../../support/scoped.js";
import { estimateTokens } from "../../support/text.js";
import { answerText } from "../delivery/answer-text.js";
import type { Wording } from "../wording/wording.js";
import { textId } from "./cuts.js";

/** What one run added to the conversation of its chat or thread. Its first line is the request. */
export const exchangeSchema = z.object({
  run: z.string(),
  /** When the run began, and its requester's union_id. */
  at: z.number().optional(),
  by: z.string().optional(),
  lines: z.array(z.object({ from: z.string(), text: z.string(), answerOf: z.string().optional() })),
  ownTextOnly: z.boolean().optional(),
});
export type Exchange = z.infer<typeof exchangeSchema>;

export interface ConversationOptions {
  store: Store;
  wording: Wording;
  tokensMax: number;
}

/** Something that was said in a run. `read_more` finds it by the run's id and `name`. */
interface Passage {
  name: string;
  from: string;
  texts: Text[];
  answerOf?: string;
}

/** The name under which `read_more` gives all of a run's passages. */
const ALL = "all";
const TASKS_SHOWN_MAX = 30;
const REPLIES_SHOWN_MAX = 5;
const REPORTS_SHOWN_MAX = 10;
/** Of the conversation's tokens. */
const SHARES = { request: 0.2, replies: 0.05, reports: 0.15, answer: 0.25 };
const LINE_TOKENS = 10; // What the mark around a line costs.

/** Undefined for a run that is no part of the conversation. */
export async function exchangeOf(run: Run, options: ConversationOptions): Promise<Exchange | undefined> {
  const passages = passagesOf(run, options.wording);
  if (passages === undefined) return undefined;
  const { request, replies, reports, answer } = passages;
  const fitted = (some: Passage[], share: number): Promise<Exchange["lines"]> =>
    Promise.all(
      some.map(async ({ name, texts, ...origin }) => {
        const whole = await wholeText(run, texts, options.store);
        const tokens = estimateTokens(whole);
        const fits = (options.tokensMax * share) / some.length / Math.max(tokens, 1);
        if (fits >= 1) return { ...origin, text: whole };
        const cut = cutText(whole, { head: Math.floor(whole.length * fits) }, textId(run.id, name));
        return { ...origin, text: estimateTokens(cut) < tokens ? cut : whole };
      }),
    );
  const unshown = replies.slice(0, -REPLIES_SHOWN_MAX).length + reports.slice(0, -REPORTS_SHOWN_MAX).length;
  const lines = [
    ...(await fitted(request, SHARES.request)),
    ...(await fitted(replies.slice(-REPLIES_SHOWN_MAX), SHARES.replies)),
    ...(await fitted(reports.slice(-REPORTS_SHOWN_MAX), SHARES.reports)),
  ];
  if (unshown > 0) {
    const text = cutLine(`${unshown} reports and replies`, READ_MORE, { id: textId(run.id, ALL) });
    lines.push({ from: "the crew", text });
  }
  if (answer.length > 0) lines.push(...(await fitted(answer, SHARES.answer)));
  else lines.push({ from: "the crew", text: inProgressText(run, options.wording) });
  const ownTextOnly = Object.values(run.tasks).every((task) => hasOwnTextOnly(run, task));
  return { run: run.id, at: run.createdAt, by: run.requester.unionId, lines, ownTextOnly };
}

/** The whole of a text that an exchange has cut. */
export async function passageOf(
  run: Run,
  wanted: string,
  { store, wording }: Pick<ConversationOptions, "store" | "wording">,
): Promise<string | undefined> {
  const all = Object.values(passagesOf(run, wording) ?? {}).flat();
  const named = all.find(({ name }) => name === wanted);
  if (wanted !== ALL) return named && wholeText(run, named.texts, store);
  const lines = all.map(async ({ from, texts }) => ({ from, text: await wholeText(run, texts, store) }));
  return plainLines(await Promise.all(lines));
}

export function plainLines(lines: Exchange["lines"]): string {
  return lines.flatMap(({ from, text }) => (text === "" ? [] : `[${from}]\n${text}`)).join("\n\n");
}

export function tokensOf(exchanges: readonly Pick<Exchange, "lines">[]): number {
  return exchanges.reduce((sum, { lines }) => sum + tokensOfLines(lines), 0);
}

const tokensOfLines = scoped((lines: Exchange["lines"]) =>
  lines.reduce((sum, { text }) => sum + estimateTokens(text) + LINE_TOKENS, 0),
);

function passagesOf(run: Run, wording: Wording): Record<keyof typeof SHARES, Passage[]> | undefined {
  if (!isPartOfConversation(run)) return undefined;
  const root = taskOf(run, ROOT);
  const { name: person } = run.requester;
  const bot = (id: string): string => `bot ${wording.nameOf(id)}`;
  const asked = run.attachmentText ? [root.input, run.attachmentText] : [root.input];
  return {
    request: [{ name: "request", from: person, texts: asked }],
    // What the person said in answer to a bot's question is part of what they asked for.
    replies: run.log
      .flatMap((event) =>
        event.type === "answered" && event.answer.kind === "text" ? [event.answer.text] : [],
      )
      .map((text, at) => ({ name: `reply${at}`, from: `${person}, answering a question`, texts: [text] })),
    reports: handedOut(run).flatMap(({ id, via, assignee, executor, report }) =>
      via === "mention" && report?.text !== undefined
        ? {
            name: id,
            from: executor.kind === "person" ? wording.nameOf(assignee) : bot(assignee),
            texts: [report.text],
          }
        : [],
    ),
    answer:
      root.state === "ended"
        ? [{ name: "answer", from: bot(run.owner), texts: answerText(run, wording), answerOf: run.owner }]
        : [],
  };
}

export function isPartOfConversation(run: Run): boolean {
  const root = taskOf(run, ROOT);
  const reason = root.report?.reason;
  // A content filter would refuse every later request that held this exchange.
  if (reason?.kind === "model" && reason.fault === "filter") return false;
  if (run.origin.kind === "foreign-bot" || reason?.kind === "recalled" || root.executor.kind === "command")
    return false;
  // Neither declined, nor silent: then the message was not for the crew, or a schedule had no news.
  return root.state !== "ended" || (root.attempt > 0 && !isSilent(run, root));
}

/** A pruned text is left out. */
async function wholeText(run: Run, texts: Text[], store: Store): Promise<string> {
  const all = await Promise.all(texts.map((text) => readText(store, run.id, text).catch(() => "")));
  return all.filter(Boolean).join("\n\n");
}

function inProgressText(run: Run, { nameOf }: Wording): string {
  const tasks = handedOut(run)
    .filter((task) => task.parent === ROOT)
    .map(
      ({ id, report, state, title, assignee }) =>
        `- ${id} [${report?.status ?? state}] ${title} (${nameOf(assignee)})`,
    );
  const unshown = tasks.length - TASKS_SHOWN_MAX;
  return [
    `${nameOf(run.owner)} is answering that request separately, in run ${run.id}${tasks.length > 0 ? ":" : "."}`,
    ...(unshown > 0 ? [cutLine(`${unshown} tasks`, "list_all_tasks", {})] : []),
    ...tasks.slice(-TASKS_SHOWN_MAX),
  ].join("\n");
}
