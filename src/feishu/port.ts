import type { Message } from "../a2a/message.js";
import type { ChatId, Place } from "../run/state.js";
import type { Ms } from "../support/clock.js";

/** A failed call, sorted by what the caller should do next. `detail` is safe to show and to log. */
export type Failure = { ok: false; detail: string } &
  /** A passing fault. A message may or may not have been posted. `unlisted`: a code that may also mean its content. */
  (
    | { next: "retry"; unlisted?: true }
    /** A rate limit. Nothing was posted. */
    | { next: "wait"; afterMs: number }
    /** The parent or its thread is gone: send to the chat instead. */
    | { next: "drop-reply" }
    /** Feishu will not take this content. `audit` is its check for phone numbers and addresses. */
    | { next: "change-content"; audit: boolean }
    /** The bot cannot speak or read in this chat. `muted`: only until someone lets it speak again. */
    | { next: "give-up"; muted?: true }
    /** The app lacks a scope; any one of `scopes` would do. */
    | { next: "grant-scope"; scopes: string[] }
    /** Wrong credentials or domain, or the app is disabled or has no bot. `detail` gives the fix. */
    | { next: "fix-app" }
    /** The monthly quota or the IP allow-list: it passes only when an operator acts. */
    | { next: "tell-operator" }
  );

export type Outcome<T> = { ok: true; value: T } | Failure;

export interface Account {
  openId: string;
  name: string;
}

export interface Outgoing {
  place: Place;
  /** With `place.thread`, the reply stays in the thread. Without it the message goes to the chat. */
  replyTo?: string;
  /** A union_id. The message then goes to that person's direct chat, and not to `place`. */
  toPerson?: string;
  uuid: string;
  /** The only @ that the message will hold. Whatever looks like one in `text` is made inert. */
  mention?: Account;
  text: string;
  format: "markdown" | "plain";
}

export interface Link {
  /** `failed` is final, and means that the app's settings are wrong. */
  state: "connecting" | "connected" | "reconnecting" | "failed";
  detail?: string;
  /** The last time that events were known to get through. */
  lastFrameAt?: Ms;
}

export interface Listener {
  /** The event is acknowledged when this resolves. If it rejects, Feishu will deliver it again. */
  onMessage(message: Message): Promise<void>;
  /** Called on each change of state. */
  onLink(link: Link): void;
}

export interface Connection {
  link(): Link;
  close(): Promise<void>;
}

/** One app's view of Feishu. No method throws, and only an expired token is retried. */
export interface Feishu {
  /** The bot itself. */
  identify(): Promise<Outcome<Account>>;
  /** `mentioned` is false when Feishu did not resolve the mention. */
  send(message: Outgoing): Promise<Outcome<{ messageId: string; mentioned: boolean }>>;
  /** The bots of a group, this one included. */
  botsIn(chat: ChatId): Promise<Outcome<Account[]>>;
  personName(place: Place, openId: string): Promise<Outcome<string>>;
  /** The bot's groups, the most recently active first. */
  groups(count: number): Promise<Outcome<ChatId[]>>;
  /** Messages since a time, oldest first, without recalled ones. A chat lists only the roots of its threads. */
  history(place: Place, since: Ms): Promise<Outcome<Message[]>>;
  /** The union_id of the person who sent a message, which history leaves out. */
  senderOf(messageId: string): Promise<Outcome<string>>;
  /** Receives events over the bot's transport, reconnecting for as long as it takes. */
  listen(listener: Listener): Connection;
}
