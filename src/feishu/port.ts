import type { App } from "../config/crew.js";
import type { ChatId, Place, Upload } from "../core/state.js";
import type { Message, Resource } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import type { Bilingual } from "../support/language.js";
import type { Period } from "../support/period.js";
import type { Tokens } from "./api/token.js";
import type { Calendars } from "./calendar.js";
import type { Action, Card } from "./card.js";
import type { Drive } from "./docs/drive.js";
import type { ShareWith } from "./docs/share.js";
import type { OAuth } from "./oauth.js";
import type { Failure, Outcome } from "./outcome.js";

export type { Failure, Outcome };

export interface Account {
  openId: string;
  name: string;
}

/** Someone as every app of the crew knows them. */
export interface Person {
  unionId: string;
  name: string;
}

export interface ChatMember {
  openId: string;
  /** The key of their company. */
  tenant?: string;
}

/** Where a message goes. */
export interface Address {
  place: Place;
  /** With `place.thread`, the reply stays in the thread. Without it the message goes to the chat. */
  replyTo?: string;
  /** The reply opens a thread on its parent, though `place` is in none. */
  opensThread?: boolean;
  /** A union_id. The message then goes to that person's direct chat, and not to `place`. */
  toPerson?: string;
  uuid: string;
}

export interface Outgoing extends Address {
  /** The only mention that may be of a bot. Anything in `text` that looks like a mention is escaped. */
  mention?: Account;
  /** People to mention after it. */
  people?: readonly Account[];
  text: string;
  format: "markdown" | "plain";
}

/** `messageId` is empty where Feishu confirms a repeated uuid without naming the message. */
export interface Sent {
  messageId: string;
}

/** A message that was read back. A forwarded bundle comes with what it holds, which may be bundles. */
export interface Fetched {
  message: Message;
  children: Fetched[];
}

/** Messages, oldest first. `isCut`: the listing stopped at its limit, so older ones are missing. */
export interface Listed {
  messages: Message[];
  isCut: boolean;
}

/** Someone has pressed a button. Feishu waits three seconds for the answer, and never asks again. */
export interface Press {
  chat: ChatId;
  /** The id of the card's message. */
  messageId: string;
  /** Feishu may leave out either id. A missing union_id is taken from an earlier event, if there was one. */
  person: { openId?: string; unionId?: string; tenant?: string };
  action: Action;
}

export interface PressAnswer {
  toast: { kind: "success" | "warning"; text: string };
  /** Replaces the card. */
  card?: Card;
}

/** An event in a chat, other than a message or a press. Feishu does not say which bot has `joined`. */
export type ChatEvent = { chat: ChatId; at: Ms } & (
  | { kind: "recalled"; messageId: string }
  | { kind: "joined"; by: { openId: string; unionId?: string; tenant?: string }; name?: string }
  /** The group's settings have changed. `name` may be the same as before. */
  | { kind: "updated"; name?: string }
  | { kind: "left" }
);

/** A person has added or removed a 👍 or a 👎. Feishu does not say in which chat. */
export interface Reaction {
  messageId: string;
  thumb: "up" | "down";
  removed: boolean;
  person: { openId: string; unionId?: string };
  at: Ms;
}

/** The state of the connection over which events arrive. */
export interface Link {
  /** `failed` is final, and means that the app's settings are wrong. */
  state: "connecting" | "connected" | "reconnecting" | "failed";
  detail?: Bilingual;
  /** The last time that events were known to get through. */
  lastFrameAt?: Ms;
}

export interface Listener {
  /** The event is acknowledged when this resolves. If it rejects, Feishu will deliver it again. */
  onMessage(message: Message): Promise<void>;
  /** As `onMessage`. */
  onChatEvent(event: ChatEvent): Promise<void>;
  /** As `onMessage`. Every bot of the chat gets it, whoever sent the message. */
  onReaction(reaction: Reaction): Promise<void>;
  /** If it rejects, the person sees Feishu's own error. */
  onPress(press: Press): Promise<PressAnswer>;
  /** Called before each event, with the key of the company that the app belongs to. */
  onTenant?(tenant: string): void;
  /** Called on each change of state. */
  onLink(link: Link): void;
}

export interface Connection {
  link(): Link;
  close(): Promise<void>;
}

export interface NewDoc {
  title: string;
  markdown: string;
  shareWith: ShareWith;
}

