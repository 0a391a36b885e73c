/** What a kind of call is for, and what it takes. */
export interface RouteFacts {
  /** Follows "Could not". */
  purpose: string;
  /** Any one will do. */
  scopes: string[];
  /** What it takes in a group, beside one of `scopes`. */
  groupScope?: string;
  /** It carries content that Feishu may refuse. */
  carries?: true;
}

const SEND = "im:message:send_as_bot";
const READ = "im:message:readonly";
const READ_GROUP = "im:message.group_msg";

const ROUTES = {
  token: { purpose: "get a token", scopes: [] },
  endpoint: { purpose: "open the long connection", scopes: [] },
  identify: { purpose: "read the bot's details", scopes: [] },
  scopes: { purpose: "list the app's scopes", scopes: [] },
  application: { purpose: "read the app's settings", scopes: ["application:application:self_manage"] },
  send: { purpose: "send a message", scopes: [SEND], carries: true },
  reply: { purpose: "send a reply", scopes: [SEND], carries: true },
  react: { purpose: "add a reaction", scopes: ["im:message.reactions:write_only"] },
  redraw: { purpose: "update a card", scopes: [SEND], carries: true },
  stream: { purpose: "stream into a card", scopes: ["cardkit:card:write"], carries: true },
  upload: { purpose: "upload a file", scopes: ["im:resource"], carries: true },
  download: { purpose: "download a file", scopes: [READ] },
  bots: { purpose: "list the bots of a group", scopes: ["im:chat.members:read"] },
  members: { purpose: "list the members of a chat", scopes: ["im:chat.members:read"] },
  contact: { purpose: "read a person's name", scopes: ["contact:user.basic_profile:readonly"] },
  groups: { purpose: "list the bot's groups", scopes: ["im:chat:read"] },
  history: { purpose: "read a chat's history", scopes: [READ] },
  groupHistory: { purpose: "read a group's history", scopes: [READ], groupScope: READ_GROUP },
  message: { purpose: "read a message", scopes: [READ] },
  groupMessage: { purpose: "read a message", scopes: [READ], groupScope: READ_GROUP },
} satisfies Record<string, RouteFacts>;

/** One of the calls above, or the facts of another. */
export type Route = keyof typeof ROUTES | RouteFacts;

export function factsOf(route: Route): RouteFacts {
  return typeof route === "string" ? ROUTES[route] : route;
}
