import { runIdOf } from "../../../dist/runtime/run-id.js";
import { answerChecks } from "./answers.js";
import { cardChecks } from "./cards.js";
import { foreignChecks } from "./foreign.js";
import { languageChecks } from "./language.js";
import { peopleChecks } from "./people.js";
import { postChecks } from "./posts.js";
import { promptChecks } from "./prompts.js";
import { resultChecks } from "./results.js";
import { rightsChecks } from "./rights.js";
import { runChecks } from "./runs.js";
import { scheduleChecks } from "./schedules.js";
import { webhookChecks } from "./webhooks.js";

const PARTS = [
  runChecks,
  resultChecks,
  postChecks,
  cardChecks,
  rightsChecks,
  promptChecks,
  foreignChecks,
  peopleChecks,
  scheduleChecks,
  webhookChecks,
  answerChecks,
  languageChecks,
];

/**
 * The promises, checked as things happen, and once more when all is quiet. Each part listens for some
 * of these events. `changed` is a run in a write, with what it was before.
 */
export function promiseChecks(world) {
  const broken = [];
  const facts = {
    fail: (promise, what) => void broken.push(`${promise}: ${what}`),
    /** Each run that has been stored, as it was last. */
    runs: new Map(),
    /** What the store says that each of the crew's messages was. */
    recorded: new Map(),
    all: () => [...world.feishu.messages.values()],
    repliesTo: (parent) => facts.all().filter((message) => message.parent === parent),
    requestOfRun: (run) => (run.webhook ? undefined : world.feishu.messages.get(run.tasks.t0.messageId)),
    runOf: (bot, message) => facts.runs.get(runIdOf(bot, message.id)),
    isAdmin: (person) => world.crew.admins.includes(`on_${person}`),
    wasRemoved: (bot, { place }) => world.removed.has(`${place.chat}/${bot}`),
  };
  const parts = PARTS.map((part) => part(world, facts));
  const tell = (event) => {
    const listeners = parts.flatMap((part) => part[event] ?? []);
    return (...what) => {
      // A check runs inside a bot's call. If it threw there, the bot would take that for a fault and try again.
      try {
        for (const listener of listeners) listener(...what);
      } catch (error) {
        facts.fail("bug in a check", error.stack);
      }
    };
  };
  const [changed, committed, ran] = ["changed", "committed", "ran"].map(tell);
  const events = ["posted", "drawn", "pressed", "prompted", "scheduled", "acknowledged", "atRest"];

  return {
    ...Object.fromEntries(
      [...events, "heardRecall", "heardRemoval", "listed", "delivered"].map((event) => [event, tell(event)]),
    ),
    broken,
    fail: facts.fail,
    committed(before, after) {
      for (const run of Object.values(after.runs))
        // No message asks for a summary of the conversation, and any post of its run fails the checks of posts.
        if (before.runs[run.id] !== run && run.origin.feature !== "conversation")
          changed(run, before.runs[run.id], before, after);
      committed(before, after);
    },
    ran(command) {
      ran(command);
      return { exitCode: command.line.startsWith("npm test #") ? 1 : 0, output: "", timedOut: false };
    },
    isAllHeard: () => parts.every((part) => part.isAllHeard?.() ?? true),
  };
}
