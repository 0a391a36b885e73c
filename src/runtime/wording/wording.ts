import type { Limits } from "../../core/limits.js";
import type { LogNote } from "../../core/log.js";
import type { Reason } from "../../core/report.js";
import { foreignMember, isForeign } from "../../protocol/foreign.js";
import type { BotId } from "../../protocol/message.js";
import type { Ms } from "../../support/clock.js";
import { localTime } from "../../support/time.js";
import { en } from "./en.js";
import { reasonText, type Words } from "./words.js";
import { zh } from "./zh.js";

/** The texts in a crew's language, and its bots' names. */
export interface Wording {
  words: Words;
  nameOf: (assignee: string) => string;
  questionMinutes: number;
  /** Such as `2030-01-07 09:00`, in the crew's time zone. */
  timeOf: (at: Ms) => string;
}

/** The line of a run's log for a reason that the chat is not told. */
export function ruleNoteOf(reason: Reason): LogNote {
  return { kind: "rule", text: { zh: reasonText(zh, reason), en: reasonText(en, reason) } };
}

export function wordingOf(crew: {
  language: "zh" | "en";
  bots: readonly { id: BotId; name: string }[];
  limits: Limits;
  timezone: string;
}): Wording {
  return {
    words: { zh, en }[crew.language],
    nameOf: (assignee) =>
      crew.bots.find((bot) => bot.id === assignee)?.name ??
      (isForeign(assignee) ? foreignMember(assignee).name : assignee),
    questionMinutes: Math.ceil(crew.limits.questionTimeoutSeconds / 60),
    timeOf: (at) => localTime(at, crew.timezone).slice(4),
  };
}
