import { z } from "zod";
import { ToolError } from "../../model/turn.js";
import { defineTool, type TurnContext } from "../../runtime/feature.js";
import { stageInvocation } from "./stage-commands.js";
import { flowDataOf } from "./stage-record.js";
import { STAGE_NAMES } from "./stages/index.js";
import { flowLead } from "./task-specs.js";

export function startsStages({ crew, run, task, profile }: TurnContext): boolean {
  return (
    task.via === "request" &&
    run.origin.kind !== "foreign-bot" &&
    run.webhook === undefined &&
    profile.bot === flowLead(crew, run) &&
    run.place.chat in crew.projects
  );
}

/** Hands the request over to a stage, if the person's own message holds one of that stage's keywords. */
export const startStageTool = defineTool({
  name: "start_stage",
  purpose: "run an OpenSpec stage",
  description:
    "Starts a stage on an OpenSpec change, if the person has asked for it. The stage then answers for you.",
  parameters: z.object({
    stage: z.enum(STAGE_NAMES),
    subject: z.string().trim().min(1).describe("For propose and fix the wish, else the change's name"),
    duel: z.boolean().optional().describe("For apply, only if asked for"),
    note: z.string().trim().optional().describe("What else the person said for this stage, in their words"),
  }),
  grant: "always",
  needs: ["owner"],
  available: startsStages,
  visibility: "on-demand",
  isRelevant: ({ run }) => Boolean(flowDataOf(run).words?.length),
  sideEffects: false,
  approval: "never",
  async run({ stage, subject, duel = false, note }, turn) {
    const { words = [] } = flowDataOf(turn.run);
    if (!words.includes(stage) || (duel && !words.includes("duel")))
      throw new ToolError(
        `Only a person starts that. Suggest that they say: /${stage} ${subject}${duel ? " --duel" : ""}`,
      );
    const { args, lock, consent } = stageInvocation(
      stage,
      { subject, duel: duel && stage === "apply", note },
      turn.run.id,
      turn,
    );
    return { wait: { on: "outcome", handOver: { job: { kind: "job", name: stage, args, lock }, consent } } };
  },
});
