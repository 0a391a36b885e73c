import type { BotId } from "../a2a/message.js";
import { en } from "./en.js";
import type { Words } from "./words.js";
import { zh } from "./zh.js";

/** How a crew speaks: its language, and what it calls its bots. */
export interface Voice {
  words: Words;
  nameOf: (assignee: string) => string;
}

export function voiceOf(crew: {
  language: "zh" | "en";
  bots: readonly { id: BotId; name: string }[];
}): Voice {
  return {
    words: { zh, en }[crew.language],
    nameOf: (assignee) => crew.bots.find((bot) => bot.id === assignee)?.name ?? assignee,
  };
}
