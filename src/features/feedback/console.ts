import { z } from "zod";
import type { Run } from "../../core/state.js";
import type { EvalDraft, RunVotes } from "../../runtime/extensions/console-types.js";
import {
  type ConsoleRoute,
  countParam,
  HttpError,
  idParam,
  parseInput,
  type RouteContext,
} from "../../runtime/extensions/console.js";
import { findAnyRun } from "../../store/runs.js";
import { inBoth } from "../../support/language.js";
import { draftOf } from "./draft/index.js";
import { listFeedback } from "./list.js";
import { countsOn, dayOf, VOTES, votesOn } from "./votes.js";
import { FEEDBACK_WORDS } from "./words.js";

const listQuery = z.strictObject({
  chat: idParam.optional(),
  only: z.literal("disliked").optional(),
  cursor: idParam.optional(),
  count: countParam,
});
const runQuery = z.strictObject({ run: idParam });

export function feedbackRoutes(context: RouteContext): ConsoleRoute[] {
  const { store } = context;
  async function requireRun(query: unknown): Promise<Run> {
    const id = parseInput(runQuery, query).run;
    const found = await findAnyRun(store, id);
    if (found) return found.run;
    throw new HttpError(
      404,
      inBoth((language) => FEEDBACK_WORDS[language].noRun(id)),
    );
  }

  return [
    {
      method: "get",
      path: "feedback",
      async handle(query) {
        const { only, ...rest } = parseInput(listQuery, query);
        return listFeedback(store, { ...rest, disliked: only === "disliked" });
      },
    },
    {
      method: "get",
      path: "votes",
      async handle(query): Promise<RunVotes> {
        const run = await requireRun(query);
        const day = await store.readDocument(run.place.chat, VOTES, dayOf(run));
        return { ...countsOn(day, run.id), ofRequester: votesOn(day, run.id).get(run.requester.unionId) };
      },
    },
    {
      method: "get",
      path: "eval-draft",
      async handle(query, language): Promise<EvalDraft> {
        const yaml = await draftOf(await requireRun(query), context, language);
        if (yaml !== undefined) return { yaml };
        throw new HttpError(
          410,
          inBoth((each) => FEEDBACK_WORDS[each].requestGone),
        );
      },
    },
  ];
}
