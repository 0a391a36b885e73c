import { z } from "zod";
import type { Consent } from "../../protocol/consent.js";
import { noArguments } from "../../runtime/commands.js";
import { type BotContext, defineCommand, type Invocation } from "../../runtime/feature.js";
import { fixNameOf } from "./fix-name.js";
import { argumentsOf, stageArgsIn, textAfter } from "./parse.js";
import { runRollback, runStage } from "./runner.js";
import { stageAsResumed, withSteps } from "./stage-retry.js";
import { type Stage, STAGE_NAMES } from "./stages/index.js";
import { changeNameOf } from "./stages/stage-flow.js";
import { type StageArgs, stageArgs } from "./stages/stage-state.js";
import { FLOW_WORDS } from "./words/index.js";

/** Starting a stage is consent to @ the bots that have a flow role. */
export function stageInvocation(
  stage: Stage,
  { subject, duel, note }: StageArgs,
  requestId: string,
  { crew, mask }: Pick<BotContext, "crew" | "mask">,
): Invocation<StageArgs> & { consent: Consent } {
  const masked = mask(subject);
  const args = {
    subject: masked,
    duel,
    ...(note && { note: mask(note) }),
    ...(stage === "fix" && { name: fixNameOf(masked, requestId) }),
  };
  return {
    args,
    lock: changeNameOf(stage, args),
    consent: crew.bots.filter((bot) => bot.flowRole !== undefined).map((bot) => bot.id),
  };
}

export const stageCommands = STAGE_NAMES.map((stage) =>
  defineCommand({
    name: stage,
    args: stageArgs,
    isJob: true,
    parse({ words, message }, runtime) {
      const args = stageArgsIn(stage, words);
      return args && stageInvocation(stage, args, message.id, runtime);
    },
    // One line of /help covers all the stages.
    help: ({ crew, run }) =>
      stage === STAGE_NAMES[0] && run.place.chat in crew.projects
        ? FLOW_WORDS[crew.language].help.stages
        : undefined,
    run: (args, turn) => runStage(stage, args, turn),
    beforeRetry: (args, run, store) => stageAsResumed(stage, args, run, store),
  }),
);

export const rollbackCommand = defineCommand({
  name: "rollback",
  args: z.object({ subject: z.string(), checkpoint: z.number().optional() }),
  isJob: true,
  adminsOnly: true,
  parse({ slash }, { mask }) {
    const { names: [name, number, ...more] = [], flag } = argumentsOf("rollback", slash) ?? {};
    if (name === undefined || flag !== undefined || more.length > 0 || !/^\d{1,6}$/.test(number ?? "0"))
      return undefined;
    const subject = mask(name);
    return {
      args: { subject, checkpoint: number === undefined ? undefined : Number(number) },
      lock: subject,
    };
  },
  run: ({ subject, checkpoint }, turn) => runRollback(subject, checkpoint, turn),
  beforeRetry: async (_, run) => withSteps(run, []),
});

/** Shows the usage for a flow command whose arguments did not parse, so it must be listed after the others. */
export const usageCommand = defineCommand({
  name: "usage",
  args: noArguments,
  parse({ words, slash, chat }, { crew }) {
    const forPullRequests = chat.id in crew.projects ? ["sync", "revise", "merge"] : [];
    const isOurs = [...STAGE_NAMES, "rollback", "diff", "push", ...forPullRequests].includes(
      slash?.name ?? "",
    );
    return isOurs || STAGE_NAMES.some((stage) => textAfter(stage, words) !== undefined)
      ? { args: {} }
      : undefined;
  },
  run: async (_, { crew }) => FLOW_WORDS[crew.language].usage,
});
