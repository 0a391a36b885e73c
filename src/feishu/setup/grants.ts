import type { Crew } from "../../config/crew.js";
import { scopesIn, TOOL_SCOPES, USER_TOOL_SCOPES } from "./tool-scopes.js";

export type GrantKind = "scope" | "user scope" | "event" | "callback";

/** Something that an app must be given in the developer console. */
export interface Grant {
  kind: GrantKind;
  name: string;
  /** What is lost without it, as a sentence. */
  ifMissing: string;
  required?: true;
  /** Wider scopes that include it. */
  coveredBy?: string[];
  /** Whether this crew uses it. If not, it is not requested. */
  usedBy?(crew: Crew): boolean;
  /** The setting, if the crew has one, that does not work without it. */
  neededBy?(crew: Crew): string | undefined;
}

export const SELF_MANAGE = "application:application:self_manage";
export const BOT_MENTIONS_SCOPE = "im:message.group_at_msg.include_bot:readonly";
const BOT_MESSAGES_SCOPE = "im:message.group_msg.include_bot:read";
const CHAT_SCOPES = ["im:chat", "im:chat:readonly"];
const OFFLINE_ACCESS = "offline_access";
/** By prefix, the scope that includes all that start with it. */
const WIDE_SCOPES = {
  "sheets:": "sheets:spreadsheet",
  "base:": "bitable:app",
  "calendar:": "calendar:calendar",
};

/** What is lost without each scope that shows who may use a document. */
const PROOF_SCOPES: Record<string, string> = {
  "docs:permission.member:retrieve":
    "A document's collaborators, and groups that it is shared with, must log in to have it read. An external group cannot have it read.",
  "docs:permission.setting:read":
    "People must log in to have a document read whose link is open to the company.",
  "drive:drive.metadata:readonly":
    "A document's owner must log in to have it read, and a new document's link lacks the company's host name.",
  "docs:permission.member:auth":
    "A write to a sheet or base that the app may only read fails, where a person's login could have made it.",
};

const hasCards = (crew: Crew): boolean => crew.cards;

function anyBotHas(wanted: string[]): (crew: Crew) => boolean {
  return ({ bots }) => bots.some(({ tools }) => wanted.some((tool) => tools.includes(tool)));
}

function toolsWith(scope: string, byTool: Record<string, string[]>): string[] {
  return Object.entries(byTool).flatMap(([tool, scopes]) => (scopes.includes(scope) ? tool : []));
}

function failing(tools: string[]): string {
  return tools.length > 1 ? `The tools ${tools.join(", ")} fail` : `The tool ${tools.join()} fails`;
}

function toolScope(name: string): Omit<Grant, "kind"> {
  const tools = toolsWith(name, TOOL_SCOPES);
  const ifMissing = PROOF_SCOPES[name] ?? `${failing(tools)}, in whole or in part.`;
  return { name, coveredBy: widerThan(name), usedBy: anyBotHas(tools), ifMissing };
}

function loginScope(name: string): Omit<Grant, "kind"> {
  const tools = toolsWith(name, USER_TOOL_SCOPES);
  const ifMissing = name.startsWith("calendar:")
    ? "The calendar is used as the app, even for a person who is logged in."
    : `${failing(tools)} with a person's login, in whole or in part.`;
  return { name, coveredBy: widerThan(name), usedBy: anyBotHas(tools), ifMissing };
}

function widerThan(scope: string): string[] {
  return Object.entries(WIDE_SCOPES).flatMap(([prefix, wide]) => (scope.startsWith(prefix) ? wide : []));
}

function foreignBots(crew: Crew): string | undefined {
  if (Object.keys(crew.foreignBots).length > 0) return "foreignBots in crew.yaml";
  return crew.allow.bots.length > 0 ? "allow.bots in crew.yaml" : undefined;
}

function ofKind(kind: GrantKind, rows: Omit<Grant, "kind">[]): Grant[] {
  return rows.map((row) => ({ kind, ...row }));
}

