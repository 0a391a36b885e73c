import type { Feature } from "../../runtime/feature.js";
import { eraseVotes, recordReaction } from "./record.js";

/** Records 👍 and 👎 on answers, lists the runs that went badly, and drafts an eval job from a run. */
export const feedback: Feature = {
  name: "feedback",
  onReaction: recordReaction,
  onErase: eraseVotes,
  addSubcommands(program, loadCrew) {
    program
      .command("eval-draft <run>")
      .description("print the start of an eval job that repeats a run")
      .action(async (id) => (await import("./cli.js")).printDraft(loadCrew(), id));
  },
  consoleRoutes: async (context) => (await import("./console.js")).feedbackRoutes(context),
};
