import { z } from "zod";
import { mayAmend } from "../../core/amend.js";
import { distance, locationOf } from "../../core/location.js";
import { waitsOnlyForPeople } from "../../core/people.js";
import { contactOf, isInProgress, type Run } from "../../core/state.js";
import { isStoppable } from "../../core/stop.js";
import { summarize } from "../../core/summary.js";
import { foldPhrase, lettersOf } from "../../protocol/typed.js";
import { noArguments } from "../../runtime/commands.js";
import {
  type BotContext,
  type ButtonPress,
  defineCommand,
  defineTool,
  type PersonMessage,
  type PressOutcome,
  type TurnContext,
} from "../../runtime/feature.js";
import { questionsMeantBy } from "../../runtime/ingress/meant-questions.js";
import { optional, word } from "../../runtime/turn/tools/parameters.js";
import {
  actForPerson,
  markedTitle,
  pickOne,
  promptSection,
  canSteer,
} from "../../runtime/turn/tools/steering.js";
import type { Store } from "../../store/store.js";
import { scoped } from "../../support/scoped.js";
import { stopIn, type StopPhrase } from "./stop-phrases.js";
import { CONTROL_WORDS } from "./words.js";

const RECENT_RUNS_MAX = 20;
const RUNS_SHOWN_MAX = 10;
const WAITING_SHOWN_MAX = 3;

export const stopCommand = defineCommand({
  name: "stop",
  args: noArguments,
  async parse(input, runtime) {
    const phrase = input.typed === undefined ? undefined : stopIn(input.typed);
    return phrase && (await meansStop(phrase, input, runtime))
      ? { args: {}, stops: { all: phrase.all } }
      : undefined;
  },
  help: ({ crew }) => CONTROL_WORDS[crew.language].help.stop,
  async run(_, { crew, run, store }) {
    const words = CONTROL_WORDS[crew.language];
    if (run.stoppedRuns) return words.stopped(run.stoppedRuns);
    const passedOver = Object.values((await store.read(run.place.chat)).runs).filter(
      (other) => other.requester.unionId === run.requester.unionId && waitsOnlyForPeople(other),
    );
    return passedOver.length > 0 ? words.passedOver(passedOver.length) : words.nothingToStop;
  },
});

/** Words such as 取消吧 and 不用了 are a stop only where they can mean nothing else. */
async function meansStop(
  { wording }: StopPhrase,
  input: PersonMessage,
  { bot, store }: BotContext,
): Promise<boolean> {
  const { typed = "", chat, isAdmin } = input;
  const runs = Object.values(chat.runs);
  const { own } = questionsMeantBy(input, runs, bot.id);
  // If a question offers the choice 取消订单, a bare 取消 may mean that choice.
  const isPartOfChoice = own
    .flatMap(({ question }) => question.choices ?? [])
    .some((choice) => lettersOf(foldPhrase(choice)).includes(lettersOf(typed)));
  if (isPartOfChoice && !typed.startsWith("/")) return false;
  if (wording === "decline") return own.length === 0 && isAwaitingAnswer(input, store);
  return (
    wording === "stop" || own.length > 0 || (isAdmin && runs.length > 0) || isAwaitingAnswer(input, store)
  );
}

/** Whether the sender has a request in progress, and no later answer that they could be declining instead. */
async function isAwaitingAnswer({ message, person, chat }: PersonMessage, store: Store): Promise<boolean> {
  const own = Object.values(chat.runs).filter(({ requester }) => requester.unionId === person);
  const latest = own
    .filter(
      (run) =>
        distance(locationOf(run), { place: message, threadRoot: message.thread && message.root }) !==
        undefined,
    )
    .findLast((run) => isStoppable(chat, run) && !waitsOnlyForPeople(run));
  if (latest === undefined) return false;
  const { runs: archived } = await store.runs({ chat: message.chat, count: RECENT_RUNS_MAX });
  return ![...own.map(summarize), ...archived].some(
    ({ createdAt, requester, place, status, tokens }) =>
      createdAt > latest.createdAt &&
      requester === latest.requester.name &&
      place.thread === message.thread &&
      status === "done" &&
      tokens > 0,
  );
}

export async function stopByButton(
  press: ButtonPress,
  runtime: BotContext,
): Promise<PressOutcome | undefined> {
  const { action, run } = press;
  if (action.do !== "stop") return undefined;
  if (!press.isRequester && !press.isAdmin) return { toast: "notYours" };
  const reason = { kind: "stopped", by: (await press.presser()).name } as const;
  return {
    toast: (await runtime.commit(run.place.chat, { type: "stopped", run: run.id, reason })) ? "done" : "over",
  };
}

/** The runs that the request's sender could mean, and may stop. */
async function stoppableRuns(turn: TurnContext): Promise<Run[]> {
  if (!canSteer(turn)) return [];
  const { store, crew, run } = turn;
  const { requester, sentAt = run.createdAt } = run;
  const mayStopAny = crew.admins.includes(requester.unionId) && contactOf(run) === undefined;
  return Object.values((await store.read(run.place.chat)).runs)
    .filter((other) => other.id !== run.id && isInProgress(other))
    .filter((other) => mayStopAny || other.requester.unionId === requester.unionId)
    .filter((other) => (other.sentAt ?? 0) <= sentAt && distance(locationOf(other), run) !== undefined);
}

const stoppableAtStart = scoped(stoppableRuns);

export async function runningLines(turn: TurnContext): Promise<string[]> {
  const { run: own, profile } = turn;
  const all = await stoppableAtStart(turn);
  const waiting = all.filter(waitsOnlyForPeople);
  const shown = waiting.filter(
    ({ id }, at) => id === own.follows || at >= waiting.length - WAITING_SHOWN_MAX,
  );
  const runs = [...shown, ...all.filter((run) => !waitsOnlyForPeople(run)).slice(-RUNS_SHOWN_MAX)];
  const lineOf = (run: Run): string => {
    if (waiting.includes(run))
      return `${markedTitle(run, turn)} (It waits for people. Leave it, unless the message is clearly about it.)`;
    return isInConversation(run) ? `- run ${run.id}, shown above` : markedTitle(run, turn);
  };
  const unshown = waiting.length - shown.length;
  const canAmend = profile.tools.includes("amend_run") && runs.some((run) => mayAmend(own, run));
  const isInConversation = ({ place, createdAt, origin }: Run): boolean =>
    place.thread === own.place.thread && createdAt <= own.createdAt && origin.kind !== "foreign-bot";
  return promptSection(
    `These requests are under way already, so do not do them again. If the new message asks to stop one, call stop_run${canAmend ? ", and if it asks for a change to one's tasks, amend_run" : ""}:`,
    [
      ...runs.map(lineOf),
      ...(unshown > 0 ? [`${unshown} older ones wait for people. To mean one, the person quotes it.`] : []),
    ],
  );
}

export const stopRunTool = defineTool({
  name: "stop_run",
  description: "Stops a request that is under way, because the person asks for that.",
  parameters: z.object({ run: optional(word).describe("Needed only where there are several") }),
  grant: "always",
  needs: ["live-message"],
  visibility: "hidden",
  isRelevant: async (turn) => (await stoppableAtStart(turn)).length > 0,
  sideEffects: true,
  approval: "never",
  returnsOwnText: true,
  async run({ run: id }, turn) {
    const { id: run } = pickOne(await stoppableRuns(turn), (each) => each.id, id, "run that they may stop");
    await actForPerson(
      { type: "stopped", run, reason: { kind: "stopped", by: turn.run.requester.name } },
      turn,
    );
    return "Stopped. Its own answer says what had been finished, so only confirm that in a few words.";
  },
});
