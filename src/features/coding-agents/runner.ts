import { realpath } from "node:fs/promises";
import { basename } from "node:path";
import type { Agent } from "../../config/bots/agent.js";
import { mayUseWorkspace } from "../../config/rights.js";
import type { Step } from "../../core/events.js";
import { limitHit } from "../../core/limits.js";
import type { Reason } from "../../core/report.js";
import { purposeOf, type UsageByModel } from "../../core/state.js";
import { addUsage } from "../../core/summary.js";
import { untagged } from "../../protocol/reply.js";
import type { BotContext, TurnContext } from "../../runtime/feature.js";
import { tellFeatures } from "../../runtime/hooks.js";
import { verdictOn } from "../../runtime/turn/admin-approval.js";
import { storeAttachmentText } from "../../runtime/turn/attachments.js";
import { mayDeliver, readDelivery } from "../../runtime/turn/deliver.js";
import { evidenceLines } from "../../runtime/turn/evidence/whole.js";
import { requestFilesOf } from "../../runtime/turn/inbox.js";
import { imagesOf } from "../../runtime/turn/parsed-files.js";
import { asReport, type StepOutcome } from "../../runtime/turn/replies.js";
import { CODING_AGENT, isWithinWebhookRights } from "../../runtime/turn/tools/allow.js";
import { explainInChat } from "../../support/explain-in-chat.js";
import { scoped } from "../../support/scoped.js";
import { WorkspaceError } from "../../workspace/workspace.js";
import { factsOfCall } from "./acp/call-facts.js";
import { AgentSession } from "./acp/session.js";
import { agentBriefing, toolsForCuts } from "./briefing.js";
import { DeliveryCollector, ResultCollector } from "./result-collector.js";
import { agentHomeOf, startAgent } from "./sandbox/start.js";
import { settingsGate } from "./settings-approval.js";
import { answerPermission, supervise, type Supervision } from "./supervise.js";
import { type RunningAgent, WaitingAgents } from "./waiting-agents.js";
import { AGENT_WORDS, type AgentFault } from "./words.js";

const PERMISSION_WAIT = "permission";
const NOTES_SHOWN_MAX = 3;
/** An agent keeps its own state. The step has the model runner's form, so that either runner can do a retry. */
const EMPTY_STEP = { entries: [], seen: [] };

const waitingAgentsOf = scoped((runtime: BotContext) => new WaitingAgents(runtime));

/** Does a task through the agent of its bot, with a process for each task. */
export function runAgent(turn: TurnContext): Promise<Step> {
  const { agent, id } = turn.profile.bot;
  if (agent === undefined) throw new Error(`${id} has no agent`);
  return new AgentAttempt(agent, turn, waitingAgentsOf(turn.runtime)).run();
}

class AgentAttempt {
  #running: RunningAgent | undefined;
  #attachmentText: Step["attachmentText"];

  constructor(
    private readonly agent: Agent,
    private readonly turn: TurnContext,
    private readonly waiting: WaitingAgents,
  ) {
    this.#running = waiting.take(turn);
  }

  async run(): Promise<Step> {
    try {
      return await (this.#running ? this.#resume(this.#running) : this.#begin());
    } catch (error) {
      if (!(error instanceof WorkspaceError)) throw error;
      return await this.#fail(
        this.#reasonFrom(explainInChat(error, this.turn.crew)[this.turn.crew.language]),
      );
    } finally {
      await this.#running?.session.end();
      await this.#countUnsaved();
    }
  }

  /** A task that was stopped or timed out has no last step, but its tokens still count towards the daily caps. */
  async #countUnsaved(): Promise<void> {
    const { turn } = this;
    const meter = this.#running?.session.transcript.meter;
    meter?.release();
    for (const used of meter?.spent.splice(0) ?? []) {
      const usage = { ...used, total: used.input + used.output };
      await tellFeatures(turn.runtime, (feature) => feature.onSpend?.(this.#name, usage, turn));
    }
  }

  get #name(): string {
    return this.#running?.session.name ?? basename(this.agent.command);
  }

  async #begin(): Promise<Step> {
    const { turn } = this;
    const { crew, workspace, clock, wording, profile, run, task, signal } = turn;
    if (task.steps.length > (task.inherited ?? 0)) return this.#fault({ kind: "restarted" });
    if (profile.untrusted) return this.#fault({ kind: "untrusted" });
    if (!isWithinWebhookRights({ name: CODING_AGENT, sideEffects: true }, turn))
      return this.#fault({ kind: "webhook" });
    if (!mayUseWorkspace(crew, run))
      return this.#fail(this.#reasonFrom(wording.words.noWorkspaceHere(run.requester.unionId)));

    await tellFeatures(turn.runtime, (feature) => feature.beforeTurn?.(turn));

    this.#attachmentText = await storeAttachmentText(turn);
    // Opening the folder may run the project's setup, which needs a slot, so this comes before the agent takes one.
    const folder = await realpath((await workspace.folders.open(run.place.chat, signal)).path);
    const images = task.via === "notice" ? [] : await imagesOf(await requestFilesOf(turn), turn);
    const briefing = await agentBriefing(turn);

