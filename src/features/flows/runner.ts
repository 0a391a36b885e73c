import { z } from "zod";
import { mayUseWorkspace } from "../../config/rights.js";
import type { Step } from "../../core/events.js";
import { taskOf } from "../../core/state.js";
import { textReport } from "../../runtime/commands.js";
import type { TurnContext } from "../../runtime/feature.js";
import { requestApproval, verdictOn } from "../../runtime/turn/admin-approval.js";
import { storeAttachmentText } from "../../runtime/turn/attachments.js";
import { spendingRefusal } from "../../runtime/turn/spending.js";
import { readText } from "../../store/texts.js";
import { explainInChat } from "../../support/explain-in-chat.js";
import { WorkspaceError } from "../../workspace/workspace.js";
import { effectHandlersOf, observeTest } from "./effect-handlers.js";
import { flowData, type StageRecord } from "./stage-record.js";
import { type Flow, type Effect, type SetupRequest } from "./stages/effects.js";
import type { Stage } from "./stages/index.js";
import type { Outcome } from "./stages/outcome.js";
import { replay, type SavedEffect } from "./stages/replay.js";
import { rollback } from "./stages/rollback.js";
import { stageFlow } from "./stages/stage-flow.js";
import type { StageArgs } from "./stages/stage-state.js";
import { taskResultSchema } from "./stages/task-result.js";
import { adviceFrom } from "./stats/advice.js";
import { recordsOf } from "./stats/load.js";
import { flowLead, specOf } from "./task-specs.js";
import { FLOW_WORDS } from "./words/index.js";
import { nextCommand, outcomeText, refusalText, rollbackText, setupRequestText } from "./words/text.js";

/** One effect's name and result. The task's other steps are those of the model turn that started the flow. */
export const savedEffectSchema = z.object({
  move: z.string(),
  result: z.unknown(),
  tasks: z.array(z.string()).optional(),
});

/** Runs a stage until it waits or ends. */
export async function runStage(stage: Stage, args: StageArgs, turn: TurnContext): Promise<Step> {
  const { crew, run, task } = turn;
  const words = FLOW_WORDS[crew.language];
  const lead = flowLead(crew, run);
  const refusal =
    refusalOf(turn) ?? (lead && lead.id !== run.owner ? words.askTheLead(lead.name) : undefined);
  if (refusal) return textReport("failed", refusal, turn);
  const reason = task.steps.length === 0 ? await spendingRefusal(turn) : undefined;
  if (reason) return { tokens: 0, report: { status: "failed", reason } };
  // A stage that was typed as a command has had no model turn to read what came with it.
  const attachmentText = task.steps.length === 0 ? await storeAttachmentText(turn) : undefined;
  if (attachmentText) await turn.save({ tokens: 0, saved: await turn.storeValue({}), attachmentText });

  const { flow, record } = stageFlow(stage, args, crew.language);
  return drive(flow, record, turn, (outcome) => answerOf(stage, args.subject, outcome, record, turn));
}

async function answerOf(
  stage: Stage,
  subject: string,
  outcome: Outcome,
  record: StageRecord,
  turn: TurnContext,
): Promise<Step> {
  const words = FLOW_WORDS[turn.crew.language];
  if ("refused" in outcome) return textReport("failed", refusalText(outcome.refused, subject, words), turn);
  // A test command that a worker has run since, perhaps on a part of the tests, does not make good code's own.
  const { test } = outcome.summary;
  if (test && test.exitCode !== 0 && turn.latestRun().lastTest?.outcome !== "failed")
    observeTest(test.exitCode, turn);

  const advice = adviceFrom([record, ...(await recordsOf(turn.store, turn.run.place.chat))]).filter(
    ({ kind }) => kind !== "duel" || !record.duel,
  );
  const isDuelAdvised = outcome.next.stage === "apply" && advice.some(({ kind }) => kind === "duel");
  const next = { ...outcome.next, duel: outcome.next.duel === true || isDuelAdvised };
  const text = outcomeText({ ...outcome, next }, { stage, change: record.change, subject, advice }, words);
  // There is no button for /propose, since the person has to type the wish again.
  const hasNext = record.change !== "" && next.stage !== "propose";
  return {
    ...(await textReport(record.outcome === "failed" ? "failed" : "done", text, turn)),
    data: flowData({ stage: { ...record } }),
    next: hasNext ? nextCommand(next, record.change) : undefined,
  };
}

