import type { Bilingual } from "../support/language.js";

/** A failed call, classified by what the caller should do next. `detail` is safe to show and to log. */
export type Failure = { ok: false; detail: Bilingual } &
  /**
   * Transient: a message may or may not have been posted. `unlisted`: an unknown code, perhaps about the
   * content.
   */
  (
    | { next: "retry"; unlisted?: true }
    /** A rate limit. Nothing was posted. */
    | { next: "wait"; afterMs: number }
    /** The parent or its thread is gone: send to the chat instead. */
    | { next: "drop-reply" }
    /** Feishu will not take this content. `audit` is its check for phone numbers and addresses. */
    | { next: "change-content"; audit: boolean }
    /**
     * The bot cannot speak or read here. `muted`: only until someone lets it speak again. `cause` is for calls on a
     * cloud file.
     */
    | { next: "give-up"; muted?: true; cause?: "no-access" | "gone" | "logged-out" }
    /** The app lacks a scope; any one of `scopes` would do. */
    | { next: "grant-scope"; scopes: string[] }
    /** The app lacks one of `scopes`, or this chat is an external group. It says nothing about other chats. */
    | { next: "not-permitted"; scopes: string[] }
    /** Wrong credentials or domain, or the app is disabled or has no bot. `detail` gives the fix. */
    | { next: "fix-app" }
    /** The monthly quota or the IP allow-list: only an operator can fix it. */
    | { next: "tell-operator" }
  );

export type Outcome<T> = { ok: true; value: T } | Failure;
