import type { LimitHit, ModelFault, Note, Reason, Status } from "../../core/report.js";
import { type Bilingual, inLanguage, type Language } from "../../support/language.js";
import type { ChatWords } from "./chat-words.js";
import type { EvidenceWords } from "./evidence.js";
import type { PeopleWords } from "./people.js";

/** Everything that code says in a chat, in one language. */
export interface Words {
  language: Language;
  chat: ChatWords;
  evidence: EvidenceWords;
  people: PeopleWords;
  /** For a person whose name Feishu does not give. */
  someone: string;
  status: Record<Status, string>;
  modelFault: Record<ModelFault, string>;
  limit: Record<LimitHit["setting"], (value: number) => string>;
  /** Puts a detail or a setting's name after a text. */
  withDetail(text: string, detail: string): string;
  dependency(title: string): string;
  notPosted: string;
  crashed(times: number): string;
  unreadable(type: string): string;
  internal: string;
  missingScope(scope: string): string;
  taskTitle(title: string): string;
  taskNotDone(title: string, assignee: string, status: string, why: string): string;
  doneLater(line: string, title: string, assignee: string): string;
  requestNotDone(why: string): string;
  reportOf(title: string, assignee: string): string;
  notified(names: string[]): string;
  noticeNotPosted(name: string): string;
  down(name: string): string;
  refused(detail: string, run: string): string;
  tasksNotDone(count: number): string;
  possibleRepeat: string;
  noAdmins(asker: string): string;
  /** `bot` is the one to answer, in a group. */
  adminsAnswer: string;
  howToAnswer(bot: string | undefined, minutes: number): string;
  asks(name: string): string;
  approvalWanted(name: string): string;
  approvalWantedFor(name: string, requester: string): string;
  howToApprove: Record<
    "admin" | "requester",
    (bot: string | undefined, code: string, minutes: number) => string
  >;
  delivered: Record<"done" | "done_with_concerns" | "needs_context" | "blocked" | "failed", string>;
  withConcerns(text: string): string;
  plainReport: Record<"admitted" | "rejected", string>;
  badDelivery: string;
  busy(name: string): string;
  lacksScope(scopes: string): string;
  orExternalGroup(cause: string): string;
  sendWithMention(cause: string): string;
  imagesRefused: string;
  fileUnread(name: string, cause: string): string;
  askedAdmins: string;
  adminsOnly(asker: string): string;
  noWorkspaceHere(asker: string): string;
}

export function reasonText(words: Words, reason: Reason | Note): string {
  switch (reason.kind) {
    case "model":
      return withOptionalDetail(words, words.modelFault[reason.fault], reason.detail);
    case "limit":
      return words.withDetail(words.limit[reason.setting](reason.value), `\`limits.${reason.setting}\``);
    case "dependency":
      return words.dependency(reason.title);
    case "stopped":
      return words.chat.stoppedBy(reason.by);
    case "parent-ended":
    case "recalled":
    case "withdrawn":
    case "removed":
    case "out-of-reach":
    case "too-many":
      return words.chat.cause[reason.kind];
    case "not-posted":
      return withOptionalDetail(words, words.notPosted, reason.detail);
    case "crashed":
      return words.crashed(reason.times);
    case "unreadable":
      return words.unreadable(reason.type);
    case "delivered":
      return words.delivered[reason.status];
    case "admitted":
    case "rejected":
      return words.plainReport[reason.kind];
    case "declined":
    case "unanswered":
    case "skipped":
      return words.people.reason[reason.kind];
    case "bad-delivery":
      return words.badDelivery;
    case "busy":
      return words.busy(reason.change);
    case "internal":
      return withOptionalDetail(words, words.internal, reason.detail);
    case "other":
      return reason.detail;
    case "no-admins":
      return words.noAdmins(reason.asker);
    case "scope":
      return words.missingScope(reason.scope);
  }
}

function withOptionalDetail(words: Words, text: string, detail: Bilingual | string): string {
  const said = inLanguage(detail, words.language);
  return said === "" ? text : words.withDetail(text, said);
}
