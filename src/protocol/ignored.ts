/** Why a message can start nothing, in the words of the log. The console words each code in Chinese too. */
const REASONS = {
  "for-no-bot": () => "it addresses no bot of the crew",
  "for-other-bots": (bots) => `it is for ${bots}`,
  "user-not-allowed": (user) => `${user} is not in allow.users`,
  "chat-not-allowed": (chat) => `${chat} is not in allow.chats`,
  "other-company": (user) => `${user} is of another company, and is not in allow.guests`,
  "unknown-company": (user) =>
    `Feishu does not say which company ${user} is of, and they are not in allow.guests; the scopes im:chat:read and tenant:tenant:readonly help to tell`,
  "unknown-sender": () => "Feishu does not say who sent it",
  "stop-without-mention": () => "a stop of someone else's run needs an @",
  "before-deletion": () => "it was sent before the chat's data was deleted",
  duplicate: () => "it is a duplicate",
  "part-of-answer": () => "it is part of the answer before it",
  "part-of-report": () => "it is part of the report before it",
  "part-of-request": () => "its files belong to another request",
  "bot-without-mention": () => "it is from a bot, and does not @ this one",
  "from-crew": () => "it is from the crew, whose tasks and reports come through the store",
  "from-crew-without-run": () => "it is from a bot of the crew, and belongs to no run",
  "from-namesake": (bot) => `its sender has the name of ${bot}, and it belongs to no run`,
  "from-foreign-bot": () => "it is from a bot outside the crew",
  "foreign-acknowledgement": () => "it is a bare acknowledgement from a foreign bot",
  "too-many-foreign": () => "this chat has acted on too many messages from foreign bots",
} satisfies Record<string, (subject: string) => string>;

export type IgnoreCode = keyof typeof REASONS;

export interface IgnoreReason {
  code: IgnoreCode;
  /** The id of the person, chat or bots that the reason names. */
  subject?: string;
  /** In English. */
  reason: string;
}

export function ignoreReason(code: IgnoreCode, subject?: string): IgnoreReason {
  return { code, subject, reason: REASONS[code](subject ?? "") };
}

/** Whether the message was meant for someone else, as most messages in a group are. */
export function isForOthers({ code }: { code?: string }): boolean {
  return code === "for-no-bot" || code === "for-other-bots";
}
