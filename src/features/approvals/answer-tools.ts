import { z } from "zod";
import type { OpenQuestion } from "../../core/questions.js";
import { contactOf } from "../../core/state.js";
import { defineTool } from "../../runtime/feature.js";
import { attachmentsOf } from "../../runtime/turn/attachments.js";
import { optional, word } from "../../runtime/turn/tools/parameters.js";
import { actForPerson, pickOne } from "../../runtime/turn/tools/steering.js";
import { answerEvent, copyOfMessage, refOf } from "./answers.js";
import { openAtStart, openToRequester } from "./open-questions.js";

const parameters = z.object({ code: optional(word).describe("Needed only where there are several") });
const codeOf = ({ question }: OpenQuestion): string => question.code;

export const answerQuestionTool = defineTool({
  name: "answer_question",
  description: "Passes the person's new message, with its files, to the bot that asked them a question.",
  parameters,
  grant: "always",
  needs: ["live-message"],
  visibility: "hidden",
  isRelevant: async (turn) => (await openAtStart(turn)).questions.length > 0,
  sideEffects: true,
  approval: "never",
  returnsOwnText: true,
  async run({ code }, turn) {
    const open = pickOne((await openToRequester(turn)).questions, codeOf, code, "question for them");
    await actForPerson(await answerEvent(refOf(open), await attachmentsOf(turn), turn), turn);
    const reply = contactOf(turn.run) ? "reply NO_REPLY" : "only acknowledge it in a few words";
    return `Passed on. That run does the work and gives the results. Unless the message also asks for something else, ${reply}.`;
  },
});

/** There is no tool to approve with: only code reads a yes. */
export const refuseApprovalTool = defineTool({
  name: "refuse_approval",
  description: "Refuses a command that waits for approval, because this person says no to it.",
  parameters,
  grant: "always",
  needs: ["live-message"],
  visibility: "hidden",
  isRelevant: async (turn) => (await openAtStart(turn)).approvals.length > 0,
  sideEffects: true,
  approval: "never",
  returnsOwnText: true,
  async run({ code: wanted }, turn) {
    const { approvals } = await openToRequester(turn);
    const { chat, run, code } = refOf(pickOne(approvals, codeOf, wanted, "approval that they may refuse"));
    const answer = {
      kind: "refused",
      by: turn.run.requester.unionId,
      reason: await copyOfMessage(run, turn),
    } as const;
    await actForPerson({ type: "answered", run, code, answer }, turn, chat);
    return `Refused ${code}. The command will not run, and the bot that asked has this message.`;
  },
});
