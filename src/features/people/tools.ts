// What a model can do about people's tasks. Both tools act only for the person who is speaking.
import { z } from "zod";
import { hasOwnTextOnly } from "../../core/outside-text.js";
import { type AwaitedPerson, awaitedPeople } from "../../core/people.js";
import { marked } from "../../protocol/markup.js";
import { dueTimesOf, parseDue } from "../../runtime/due-times.js";
import { defineTool, type Tool, type TurnContext } from "../../runtime/feature.js";
import { attachmentsOf } from "../../runtime/turn/attachments.js";
import { ownText } from "../../runtime/turn/outside-text.js";
import { optional, word } from "../../runtime/turn/tools/parameters.js";
import { actForPerson, canSteer, pickOne, promptSection } from "../../runtime/turn/tools/steering.js";
import { scoped } from "../../support/scoped.js";
import { eventOf, wordsFor } from "./acts.js";

const SHOWN_MAX = 5;

/** The tasks that the speaker owes, and those that they wait for. Those of a quoted run come first, then the most urgent. */
async function tasksOfSpeaker(turn: TurnContext): Promise<Record<"owed" | "given", AwaitedPerson[]>> {
  if (!canSteer(turn)) return { owed: [], given: [] };
  const { owner, place, requester, follows, createdAt } = turn.run;
  const rankOf = ({ run, person }: AwaitedPerson): number => (run.id === follows ? 0 : (person.dueAt ?? 0));
  const all = Object.values((await turn.store.read(place.chat)).runs)
    // An open_id means a person only to the app that it is from.
    .filter((run) => run.owner === owner)
    .flatMap(awaitedPeople)
    .filter(({ task }) => (task.startedAt ?? 0) <= createdAt)
    .toSorted((a, b) => rankOf(a) - rankOf(b));
  return {
    owed: all.filter(({ task }) => task.openId === requester.openId),
    given: all.filter(({ run }) => run.requester.unionId === requester.unionId),
  };
}

/** What the model is told of. Of the tasks that the speaker waits for, only those that they are likely to mean. */
const shownAtStart = scoped(async (turn: TurnContext) => {
  const { owed, given } = await tasksOfSpeaker(turn);
  return { owed, given: given.filter(({ run, person }) => person.decision || run.id === turn.run.follows) };
});

const idOf = ({ run, task }: AwaitedPerson): string => `${run.id}/${task.id}`;

export async function openTaskLines(turn: TurnContext): Promise<string[]> {
  const { nameOf, timeOf } = turn.wording;
  const { owed, given } = await shownAtStart(turn);
  const linesOf = (all: AwaitedPerson[]): string[] => [
    ...all.slice(0, SHOWN_MAX).map((each) => {
      const { run, task, person } = each;
      const origin = { id: idOf(each), assignee: nameOf(task.assignee), due: timeOf(person.dueAt ?? 0) };
      const mark = marked("message", { from: run.requester.name, ...origin }, task.title);
      return hasOwnTextOnly(run, task) ? ownText(mark, turn) : mark;
    }),
    ...(all.length > SHOWN_MAX
      ? [`And ${all.length - SHOWN_MAX} more. To mean one, the person quotes it.`]
      : []),
  ];
  return [
    ...promptSection(
      "The person has been given these tasks. If the new message reports on one, or is for its giver, call report_task:",
      linesOf(owed),
    ),
    ...promptSection(
      "The person waits for these tasks of people. If the new message decides on one, call decide_task, or to reassign it amend_run (an id is run/task):",
      linesOf(given),
    ),
  ];
}

const common = {
  grant: "always",
  needs: ["live-message"],
  sideEffects: true,
  approval: "never",
  returnsOwnText: true,
} satisfies Partial<Tool>;
const taskParameter = optional(word).describe("Its id. Needed only where there are several");

export const reportTaskTool = defineTool({
  ...common,
  name: "report_task",
  description: "Passes the person's new message, with its files, on as their word on a task of their own.",
  parameters: z.object({ task: taskParameter, as: z.enum(["done", "cannot", "question", "ask-reassign"]) }),
  visibility: "hidden",
  isRelevant: async (turn) => (await shownAtStart(turn)).owed.length > 0,
  async run({ task, as: kind }, turn) {
    const awaited = pickOne((await tasksOfSpeaker(turn)).owed, idOf, task, "open task of this person's own");
    const words = await wordsFor(awaited, (await attachmentsOf(turn)).text, turn);
    await actForPerson(eventOf(awaited, { kind, ...words }, turn), turn);
    return "Passed on. That run does the rest, so only acknowledge it in a few words.";
  },
});

export const decideTaskTool = defineTool({
  ...common,
  name: "decide_task",
  description: "Goes on waiting for a person's task, or goes on without it (skip), as its requester says.",
  parameters: z.object({
    task: taskParameter,
    choice: z.enum(["wait", "skip"]),
    due: optional(z.string()).describe("For wait: a new due time, as YYYY-MM-DD HH:mm"),
  }),
  visibility: "hidden",
  isRelevant: async (turn) => (await shownAtStart(turn)).given.length > 0,
  async run({ task, choice, due }, turn) {
    const { crew, clock, wording } = turn;
    const { given } = task === undefined ? await shownAtStart(turn) : await tasksOfSpeaker(turn);
    const awaited = pickOne(given, idOf, task, "task that this person waits for");
    if (choice === "skip") {
      await actForPerson(eventOf(awaited, { kind: choice }, turn), turn);
      return "That run goes on without it. Only confirm that in a few words.";
    }
    const wanted = due === undefined ? awaited.person.dueAt : parseDue(due, crew, clock.now());
    const times = dueTimesOf(wanted, awaited.run, crew, clock.now());
    await actForPerson(eventOf(awaited, { kind: choice, times }, turn), turn);
    return `It is now due at ${wording.timeOf(times.dueAt)}. Only confirm that in a few words.`;
  },
});
