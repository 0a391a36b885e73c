import { ROOT, type Run, taskOf } from "../../core/state.js";
import type { Store } from "../../store/store.js";
import { loadChange } from "./change-store.js";
import { savedEffectSchema } from "./runner.js";
import { flowData, flowDataOf } from "./stage-record.js";
import type { Change } from "./stages/change.js";
import type { Stage } from "./stages/index.js";
import { replay } from "./stages/replay.js";
import { stageFlow } from "./stages/stage-flow.js";
import type { StageArgs } from "./stages/stage-state.js";

/**
 * A stage's run with only the steps that a retry can build on: those before the round of tasks that was stopped or
 * failed. If the change's branch has moved since then, or it was the tests that failed, the stage starts over.
 */
export async function stageAsResumed(stage: Stage, args: StageArgs, run: Run, store: Store): Promise<Run> {
  const root = taskOf(run, ROOT);
  if (stage === "propose") return withSteps(run, []);

  const values = await Promise.all(root.steps.map((key) => store.get(run.id, key).catch(() => undefined)));
  if (values.includes(undefined)) return withSteps(run, []);
  const saved = root.steps.flatMap((key, at) => {
    const step = savedEffectSchema.safeParse(values[at]).data;
    return step ? { key, ...step } : [];
  });
  // A replay posts nothing, so its language does not matter.
  const ending = replay(stageFlow(stage, args, "en").flow, saved);
  const verdict = ending?.done && "verdict" in ending.value ? ending.value.verdict : undefined;
  if (verdict?.kind === "failed" && verdict.gate.kind === "tests") return withSteps(run, []);

  const names = saved.map(({ move }) => move);
  // A round of tasks starts with `openTree` and ends with `dropTrees`. In a failed stage the last round is the cause.
  const lastOpened = names.lastIndexOf("openTree");
  const isRoundComplete = root.report?.status === "cancelled" && names.lastIndexOf("dropTrees") > lastOpened;
  const roundStart = names.indexOf("openTree", names.lastIndexOf("dropTrees", lastOpened) + 1);
  const reusable = isRoundComplete ? saved : saved.slice(0, Math.max(roundStart, 0));

  let change = undefined as Change | undefined;
  const resumed = replay(stageFlow(stage, args, "en").flow, reusable, (effect) => {
    if (effect.name === "save") [change] = effect.args;
  });
  const isUnmoved =
    resumed && change && change.head === (await loadChange(store, run.place.chat, change.name))?.head;
  return withSteps(run, isUnmoved ? reusable.map(({ key }) => key) : []);
}

/** The run as a retry starts from it. The retry makes its own stage record, if it gets as far as any work. */
export function withSteps(run: Run, steps: string[]): Run {
  return {
    ...run,
    data: flowData({ words: flowDataOf(run).words }),
    tasks: { [ROOT]: { ...taskOf(run, ROOT), steps } },
  };
}
