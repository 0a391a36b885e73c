import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { DEFAULT_SCOPES, HISTORY_SCOPES } from "../../../src/playground/emulator/feishu/index.js";
import { MAIN_FILE } from "../../../src/runtime/spawn.js";
import { NAMES, plan, setUpCrew, until } from "../../support/crew.js";

export const JOB = "@队长 群内协作 实现用户登录功能";
export const PAIR = { lead: {}, coder: {} };
export const WITH_HISTORY = { scopes: [...DEFAULT_SCOPES, ...HISTORY_SCOPES] };

/** What the chat shows when `oneTask` runs to its end. */
export const WHOLE_JOB = ["@开发\n**任务：写接口**", "@队长\n开发做完了", "@安然\n好了"];

/** A reply that never comes. */
export const never = () => new Promise(() => {});

/** A call that does no harm. Each `n` makes it a new one. */
export const look = (n = 0) => ({ calls: [{ name: "team_status", arguments: { n } }] });

/** The lead gives the coder one task and sums up. */
export function oneTask(worker = ({ bot }) => `${NAMES[bot]}做完了`) {
  return (request) => {
    if (request.bot !== "lead") return worker(request);
    return request.step === 0 ? plan(["coder", "写接口"]) : "好了";
  };
}

/** Answers `@队长 甲` with `答甲`, whatever is quoted after it. */
export const echo = ({ last }) =>
  `答${/(\S+)\n<\/message>(?:\n<sent .*)?[^<]*$/.exec(last.split("This came with the request")[0])[1]}`;

export const limits = (values) => ({ "crew.yaml": JSON.stringify({ limits: values }) });

/** A crew for one test, with no bot running yet. */
export async function ownCrew({ onTestFinished }, options, setUp = setUpCrew) {
  const crew = await setUp(options);
  onTestFinished(() => crew.close());
  return crew;
}

export const postsIn = (crew, chat) => crew.feishu.transcript(chat).filter(({ fromBot }) => fromBot);
export const textsIn = (crew, chat) => postsIn(crew, chat).map(({ text }) => text);

export const posted = (crew, chat, pattern) =>
  until(`a post with ${pattern}`, () => postsIn(crew, chat).find(({ text }) => pattern.test(text)));

export const logged = (crew, pattern) =>
  until(`a log line with ${pattern}`, () => crew.logs.find((line) => pattern.test(JSON.stringify(line))));

/** Gives a function that lists the model calls made from now on, by one bot or by all. */
export function callsFromNow(crew) {
  const before = crew.model.requests.length;
  return (bot) => crew.model.requests.slice(before).filter((call) => !bot || call.bot === bot);
}

/** Kills a bot when Feishu has taken a post of its and has not yet said so. */
export function killAtPost(crew, id, pattern) {
  return new Promise((resolve) => {
    const stop = crew.feishu.onMessage(({ sender, text }) => {
      if (sender !== crew.apps[id] || !pattern.test(text)) return;
      stop();
      resolve(crew.kill(id));
    });
  });
}

/** The lead's row of `status`. */
export async function leadStatus({ env }) {
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN_FILE, "status", "--json"], { env });
  return JSON.parse(stdout).bots[0];
}

export const presenceOf = async (crew, id) => (await crew.store.presences()).find(({ bot }) => bot === id);
