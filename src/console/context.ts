import type { RouteContext } from "../runtime/extensions/console.js";
import type { Feature } from "../runtime/feature.js";
import type { Log } from "../support/log.js";
import type { ChatView } from "./api-types.js";

/** The playground's group, as the console's page sees it. The visitor is its only person. */
export interface Playground {
  view(): Promise<ChatView>;
  /** False if no bot took it as a request. */
  say(text: string): Promise<boolean>;
  /** Gives the bot's toast. */
  press(card: string, label: string): Promise<string | undefined>;
  /** Adds a 👍 or 👎 to a message, or takes it back. */
  react(message: string, thumb: "up" | "down"): Promise<void>;
  /** False if no worker is running a task. */
  killWorker(): Promise<boolean>;
}

export interface ConsoleContext extends RouteContext {
  features: readonly Feature[];
  log: Log;
  playground?: Playground;
}
