import type { Attempt, Step } from "../../core/events.js";
import { type Run, type Task, taskOf } from "../../core/state.js";
import { explainInChat } from "../../support/explain-in-chat.js";
import { shortLine } from "../../support/language.js";
import type { BotContext } from "../feature.js";
import { createTurnContext } from "../turn/create-context.js";
import { PendingOutput } from "../turn/pending-output.js";
import { meterStep } from "../turn/spending.js";
import { reasonText } from "../wording/words.js";
import { retryWrite } from "./commit.js";
import { prepareRequest } from "./prepare-request.js";
import { runTask } from "./runners.js";

const STALE = new Error("the attempt is over");

/** Runs a task that this process has claimed, until it reports, waits or is aborted. */
export async function runAttempt(
  run: Run,
  task: Task,
  controller: AbortController,
  runtime: BotContext,
): Promise<void> {
  const { signal } = controller;
  const { chat } = run.place;
  const log = runtime.log.child({ chat, run: run.id, task: task.id });
  const attempt: Attempt = { run: run.id, task: task.id, attempt: task.attempt };
  const pending = new PendingOutput();
  let index = task.steps.length;
  let latest = run;

  const save = async (step: Step): Promise<void> => {
    const metered = await meterStep(step, { runtime, run, signal }, pending);
    const event = { type: "stepped", ...attempt, index, step: pending.addTo(metered) } as const;
    const after = await retryWrite(() => runtime.commit(chat, event), signal, runtime, log);
    if (after === undefined) {
      controller.abort(STALE);
      throw STALE;
    }
    index++;
    latest = after.runs[run.id] ?? latest;
    // The step itself may have ended the task, as when it spends the budget.
    if (after.runs[run.id]?.tasks[task.id]?.state !== "running") controller.abort(STALE);
  };

  const work = async (): Promise<Step> => {
    const scope = { runtime, signal, log, save, latestRun: () => latest, pending };
    const turn = await createTurnContext(run, task, scope);
    const prepared = await prepareRequest(turn);
    if (prepared !== "rewritten") return prepared ?? runTask(turn);
    latest = (await runtime.store.read(chat)).runs[run.id] ?? run;
    if (!latest.attachments?.transcribed) controller.abort(STALE);
    signal.throwIfAborted();
    return runTask(await createTurnContext(latest, taskOf(latest, task.id), scope));
  };

  log.info({ attempt: task.attempt, assignee: task.assignee }, "turn started");
  try {
    const step = await work().catch((error: unknown): Step => {
      signal.throwIfAborted();
      log.error({ err: error }, "the turn failed");
      const detail = shortLine(explainInChat(error, runtime.crew), runtime.mask, 200);
      return { tokens: 0, report: { status: "failed", reason: { kind: "internal", detail } } };
    });
    await save(step);
    const { reason } = step.report ?? {};
    if (reason) runtime.recentErrors.failed(reasonText(runtime.wording.words, reason));
    log.info({ status: step.report?.status ?? "waiting", reason }, "turn ended");
  } catch (error) {
    if (!signal.aborted) throw error;
    log.info("turn aborted");
    if (Object.keys(pending.usage).length > 0)
      await runtime.commit(chat, { type: "spent", run: run.id, task: task.id, usage: pending.usage });
    if (runtime.stopping.aborted) await runtime.commit(chat, { type: "released", ...attempt });
  }
}
