import type { Project } from "../../../config/crew.js";
import { prompt } from "../../../config/prompts.js";
import { mayUseWorkspace } from "../../../config/rights.js";
import { webAddressOf } from "../../../config/settings/forge.js";
import { ROOT, taskOf } from "../../../core/state.js";
import { ForgeError } from "../../../forge/forge.js";
import { escapeMarkup, marked } from "../../../protocol/markup.js";
import type { Attachments, AttachmentScope, TurnContext } from "../../../runtime/feature.js";
import { noteInAnswer } from "../../../runtime/turn/answer-notes.js";
import { shorten } from "../../../runtime/turn/cuts.js";
import { readText } from "../../../store/texts.js";
import { urlsIn } from "../../../support/urls.js";
import { connect } from "./connection.js";
import { PULL_WORDS } from "./words/index.js";

export const ISSUES_MAX = 5;
const ISSUE_SHOWN = { head: 8000 };
const ISSUE_PATH = /^(.+?)(?:\/-)?\/(?:issues|work_items)\/(\d+|I[\dA-Z]+)\/?$/;

/** The numbers of the project's own issues that a text links to. No other link is read with the token. */
export function issuesIn(text: string, project: Project | undefined): string[] {
  const web = project?.forge && webAddressOf(project.repo);
  if (!web) return [];
  const api = new URL(project.forge?.api ?? web);
  const numbers = urlsIn(text).flatMap((address) => {
    const { hostname, pathname } = new URL(address);
    const [, path = "", number = []] = ISSUE_PATH.exec(pathname) ?? [];
    // An SSH address lacks the path that a server may be installed under.
    const paths = [web.pathname, api.pathname.replace(/\/api\/v\d$/, "") + web.pathname];
    const isOwn = paths.some((own) => own.toLowerCase() === path.toLowerCase());
    return isOwn && [web.hostname, api.hostname].includes(hostname) ? number : [];
  });
  return [...new Set(numbers)];
}

/** An issue's title and text, marked as data. Throws a ForgeError. */
export async function markedIssue(number: string, turn: TurnContext): Promise<string> {
  const { forge } = await connect(turn.crew, turn.run.place.chat, turn.signal);
  const { title, body, author } = await forge.issue(number);
  return marked(
    "message",
    { from: author, issue: number },
    await shorten(`${title}\n\n${body}`, ISSUE_SHOWN, turn),
  );
}

/** Reads the issues that a request links to. One that cannot be read becomes a note, and never fails the run. */
export async function readLinkedIssues(turn: TurnContext, scope: AttachmentScope): Promise<Attachments> {
  const { crew, run, store } = turn;
  const project = crew.projects[run.place.chat];
  if (scope === "late" || !project?.forge || !mayUseWorkspace(crew, run)) return { text: "", images: [] };
  const words = PULL_WORDS[crew.language];
  const numbers = issuesIn(await readText(store, run.id, taskOf(run, ROOT).input), project);
  const parts: string[] = [];
  for (const number of numbers.slice(0, ISSUES_MAX)) {
    try {
      parts.push(await markedIssue(number, turn));
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      parts.push(escapeMarkup(noteInAnswer(words.issueUnread(number, error.text[turn.crew.language]), turn)));
    }
  }
  if (numbers.length > ISSUES_MAX) parts.push(noteInAnswer(words.tooManyIssues(ISSUES_MAX), turn));
  return { text: parts.length === 0 ? "" : [prompt("linked-issues"), ...parts].join("\n"), images: [] };
}
