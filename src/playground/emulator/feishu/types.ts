import type { Chart } from "../../../core/schemas/chart.js";
import type { Card } from "../../../feishu/card.js";
import type { Ms } from "../../../support/clock.js";

export interface Webhook {
  url: string;
  /** With it, events are encrypted and signed. */
  encryptKey?: string;
  verificationToken?: string;
}

export interface App {
  readonly kind: "app";
  readonly id: string;
  readonly secret: string;
  readonly name: string;
  readonly unionId: string;
  /** Its own open_id. Every other app knows it by a different one. */
  readonly openId: string;
  scopes: string[];
  /** What a person's login may grant. Default: what the crew asks for. */
  userScopes: string[];
  /** Without one, events go over the long connection. */
  webhook?: Webhook;
  /** Whether it has subscribed to the presses of buttons. Default: true. */
  callbacks: boolean;
  /** Whether it may work in external groups (对外共享). Default: false. */
  externalSharing?: boolean;
  /** It belongs to another company. */
  readonly outsider?: boolean;
}

export type AppOptions = Pick<App, "name"> &
  Partial<
    Pick<
      App,
      | "id"
      | "secret"
      | "openId"
      | "scopes"
      | "userScopes"
      | "webhook"
      | "callbacks"
      | "externalSharing"
      | "outsider"
    >
  >;

export interface Person {
  readonly kind: "person";
  readonly unionId: string;
  readonly name: string;
  /** They work for another company. */
  readonly outsider?: boolean;
  /** Their messages and presses come without a tenant key. A chat's list of members still has it. */
  readonly hidesTenant?: boolean;
}

export type PersonOptions = Pick<Person, "outsider" | "hidesTenant">;

export type Member = App | Person;

export interface Chat {
  readonly id: string;
  readonly name: string;
  /** In a `topic` group every top-level message opens a thread. */
  readonly mode: "group" | "topic" | "p2p";
  readonly members: Set<Member>;
  /** People of other companies may join it. A chat that has one is external without this. */
  readonly external?: boolean;
}

export interface GroupOptions {
  name?: string;
  members: Member[];
  topic?: boolean;
  external?: boolean;
  id?: string;
}

/** A message as the people in the chat see it. `thread`, `recalled` and `reactions` follow later changes. */
export interface Posted {
  id: string;
  chat: string;
  sender: Member;
  fromBot: boolean;
  type: string;
  /** Markdown source is kept. A working mention reads `@Name`; an unresolved tag leaves only its label. */
  text: string;
  /** Only those who are really pinged. */
  mentions: Member[];
  mentionsAll: boolean;
  parent?: string;
  root?: string;
  thread?: string;
  uuid?: string;
  createdAt: Ms;
  recalled: boolean;
  reactions: { by: Member; emoji: string }[];
  /** A file, an image, or the first image of a post. Every image is named "image". */
  file?: { name: string; bytes: Uint8Array };
}

/** A bot's card. Its fields change with each update. `text` holds neither the title nor the buttons. */
export interface PostedCard extends Posted {
  title: string | undefined;
  /** By the colour of the header, so a card without a title has none. */
  tone: Card["tone"] | undefined;
  charts: Chart[];
  /** Their labels. */
  buttons: string[];
  streaming: boolean;
  updates: number;
}

/** What the person sees after a press: the bot's toast, if any, or Feishu's error code. */
export interface Pressed {
  toast?: string;
  error?: number;
}

export interface SayOptions {
  quote?: Posted;
  /** Replies in this message's thread, opening it if needed. */
  thread?: Posted;
  createdAt?: Ms;
  /** Who is meant by `@Name`, where two members have that name. */
  mention?: Member;
}

export type Route =
  | "token"
  | "bot-info"
  | "ws-endpoint"
  /** Both create and reply, for every type of message. */
  | "send"
  | "react"
  | "patch-card"
  /** These four are cardkit's. */
  | "create-card"
  | "stream-card"
  | "replace-card"
  | "card-settings"
  | "upload-image"
  | "upload-file"
  | "download"
  | "get-message"
  | "list-messages"
  | "members"
  | "bots"
  | "chats"
  | "chat"
  | "tenant"
  | "user-names"
  | "doc-read"
  | "wiki-node"
  | "doc-convert"
  | "doc-create"
  | "doc-write"
  | "doc-share"
  | "doc-meta"
  | "doc-collaborators"
  | "doc-sharing"
  | "doc-auth"
  | "sheet-details"
  | "sheet-tabs"
  | "sheet-read"
  | "sheet-write"
  | "sheet-append"
  | "sheet-style"
  | "sheet-create"
  | "base-details"
  | "base-tables"
  | "base-fields"
  | "base-records"
  | "base-create"
  | "base-update"
  | "free-busy"
  | "calendar"
  | "event-create"
  | "event-invite"
  | "login-start"
  | "login-page"
  /** Both polling and refreshing. */
  | "login-token"
  | "user-info"
  | "application"
  | "scopes"
  | "registration";

export interface CallRecord {
  /** The caller's app id. */
  app?: string;
  /** The union_id of the person whose token was used. */
  person?: string;
  route: Route;
  /** Feishu's code; the HTTP status of an answer without one; -1 for a lost or hanging request. */
  code: number;
}

export type Failure =
  | { code: number; status?: number }
  | { status: number }
  /** `answer` does the work, then drops the socket. */
  | { lose: "request" | "answer" }
  | { hang: true };

export type PlannedFailure = Failure & {
  route: Route;
  app?: App;
  /** Default: 1. */
  times?: number;
  when?: (body: Record<string, unknown>) => boolean;
};

/** Probabilities from 0 to 1, per event or per call. A lost event is never redelivered. */
export interface FaultRates {
  duplicateEvent?: number;
  delayEvent?: number;
  delayEventMsMax?: number;
  loseBotEvent?: number;
  loseEvent?: number;
  loseAnswer?: number;
  serverError?: number;
  expireToken?: number;
}

export interface FeishuOptions {
  /** Default: true. */
  rateLimits?: boolean;
  /** Seeds the faults and the choice of connection. Ids are always fresh. */
  seed?: number;
  /** The clock of timestamps, tokens, uuids and rate limits. Timers run in real time. */
  now?: () => Ms;
  pingIntervalSeconds?: number;
  /** How often a login may be polled. Default: 5. */
  loginIntervalSeconds?: number;
  ackTimeoutMs?: number;
  /** The pause before each redelivery. Default: 15 s, 5 min, 1 h and 6 h. */
  redeliveryMs?: number[];
  /** Whether a repeated uuid is answered with the first message (default) or with no data. */
  repeatedUuid?: "first" | "empty";
}
