// The responses of features' routes that the console's page can show. The page imports this file, so it must not need Node.
import type { Outcome, Summary } from "../../core/summary.js";

export type ItemField =
  | "class"
  | "author"
  | "requester"
  | "role"
  | "team"
  | "tools"
  | "when"
  | "bot"
  | "paused";
export type ItemTime = "stored" | "expires" | "next";

/** Something that a chat has stored: a memory, a teammate or a schedule. */
export interface ListItem {
  chat: string;
  key: string;
  text: string;
  facts: Partial<Record<ItemField, string>>;
  moments: Partial<Record<ItemTime, number>>;
}

export interface ItemPage {
  items: ListItem[];
  total: number;
}

/** How many people have given a run's answer a 👍, and a 👎. */
export interface RunVotes {
  up: number;
  down: number;
  ofRequester?: "up" | "down";
}

export type RatedRun = Summary & RunVotes & { outcome: Outcome };

export interface FeedbackList {
  runs: RatedRun[];
  /** Where the next page starts. Even an empty page may have one. */
  cursor?: string;
}

export interface EvalDraft {
  yaml: string;
}