export function runRollback(
  subject: string,
  checkpoint: number | undefined,
  turn: TurnContext,
): Promise<Step> {
  const refusal = refusalOf(turn);
  if (refusal) return textReport("failed", refusal, turn);
  return drive(rollback(subject, checkpoint), undefined, turn, (outcome) =>
    textReport(
      "to" in outcome ? "done" : "failed",
      rollbackText(outcome, subject, FLOW_WORDS[turn.crew.language]),
      turn,
    ),
  );
}

function refusalOf({ crew, run, wording }: TurnContext): string | undefined {
  if (!mayUseWorkspace(crew, run)) return wording.words.noWorkspaceHere(run.requester.unionId);
  return run.place.chat in crew.projects ? undefined : FLOW_WORDS[crew.language].noProject(run.place.chat);
}

/** Replays the saved effects, and then performs and saves new ones until the flow waits or ends. */
async function drive<Result>(
  flow: Flow<Result>,
  record: StageRecord | undefined,
  turn: TurnContext,
  end: (result: Result) => Promise<Step>,
): Promise<Step> {
  const { run, task } = turn;
  const words = FLOW_WORDS[turn.crew.language];
  const save = async (step: SavedEffect): Promise<void> =>
    turn.save({ tokens: 0, progressed: true, saved: await turn.storeValue(step) });
  const steps = await Promise.all(task.steps.map((key) => turn.store.get(run.id, key)));
  const awaited = await awaitedResults(turn);
  const saved = steps.flatMap((step) => savedEffectSchema.safeParse(step).data ?? []);
  let next = replay(flow, awaited ? [...saved, awaited] : saved);
  if (next === undefined) return textReport("failed", words.upgraded, turn);
  if (awaited) await save(awaited);

  const handlers = effectHandlersOf(turn);
  while (!next.done) {
    const effect: Effect = next.value;
    if (effect.name === "delegate") {
      const [assignments] = effect.args;
      const openIds = await turn.reachable();
      const tasks = await Promise.all(assignments.map((assignment) => specOf(assignment, openIds, turn)));
      // Saved now, so that a stage that is stopped still counts in the figures.
      return {
        tokens: 0,
        data: record && flowData({ stage: { ...record } }),
        waits: { flow: { on: "tasks", tasks } },
      };
    }
    let result: unknown;
    try {
      if (effect.name === "approveSetup") {
        const verdict = await setupVerdict(...effect.args, turn);
        if (typeof verdict !== "boolean")
          return { tokens: 0, data: record && flowData({ stage: { ...record } }), waits: verdict };
        result = verdict;
      } else
        result = await (handlers[effect.name] as (...args: unknown[]) => Promise<unknown>)(...effect.args);
    } catch (error) {
      if (error instanceof WorkspaceError)
        return textReport(
          "failed",
          words.commandFailed(explainInChat(error, turn.crew)[turn.crew.language]),
          turn,
        );
      throw error;
    }
    await save({ move: effect.name, result });
    next = flow.next(result);
  }
  return end(next.value);
}

/** The admins' verdict, or the wait for it. */
async function setupVerdict(request: SetupRequest, turn: TurnContext): Promise<boolean | Step["waits"]> {
  const { crew, run, task } = turn;
  const key = `setup:${request.commit}`;
  const verdict = verdictOn(key, task);
  if (verdict !== undefined) return verdict;
  const line = crew.projects[run.place.chat]?.setup ?? "";
  const approval = await requestApproval(setupRequestText(request, line, FLOW_WORDS[crew.language]), turn);
  return "wait" in approval ? { [key]: approval.wait } : "approved" in approval;
}

/** The results of the tasks that the flow has waited for, as a step. Undefined if it was not waiting. */
async function awaitedResults({ run, task, store }: TurnContext): Promise<SavedEffect | undefined> {
  const wait = task.waits["flow"];
  if (wait?.on !== "tasks") return undefined;
  const tasks = wait.tasks.map((id) => taskOf(run, id));
  const parsed = tasks.map(async ({ report }) =>
    report?.delivery === undefined
      ? null
      : taskResultSchema.parse(JSON.parse(await readText(store, run.id, report.delivery))),
  );
  return {
    move: "delegate",
    result: await Promise.all(parsed),
    tasks: tasks.map(({ stageTask }) => stageTask?.name ?? ""),
  };
}
