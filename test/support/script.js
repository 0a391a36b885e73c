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

/** Whether a request lists the tool, or one of its messages defines it. */
export const isOffered = ({ tools, messages }, name) =>
  tools.includes(name) || messages.some(({ content }) => content.includes(`\n{"name":"${name}",`));

/** A call as a model makes it that can call only listed tools. */
export const listedCall = ({ tools }, made) =>
  tools.includes(made.name) ? made : call("call_tool", { tool: made.name, arguments: made.arguments });

/** The results of the calls of a request's last step, without the definitions of tools that follow them. */
export function resultsIn({ messages }) {
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .map(({ content }) => content.split("\n\n[To use these tools,")[0]);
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

/** The calls that the cut lines of a text name. */
export function cutsIn(text) {
  return [...text.matchAll(/\[Cut: .*? To read on, call (\w+) (\{.*\})\]/g)].map(([, name, args]) =>
    call(name, JSON.parse(args)),
  );
}

/** A model that follows the cut lines of its newest messages, with offered tools only, until there are none. */
export function readsOn(request) {
  const fresh = request.step === 0 ? request.messages.map(({ content }) => content) : resultsIn(request);
  const wanted = cutsIn(fresh.join("\n")).filter(({ name }) => isOffered(request, name));
  return wanted.length > 0 ? calls(...wanted.map((made) => listedCall(request, made))) : "读完了";
}

/** All that a request shows its model, but for the system prompt. */
export const shownIn = ({ messages }) => messages.map(({ content }) => content).join("\n");
