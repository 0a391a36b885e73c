import type { Crew } from "../../config/crew.js";
import { DOC_SCOPES } from "../docs.js";

export type GrantKind = "scope" | "event" | "callback";

/** Something that an app must be given in the developer console. */
export interface Grant {
  kind: GrantKind;
  name: string;
  /** What is lost without it, as a sentence. */
  cost: string;
  required?: true;
  /** Wider scopes that do as well. */
  coveredBy?: string[];
  /** False for a crew that has no use for it, which is then not asked for it. */
  usedBy?(crew: Crew): boolean;
  /** The setting, if the crew has one, that does not work without it. */
  neededBy?(crew: Crew): string | undefined;
}

export const SELF_MANAGE = "application:application:self_manage";
export const HEAR_BOTS = "im:message.group_at_msg.include_bot:readonly";
const ALL_OF_BOTS = "im:message.group_msg.include_bot:read";
const WHOLE_CHAT = ["im:chat", "im:chat:readonly"];

const hasCards = (crew: Crew): boolean => crew.cards;

function documentScope(name: string): Omit<Grant, "kind"> {
  const tool = name.endsWith(":read") ? "doc_read" : "doc_create";
  const usedBy = ({ bots }: Crew): boolean => bots.some(({ tools }) => tools.includes(tool));
  return { name, usedBy, cost: `The tool ${tool} fails, in whole or in part.` };
}

function foreignBots(crew: Crew): string | undefined {
  if (Object.keys(crew.foreignBots).length > 0) return "foreignBots in crew.yaml";
  return crew.allow.bots.length > 0 ? "allow.bots in crew.yaml" : undefined;
}

function ofKind(kind: GrantKind, rows: Omit<Grant, "kind">[]): Grant[] {
  return rows.map((row) => ({ kind, ...row }));
}

/** All that the crew uses. docs/feishu-setup.md lists the same, and a test compares the two. */
export const GRANTS: readonly Grant[] = [
  ...ofKind("scope", [
    {
      name: "im:message.group_at_msg:readonly",
      required: true,
      coveredBy: [HEAR_BOTS, "im:message.group_msg", ALL_OF_BOTS],
      cost: "The bot does not hear people who @ it.",
    },
    {
      name: "im:message:send_as_bot",
      required: true,
      coveredBy: ["im:message"],
      cost: "The bot cannot say anything.",
    },
    {
      name: "im:chat.members:read",
      required: true,
      coveredBy: WHOLE_CHAT,
      cost: "The bot cannot find a group's other bots to @ them, nor people's names.",
    },
    {
      name: HEAR_BOTS,
      coveredBy: [ALL_OF_BOTS],
      neededBy: foreignBots,
      cost: "Other people's bots are not heard. The crew's own still reach one another through the store.",
    },
    { name: "im:message.p2p_msg:readonly", cost: "Direct chats are not heard." },
    {
      name: "im:message:readonly",
      coveredBy: ["im:message"],
      cost: "No files, images, quotes or history are read, and what was asked while the bot was offline is not caught up on.",
    },
    {
      name: "im:message.group_msg",
      coveredBy: [ALL_OF_BOTS],
      cost: "In groups, a message without an @ is not heard, and quotes, forwards, history and missed requests are not read.",
    },
    {
      name: ALL_OF_BOTS,
      cost: "A group's history may leave out what other bots said.",
    },
    { name: "im:resource", cost: "The bot cannot send files or images." },
    {
      name: "im:message.reactions:write_only",
      coveredBy: ["im:message"],
      cost: "No reaction shows that a request was seen.",
    },
    {
      name: "cardkit:card:write",
      usedBy: hasCards,
      cost: "An answer does not stream: it appears when complete.",
    },
    {
      name: "im:chat:read",
      coveredBy: WHOLE_CHAT,
      cost: "Catching up skips groups where the bot has not been asked anything, and doctor cannot list its groups.",
    },
    {
      name: "im:chat.members:bot_access",
      coveredBy: WHOLE_CHAT,
      cost: "The bot is not told when it joins or leaves a group.",
    },
    {
      name: "contact:user.basic_profile:readonly",
      cost: "A person who is not among a chat's first 1,000 members has no name.",
    },
    {
      name: SELF_MANAGE,
      cost: "init cannot make you an admin, and doctor cannot check events and callbacks.",
    },
    ...DOC_SCOPES.map(documentScope),
  ]),
  ...ofKind("event", [
    { name: "im.message.receive_v1", required: true, cost: "The bot hears nothing." },
    { name: "im.message.recalled_v1", cost: "Recalling a request does not stop its run." },
    { name: "im.chat.member.bot.added_v1", cost: "The lead does not introduce the crew in a new group." },
    {
      name: "im.chat.member.bot.deleted_v1",
      cost: "Work goes on for a group that the bot was removed from.",
    },
  ]),
  ...ofKind("callback", [
    {
      name: "card.action.trigger",
      usedBy: hasCards,
      cost: "The buttons on cards give an error. Typed commands work.",
    },
  ]),
];

/** What this crew's apps should have. Each needs it all, since any may do another's work as a subagent. */
export function grantsFor(crew: Crew, kind: GrantKind): Grant[] {
  return GRANTS.filter((grant) => grant.kind === kind && (grant.usedBy?.(crew) ?? true));
}

export function namesFor(crew: Crew, kind: GrantKind): string[] {
  return grantsFor(crew, kind).map(({ name }) => name);
}

export function missingFrom(held: readonly string[], wanted: readonly Grant[]): Grant[] {
  return wanted.filter(({ name, coveredBy = [] }) => ![name, ...coveredBy].some((one) => held.includes(one)));
}

/** For the console's bulk import. */
export function importJson(scopes: readonly string[]): string {
  return JSON.stringify({ scopes: { tenant: scopes, user: [] } }, undefined, 2);
}
