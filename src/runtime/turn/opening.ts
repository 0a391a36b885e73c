import { prompt } from "../../config/prompts.js";
import { mayUseWorkspace } from "../../config/rights.js";
import { contactOf, purposeOf, ROOT, stageTaskOf, taskOf } from "../../core/state.js";
import type { Image, ModelMessage } from "../../model/model.js";
import { covers } from "../../protocol/consent.js";
import { escapeMarkup, marked } from "../../protocol/markup.js";
import { senderHeader } from "../../protocol/reply.js";
import { readText } from "../../store/texts.js";
import { explainInChat } from "../../support/explain-in-chat.js";
import { oneLine } from "../../support/text.js";
import { localTime } from "../../support/time.js";
import { WorkspaceError } from "../../workspace/workspace.js";
import type { TurnContext } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import { en } from "../wording/en.js";
import { attachmentsOf } from "./attachments.js";
import { closedTo, requestFilesOf } from "./inbox.js";
import { checkText, ownText } from "./outside-text.js";
import { imagesOf } from "./parsed-files.js";
import {
  changeLines,
  conversationOf,
  earlierMessages,
  relatedTaskLines,
  withdrawnTaskLines,
} from "./task-context.js";
import { accessTo, toolsOf } from "./tools/allow.js";
import { reportBlock } from "./wait-results.js";

/** A turn's first messages. Whatever differs from chat to chat is here, so that the system prompt can be cached. */
export async function opening(turn: TurnContext): Promise<ModelMessage[]> {
  const { crew, store, run, task } = turn;
  const asked = await readText(store, run.id, taskOf(run, ROOT).input);
  const time = `${localTime(run.createdAt, crew.timezone)} ${crew.timezone}`;
  const { name: from, openId } = run.requester;
  // A turn starts out with the outside text of its request or its parent, so these marks add none.
  // The time follows the mark, so that the next turn, which shows the mark alone, finds it in the provider's cache.
  const request = `${ownText(marked("message", { from }, asked), turn)}\n<sent time="${time}"/>`;
  if (task.via !== "request") return taskOpening(request, turn);

  const purpose = purposeOf(run, task);
  if (purpose !== "request") {
    const sender = senderHeader(oneLine(escapeMarkup(from).replace(/[<>[\]「」]/g, " "), 80), openId);
    const { before } = await background(asked, turn);
    return [userMessage([sender, marked(purpose, { from, time }, asked), ...before])];
  }
  const [earlier, { before, after }, { text, images }] = await Promise.all([
    conversationOf(turn),
    background(asked, turn),
    attachmentsOf(turn),
  ]);
  const overheard = contactOf(run) ? prompt("overheard") : "";
  const silence = run.webhook ? prompt("webhook-silence") : "";
  return [
    ...earlier,
    userMessage([...before, request, text, ...after, consentLine(turn), overheard, silence], images),
  ];
}

/** A task that was handed out gets its text, the request with its attachments and changes, and the reports that it needs. */
async function taskOpening(request: string, turn: TurnContext): Promise<ModelMessage[]> {
  const { store, wording, run, task, profile, runtime } = turn;
  const sender = taskOf(run, task.parent ?? ROOT).assignee;
  const found =
    task.via === "inside" ? undefined : await runtime.peers.senderOf(run.place.chat, sender, task.messageId);
  const name = wording.nameOf(sender);
  const [input, goal, { messages, isContinued }, files] = await Promise.all([
    readText(store, run.id, task.input),
    readText(store, run.id, task.goal),
    earlierMessages(turn),
    requestFilesOf(turn),
  ]);
  const closed = closedTo({ ...profile.bot, tools: profile.tools }, files).map(({ path }) =>
    escapeMarkup(path),
  );
  const header = senderHeader(name, (found?.ok && found.value) || sender);
  // User messages in a row are sent as one, and the header must begin the one that holds the task.
  const headerAt = messages.findLastIndex(({ role }) => role !== "user") + 1;
  return [
    ...messages.toSpliced(headerAt, 0, ...(headerAt < messages.length ? [userMessage([header])] : [])),
    userMessage(
      [
        headerAt < messages.length ? "" : header,
        task.via === "notice"
          ? ownText(marked("notice", { from: name }, `🔕仅通知 ${input}`), turn)
          : ownText(marked("task", { from: name, title: task.title }, input || task.title), turn),
        "For context, the person's request:",
        request,
        isContinued ? "" : await readText(store, run.id, run.attachmentText),
        closed.length > 0
          ? `(You have no shell, so you cannot open ${closed.join(", ")}. Do not guess at the content.)`
          : "",
        ...(await changeLines(turn)),
        ...(await relatedTaskLines(isContinued, turn)),
        ...(await withdrawnTaskLines(turn)),
        goal && `The whole job:\n${ownText(marked("message", { from: name }, goal), turn)}`,
        task.needs.length > 0 ? "Reports that your task depends on:" : "",
        ...(await Promise.all(task.needs.map((id) => reportBlock(taskOf(run, id), turn)))),
        ...(await background(`${task.title}\n${input}`, turn)).before,
      ],
      task.via === "notice" ? [] : await imagesOf(files, turn),
    ),
  ];
}

function userMessage(parts: string[], images: Image[] = []): ModelMessage {
  return { role: "user", content: parts.filter(Boolean).join("\n"), ...(images.length > 0 && { images }) };
}

/** What the chat's project and the features have to say about the work. */
async function background(about: string, turn: TurnContext): Promise<{ before: string[]; after: string[] }> {
  const [project, added] = await Promise.all([
    projectLines(turn),
    fromFeatures(turn.runtime, (feature) => feature.opening?.(turn, about)),
  ]);
  for (const { before = [], after = [], isOwnText = false } of added)
    for (const line of [...before, ...after]) checkText(line, isOwnText, turn);
  return {
    before: [
      ...project,
      ...(turn.run.webhook ? [prompt("webhook")] : []),
      ...added.flatMap(({ before = [] }) => before),
    ],
    after: added.flatMap(({ after = [] }) => after),
  };
}

async function projectLines(turn: TurnContext): Promise<string[]> {
  const { crew, run, task, workspace, mask, signal } = turn;
  if (!mayUseWorkspace(crew, run)) {
    const isAffected = toolsOf(turn.runtime).some((tool) => typeof accessTo(tool, turn) === "object");
    return isAffected ? [`(${en.noWorkspaceHere(run.requester.unionId)})`] : [];
  }
  const project = crew.projects[run.place.chat];
  if (project === undefined) return [];
  try {
    const rules = await workspace.folders.instructions(run.place.chat, signal);
    return [
      stageTaskOf(run, task) ? "" : prompt("project"),
      project.test === undefined ? "" : mask(`Its tests run with: ${project.test}`),
      project.redLines.length === 0 ? "" : `Do not change: ${project.redLines.join(", ")}`,
      rules === undefined
        ? ""
        : `Follow its conventions:\n${marked("file", { path: rules.file }, mask(rules.text))}`,
    ];
  } catch (error) {
    // A question that needs no files is still answered.
    if (error instanceof WorkspaceError)
      return [mask(`This chat's project cannot be opened: ${explainInChat(error, crew).en}`)];
    throw error;
  }
}

function consentLine({ run: { consent, owner, place }, crew }: TurnContext): string {
  if (place.direct || crew.bots.length < 2 || consent === "all") return "";
  const allowed = crew.bots.filter((bot) => bot.id !== owner && covers(consent, bot.id)).map((bot) => bot.id);
  return `(Bots that you may @ in the group: ${allowed.join(", ") || "none"}. Tasks for the others still get done, by subagents.)`;
}
