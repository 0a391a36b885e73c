/** The name of a bot's file, without `.md`. */
export type BotId = string;

/** One piece of a message. Line breaks are inside the text parts. */
export type Part =
  | { kind: "text"; text: string }
  /** Shown to the model, but not typed by the sender: a code block, or a stand-in for an image. */
  | { kind: "inset"; text: string }
  /** `bot` is undefined where Feishu does not say what was mentioned. */
  | { kind: "mention"; openId: string; name: string; bot: boolean | undefined }
  | { kind: "everyone" };

/** A chat message as one app sees it: every open_id in it belongs to that app. */
export interface Message {
  id: string;
  chat: string;
  direct: boolean;
  thread?: string;
  /** The top of the reply chain, or the first message of the thread. */
  root?: string;
  /** The quoted message. In a thread it is always the root. */
  parent?: string;
  createdAt: number;
  /** A message read from history has no `unionId`, and there a bot's `openId` is its app id. */
  sender: { kind: "person" | "bot"; openId: string; unionId?: string };
  /** Feishu's word for it: text, post, image, and so on. */
  type: string;
  /** Undefined for a type that cannot be read. */
  parts: Part[] | undefined;
}
