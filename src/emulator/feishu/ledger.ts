import type { Ms } from "../../support/clock.js";
import type { Body } from "./body.js";
import { freshHex } from "./ids.js";
import type { Chat, Member, Posted } from "./types.js";

export interface Message {
  posted: Posted;
  chat: Chat;
  /** As bots receive it. */
  content: string;
}

export interface Draft {
  chat: Chat;
  sender: Member;
  body: Body;
  createdAt: Ms;
  replyTo?: Posted;
  inThread?: boolean;
  uuid?: string;
}

/** Every message of the tenant, in the order of posting. */
export class Ledger {
  readonly #messages = new Map<string, Message>();
  readonly #threadRoots = new Map<string, string>();
  readonly #listeners = new Set<(message: Message) => void>();

  post(draft: Draft): Message {
    const { content, ...body } = draft.body;
    const id = `om_${freshHex()}`;
    const posted: Posted = {
      id,
      chat: draft.chat.id,
      sender: draft.sender,
      fromBot: draft.sender.kind === "app",
      ...body,
      ...this.#placeOf(id, draft),
      uuid: draft.uuid,
      createdAt: draft.createdAt,
      recalled: false,
    };
    const message = { posted, chat: draft.chat, content };
    this.#messages.set(posted.id, message);
    for (const listener of this.#listeners) listener(message);
    return message;
  }

  find(id: string): Message | undefined {
    return this.#messages.get(id);
  }

  get(id: string): Message {
    const message = this.find(id);
    if (!message) throw new Error(`Message ${id} was not posted in this emulator.`);
    return message;
  }

  all(): Message[] {
    return [...this.#messages.values()];
  }

  onPost(listener: (message: Message) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** The first message of a thread. */
  rootOf(thread: string): Message | undefined {
    return this.#messages.get(this.#threadRoots.get(thread) ?? "");
  }

  #placeOf(id: string, { chat, replyTo, inThread }: Draft): Pick<Posted, "parent" | "root" | "thread"> {
    if (!replyTo) return chat.mode === "topic" ? { thread: this.#openThread(id) } : {};
    if (!inThread && !replyTo.thread) return { parent: replyTo.id, root: replyTo.root ?? replyTo.id };
    replyTo.thread ??= this.#openThread(replyTo.id);
    // In a thread the parent is always the root, whichever message was answered.
    const root = this.#threadRoots.get(replyTo.thread);
    return { parent: root, root, thread: replyTo.thread };
  }

  #openThread(root: string): string {
    const thread = `omt_${freshHex(16)}`;
    this.#threadRoots.set(thread, root);
    return thread;
  }
}