export interface CreatedDoc {
  token: string;
  url: string;
  /** The failure that left the document partly written, if any. */
  unfinished?: Failure;
}

/** It retries after rate limits and transient failures, and throws only when `signal` aborts. */
export interface Docs {
  create(doc: NewDoc, signal: AbortSignal): Promise<Outcome<CreatedDoc>>;
}

/** One app's calls to Feishu. Except in `docs`, `drive` and `calendars`, no method throws, and only an expired token is retried. */
export interface AppCalls {
  /** The bot itself. */
  identify(): Promise<Outcome<Account>>;
  /** `mentioned` is false when Feishu did not resolve the mention. `createdAt` is by Feishu's clock. */
  send(message: Outgoing): Promise<Outcome<Sent & { mentioned: boolean; createdAt?: Ms }>>;
  /** Marks a message as seen. */
  react(messageId: string): Promise<Outcome<unknown>>;

  sendCard(to: Address, card: Card): Promise<Outcome<Sent>>;
  /** Replaces a card that `sendCard` posted. */
  redrawCard(messageId: string, card: Card): Promise<Outcome<unknown>>;
  /** Makes a card that streams Markdown, and gives its id. Nobody sees it yet. */
  openStream(text: string): Promise<Outcome<string>>;
  sendStream(to: Address, stream: string): Promise<Outcome<Sent>>;
  /** `text` is the whole text. `sequence` must rise with each call on one stream, in steps of ten or more. */
  writeStream(stream: string, sequence: number, text: string): Promise<Outcome<unknown>>;
  /** Puts the last text in place and ends the streaming. It may be repeated with a higher `sequence`. */
  closeStream(stream: string, sequence: number, text: string): Promise<Outcome<unknown>>;

  /** Uploads as an image if Feishu can show it, and otherwise as a file. */
  upload(name: string, bytes: Uint8Array): Promise<Outcome<Upload>>;
  sendUpload(to: Address, upload: Upload): Promise<Outcome<Sent>>;
  /** Gives "too-big" as soon as the declared or the received size exceeds `bytesMax`. */
  download(messageId: string, resource: Resource, bytesMax: number): Promise<Outcome<Uint8Array | "too-big">>;
  /** Undefined for one that was recalled. A card comes with its real content, never a placeholder. */
  message(place: Place, messageId: string): Promise<Outcome<Fetched | undefined>>;
  /** The latest messages of a chat or thread, oldest first, as `message` reads them but without children. */
  latest(place: Place, count: number): Promise<Outcome<Message[]>>;
  /** Those of a period, likewise. The listing goes back from the newest, over about `countMax` messages at most. */
  between(place: Place, period: Period, countMax: number): Promise<Outcome<Listed>>;
  docs: Docs;
  /** With a person's tokens, no call is ever made as the app. */
  drive(caller: "app" | Tokens, signal: AbortSignal): Drive;
  calendars(caller: "app" | Tokens, signal: AbortSignal): Calendars;
  oauth: OAuth;

  /** The bots of a group, this one included. */
  botsIn(chat: ChatId): Promise<Outcome<Account[]>>;
  /** The people of a chat. With `wanted`, an open_id, the list may end once it has that person. */
  members(chat: ChatId, wanted?: string): Promise<Outcome<ChatMember[]>>;
  /** The same people, by name and union_id. */
  people(chat: ChatId): Promise<Outcome<Person[]>>;
  /** Whether people of other companies can be in the chat. */
  isExternal(chat: ChatId): Promise<Outcome<boolean>>;
  /** Empty for a group that has no name. */
  chatName(chat: ChatId): Promise<Outcome<string>>;
  /** The key of the company that the app belongs to. */
  ownTenant(): Promise<Outcome<string>>;
  personName(place: Place, openId: string): Promise<Outcome<string>>;
  /** The bot's groups, the most recently active first. */
  groups(count: number): Promise<Outcome<ChatId[]>>;
  /** Messages since a time, oldest first, without recalled ones. A chat lists only the roots of its threads. */
  history(place: Place, since: Ms): Promise<Outcome<Listed>>;
  /** The union_id of the person who sent a message, which history leaves out. */
  senderOf(messageId: string): Promise<Outcome<string>>;
}

/** A bot's client for Feishu. */
export interface Feishu extends AppCalls {
  /** The calls of any app of the crew. */
  forApp(app: App): AppCalls;
  /** Receives events over the bot's transport, reconnecting for as long as it takes. */
  listen(listener: Listener): Connection;
}