/** Every scope, event and callback in use. docs/feishu-setup.md lists the same, and a test compares the two. */
export const GRANTS: readonly Grant[] = [
  ...ofKind("scope", [
    {
      name: "im:message.group_at_msg:readonly",
      required: true,
      coveredBy: [BOT_MENTIONS_SCOPE, "im:message.group_msg", BOT_MESSAGES_SCOPE],
      ifMissing: "The bot does not hear people who @ it.",
    },
    {
      name: "im:message:send_as_bot",
      required: true,
      coveredBy: ["im:message"],
      ifMissing: "The bot cannot say anything.",
    },
    {
      name: "im:chat.members:read",
      required: true,
      coveredBy: CHAT_SCOPES,
      ifMissing: "The bot cannot find a group's other bots to @ them, nor people's names.",
    },
    {
      name: BOT_MENTIONS_SCOPE,
      coveredBy: [BOT_MESSAGES_SCOPE],
      neededBy: foreignBots,
      ifMissing:
        "Other people's bots are not heard. The crew's own still reach one another through the store.",
    },
    { name: "im:message.p2p_msg:readonly", ifMissing: "Direct chats are not heard." },
    {
      name: "im:message:readonly",
      coveredBy: ["im:message"],
      ifMissing:
        "No files, images, quotes or history are read, and what was asked while the bot was offline is not caught up on.",
    },
    {
      name: "im:message.group_msg",
      coveredBy: [BOT_MESSAGES_SCOPE],
      ifMissing:
        "In groups, a message without an @ is not heard, and quotes, forwards, history and missed requests are not read.",
    },
    {
      name: BOT_MESSAGES_SCOPE,
      ifMissing: "A group's history may leave out what other bots said.",
    },
    { name: "im:resource", ifMissing: "The bot cannot send files or images." },
    {
      name: "im:message.reactions:write_only",
      coveredBy: ["im:message"],
      ifMissing: "No reaction shows that a request was seen.",
    },
    {
      name: "cardkit:card:write",
      usedBy: hasCards,
      ifMissing: "An answer does not stream: it appears when complete.",
    },
    {
      name: "im:chat:read",
      coveredBy: CHAT_SCOPES,
      ifMissing:
        "In a group, only documents that are shared with it are read, and the calendar is not used. Catching up skips groups where the bot has not been asked anything, doctor cannot list its groups, and the console may lack their names.",
    },
    {
      name: "im:chat.members:bot_access",
      coveredBy: CHAT_SCOPES,
      ifMissing: "The bot is not told when it joins or leaves a group.",
    },
    {
      name: "contact:user.basic_profile:readonly",
      ifMissing: "A person who is not among a chat's first 1,000 members has no name.",
    },
    {
      name: "tenant:tenant:readonly",
      ifMissing:
        "Until its first event, the bot cannot tell colleagues from outsiders in an external group's missed requests and older schedules.",
    },
    {
      name: SELF_MANAGE,
      ifMissing: "init cannot make you an admin, and doctor cannot check events and callbacks.",
    },
    ...scopesIn(TOOL_SCOPES).map(toolScope),
  ]),
  ...ofKind("user scope", [
    {
      name: OFFLINE_ACCESS,
      usedBy: anyBotHas(Object.keys(USER_TOOL_SCOPES)),
      ifMissing: "A person's login fails, or lasts only two hours.",
    },
    ...scopesIn(USER_TOOL_SCOPES).map(loginScope),
  ]),
  ...ofKind("event", [
    { name: "im.message.receive_v1", required: true, ifMissing: "The bot hears nothing." },
    { name: "im.message.recalled_v1", ifMissing: "Recalling a request does not stop its run." },
    {
      name: "im.chat.member.bot.added_v1",
      ifMissing: "The lead does not introduce the crew in a new group.",
    },
    {
      name: "im.chat.member.bot.deleted_v1",
      ifMissing: "Work goes on for a group that the bot was removed from.",
    },
    {
      name: "im.message.reaction.created_v1",
      ifMissing: "A 👍 or 👎 on an answer is not recorded. The event takes the scope im:message:readonly.",
    },
    { name: "im.message.reaction.deleted_v1", ifMissing: "A 👍 or 👎 that is taken back still counts." },
    {
      name: "im.chat.updated_v1",
      ifMissing: "The console shows a group's new name only after its next request, and up to a day late.",
    },
  ]),
  ...ofKind("callback", [
    {
      name: "card.action.trigger",
      usedBy: hasCards,
      ifMissing: "The buttons on cards give an error. Typed commands work.",
    },
  ]),
];

/** What this crew's apps should have. Each needs it all, since any may do another's work as a subagent. */
export function grantsFor(crew: Crew, kind: GrantKind): Grant[] {
  return GRANTS.filter((grant) => grant.kind === kind && (grant.usedBy?.(crew) ?? true));
}

export function grantNamesFor(crew: Crew, kind: GrantKind): string[] {
  return grantsFor(crew, kind).map(({ name }) => name);
}

/** The scopes for chatting. Those of tools are left out, since a link with all is too long for a terminal's QR code. */
export function registrationScopesOf(crew: Crew): string[] {
  const ofTools = scopesIn(TOOL_SCOPES);
  return grantNamesFor(crew, "scope").filter((name) => !ofTools.includes(name));
}

/** What a person who logs in is asked to grant. */
export function loginScopesOf(crew: Crew): string[] {
  return [...new Set([OFFLINE_ACCESS, ...grantNamesFor(crew, "user scope")])];
}

export function missingGrants(granted: readonly string[], wanted: readonly Grant[]): Grant[] {
  return wanted.filter(
    ({ name, coveredBy = [] }) => ![name, ...coveredBy].some((one) => granted.includes(one)),
  );
}

/** The JSON that the developer console's bulk import of scopes takes. */
export function scopeImportJson(crew: Crew): string {
  const scopes = { tenant: grantNamesFor(crew, "scope"), user: grantNamesFor(crew, "user scope") };
  return JSON.stringify({ scopes }, undefined, 2);
}
