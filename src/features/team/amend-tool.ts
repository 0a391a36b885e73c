import { z } from "zod";
import { amendable, mayAmend } from "../../core/amend.js";
import type { TaskSpec } from "../../core/events.js";
import { ROOT, type Run, type Task } from "../../core/state.js";
import { ToolError } from "../../model/turn.js";
import { mergeConsent } from "../../protocol/consent.js";
import { type Assignee, defineTool, type TurnContext } from "../../runtime/feature.js";
import { assigneesOf, requireAssignee } from "../../runtime/turn/assignees.js";
import { holdsOutsideText } from "../../runtime/turn/outside-text.js";
import { validatePlan, handOut, planParameters, type Proposal } from "../../runtime/turn/plans.js";
import { meets } from "../../runtime/turn/tools/allow.js";
import { list, optional, word } from "../../runtime/turn/tools/parameters.js";
import { readText } from "../../store/texts.js";
import { foldName } from "../../support/text.js";

const amendParameters = z.object({
  run: optional(word).describe("Needed only where the person has several"),
  cancel: list.optional().describe("Ids of its tasks"),
  reassign: z.array(z.object({ task: word, assignee: word })).optional(),
  add: planParameters.shape.tasks,
});

/** Changes a run that is under way. Its own answer will cover the change. */
export const amendRunTool = defineTool({
  name: "amend_run",
  description:
    "Cancels, reassigns or adds tasks of a run that the same person has under way. To reword a task, cancel it and add another. That run reports on them.",
  parameters: amendParameters,
  groups: ["team"],
  purpose: "change work under way",
  needs: ["owner", "person"],
  visibility: "on-demand",
  isRelevant: async (turn) => meets("live-message", turn) && (await amendableRuns(turn)).length > 0,
  sideEffects: true,
  approval: "never",
  returnsOwnText: true,
  async run({ run: id, cancel = [], reassign = [], add = [] }, turn) {
    if (cancel.length + reassign.length + add.length === 0)
      throw new ToolError("Give cancel, reassign or add.");
    const { consent, mentioned = [] } = turn.run;
    const target = await targetRun(id, turn);
    const targetTurn = await turn.within({
      ...target,
      consent: mergeConsent(target.consent, consent),
      mentioned: [...mentioned, ...(target.mentioned ?? [])],
    });
    const assignees = await assigneesOf(targetTurn, true, [...reassign, ...add]);
    const reassignments = reassign.map(({ task, assignee }) => ({
      id: taskNamed(target, task).id,
      title: "",
      description: "",
      assignee: requireAssignee(assignees, assignee, "assignee"),
      dependencies: [],
    }));
    const reassigned = (await handOut(reassignments, "", true, targetTurn)).tasks;
    const added = await specsOf(add, assignees, targetTurn);
    const accepted = await turn.record({
      type: "amended",
      run: target.id,
      said: await targetTurn.storeText(await readText(turn.store, turn.run.id, turn.task.input)),
      ownTextOnly: ![turn, targetTurn].some(holdsOutsideText),
      consent,
      cancel: cancel.map((name) => taskNamed(target, name).id),
      reassign: reassigned.map(({ label = "", assignee, profile, openId, person }) => ({
        task: label,
        assignee,
        profile,
        openId,
        person,
      })),
      add: added,
    });
    if (!accepted) throw new ToolError("That run has moved on meanwhile, so nothing was changed.");
    return "Changed. That run will give the results; now only tell the person what you changed.";
  },
});

/** The amending model is shown the run's tasks by id. A plan's own names are labels, which may look like other tasks' ids. */
async function specsOf(add: Proposal, assignees: Assignee[], turn: TurnContext): Promise<TaskSpec[]> {
  const listed = Object.values(turn.run.tasks).filter(({ parent }) => parent === ROOT);
  const isListed = (name: string): boolean =>
    listed.some(({ id }) => id === name) && !add.some(({ id }) => id === name);
  const plan = add.map((task) => ({
    ...task,
    dependencies: task.dependencies?.filter((name) => !isListed(name)),
  }));
  const { tasks } = await handOut(validatePlan(plan, assignees, [], turn), "", true, turn);
  return tasks.map((spec, at) => {
    const { dependencies, mends } = add[at] ?? {};
    const mended = listed.find(({ id, state }) => id === mends && state === "ended");
    return { ...spec, after: dependencies?.filter(isListed), continues: mended?.id ?? spec.continues };
  });
}

/** The person's other runs with this owner that are waiting for their tasks. */
async function amendableRuns({ store, run: own }: TurnContext): Promise<Run[]> {
  return Object.values((await store.read(own.place.chat)).runs).filter((run) => mayAmend(own, run));
}

async function targetRun(id: string | undefined, turn: TurnContext): Promise<Run> {
  const runs = await amendableRuns(turn);
  const [only, ...more] = id === undefined ? runs : runs.filter((run) => run.id === id);
  if (only && more.length === 0) return only;
  if (runs.length > 0) throw new ToolError(`Name the run: ${runs.map((run) => run.id).join(", ")}.`);
  throw new ToolError(
    "You have no run of this person's that is waiting for its tasks. Only a run's requester can have it changed, by asking its owner, and a flow's stage cannot be.",
  );
}

function taskNamed(run: Run, name: string): Task {
  const tasks = amendable(run);
  const wanted = foldName(name);
  const found =
    tasks.find(({ id }) => id === wanted) ??
    tasks.findLast(({ label = "", title }) => [label, title].map(foldName).includes(wanted));
  if (found) return found;
  throw new ToolError(`No open task "${name}". Choose from: ${tasks.map(({ id }) => id).join(", ")}.`);
}
