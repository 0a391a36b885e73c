import { until } from "./crew.js";

export const call = (name, args = {}) => ({ name, arguments: args });
export const calls = (...each) => ({ calls: each });

/** A script from each bot's or subagent's replies, in order. After the last it says that it is done. */
export function parts(replies) {
  return (request) => {
    const reply = replies[request.bot]?.[request.step] ?? `${request.bot} done`;
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/** The results of the calls of a request's last step. */
export function resultsIn({ messages }) {
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .map(({ content }) => content);
}

export const isPlanner = ({ system }) => system.includes("You only plan here");

/** Has a bot make these calls in one step, and gives their results. Other turns follow `others`. */
export async function use(
  crew,
  chat,
  made,
  { owner = "lead", others = ({ bot }) => `${bot} done`, text = "动手", ...more } = {},
) {
  const own = (request) =>
    request.bot === owner && !isPlanner(request) && !request.messages[0].content.startsWith("[来自");
  crew.script = (request) => {
    if (!own(request)) return others(request);
    return request.step === 0 ? calls(...made) : "好了";
  };
  const asked = await crew.ask(chat, `@${crew.apps[owner].name} ${text}`, { owner, ...more });
  return Object.assign(resultsIn(asked.calls.findLast(own)), asked);
}

/** Waits for the nth post of a bot in the chat that matches. */
export function postIn(crew, chat, pattern, nth = 0) {
  return until(
    `a post like ${pattern}`,
    () => crew.feishu.transcript(chat).filter(({ fromBot, text }) => fromBot && pattern.test(text))[nth],
  );
}