    return workspace.shell.withSlot(signal, async () => {
      // A waiting agent holds no slot, but its process still takes memory.
      const { count } = this.waiting;
      if (count >= crew.limits.concurrentTurns) return this.#fault({ kind: "too-many-waiting", count });
      const blocked = await settingsGate(folder, turn);
      if (blocked) return "fault" in blocked ? this.#fault(blocked.fault) : this.#step(blocked);
      await this.#save(); // With a saved step, a restart of the bot fails the task instead of running the agent twice.

      const bot = profile.bot.id;
      const home = await agentHomeOf(crew, run.place.chat, bot);
      const started = await startAgent(workspace.shell, this.agent, { bot, folder, home }, signal);
      const session = await AgentSession.connect(started, turn.mask, clock);
      const running = (this.#running = {
        session,
        folder,
        collector: profile.result && new ResultCollector(profile.result, turn),
        deliveries: !profile.result && mayDeliver(turn) ? new DeliveryCollector() : undefined,
      });
      const end = (): void => void session.end();
      signal.throwIfAborted();
      signal.addEventListener("abort", end);
      const deliver = (running.collector ?? running.deliveries)?.tool;
      const fault = await session.open(folder, [
        ...(deliver ? [deliver] : []),
        ...toolsForCuts(briefing, turn),
      ]);
      signal.removeEventListener("abort", end);
      signal.throwIfAborted();
      if (fault) return this.#fault(fault);
      session.prompt(briefing, images);
      return this.#work(running);
    });
  }

  #resume(running: RunningAgent): Promise<Step> {
    const { task, signal } = this.turn;
    return this.turn.workspace.shell.withSlot(signal, () => {
      const verdict = verdictOn(PERMISSION_WAIT, task);
      if (running.pendingPermission && verdict !== undefined)
        answerPermission(running.pendingPermission, verdict, running);
      return this.#work(running);
    });
  }

  async #work(running: RunningAgent): Promise<Step> {
    const result = await supervise(running, this.turn, () => this.#save());
    if (result.wait === undefined) {
      // End the agent before reporting, since a flow reads the worktree as soon as it has the report.
      await running.session.end();
      return this.#step(await this.#report(running, result));
    }
    const step = await this.#progress({ waits: { [PERMISSION_WAIT]: result.wait } });
    this.waiting.put(this.turn, running);
    this.#running = undefined;
    return step;
  }

  async #report(
    { session, collector, deliveries }: RunningAgent,
    { fault, isOutOfTime }: Supervision,
  ): Promise<StepOutcome> {
    const { turn } = this;
    const text = session.transcript.lastMessage;
    if (collector?.report) return { report: collector.report };
    const delivered = deliveries?.delivery && readDelivery(deliveries.delivery, text, turn);
    if (isOutOfTime)
      return asReport(delivered?.text ?? text, limitHit(turn.crew.limits, "taskTimeoutSeconds"), turn);
    if (delivered) return asReport(delivered.text, delivered.failure, turn);
    if (fault) return asReport(text, this.#reasonOf(fault), turn);
    if (collector) return asReport(text, { kind: "bad-delivery" }, turn);
    const isEmpty = text === "" && purposeOf(turn.run, turn.task) !== "notice";
    return asReport(text, isEmpty ? this.#reasonOf({ kind: "empty" }) : undefined, turn);
  }

  #fault(fault: AgentFault): Promise<Step> {
    return this.#fail(this.#reasonOf(fault));
  }

  #fail(reason: Reason): Promise<Step> {
    return this.#step({ report: { status: "failed", reason } });
  }

  /** An agent seldom says that a blocked host or a limit was the cause, so the sandbox's notes are added. */
  #reasonOf(fault: AgentFault): Reason {
    const notes = this.#running?.session.notes.slice(-NOTES_SHOWN_MAX) ?? [];
    const { language } = this.turn.crew;
    const lines = [AGENT_WORDS[language].fault(fault), ...notes.map((note) => note[language])];
    return this.#reasonFrom(lines.join(" "));
  }

  #reasonFrom(text: string): Reason {
    return { kind: "other", detail: untagged(this.turn.mask(text)) };
  }

  async #save(): Promise<void> {
    await this.turn.save(await this.#progress({}));
  }

  async #progress(outcome: StepOutcome): Promise<Step> {
    const line = untagged(this.#running?.session.transcript.progress ?? "");
    const partialText = line === "" ? undefined : await this.turn.storeText(line);
    const step = await this.#step(outcome);
    return { ...step, partialText, saved: step.saved ?? (await this.turn.storeValue(EMPTY_STEP)) };
  }

  /** Adds what has been done and spent since the last step. */
  async #step(outcome: StepOutcome): Promise<Step> {
    if (outcome.report) this.#running?.session.transcript.meter.release();
    const updates = this.#running?.session.transcript.takeUpdates() ?? { calls: [], ended: [], usage: [] };
    for (const call of updates.ended)
      for (const fact of factsOfCall(call, this.#running?.folder ?? "", this.turn)) this.turn.observe(fact);
    const notes = outcome.report ? (this.#running?.session.notes ?? []) : [];
    const evidence = evidenceLines(this.turn.observed());
    return {
      ...outcome,
      saved: evidence && (await this.turn.storeValue({ ...EMPTY_STEP, evidence })),
      tokens: updates.usage.reduce((sum, { input, output }) => sum + input + output, 0),
      usage: updates.usage.reduce<UsageByModel>((usage, more) => addUsage(usage, this.#name, more), {}),
      attachmentText: this.#attachmentText,
      log: [
        ...updates.calls.map((text) => ({ kind: "tool" as const, text })),
        ...notes.map((text) => ({ kind: "rule" as const, text })),
        ...(outcome.log ?? []),
      ],
    };
  }
}
