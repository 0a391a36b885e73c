import { isEnded, secretsIn } from "./reading.js";

/** A worker whose signal is lost learns of a stop when it next sweeps the chats, if the disk lets it. */
const GRACE_MS = 6000;
/** The opening of a turn: a person's request has a time, and a foreign bot's message follows the sender's line. */
const OPENING =
  /(?:<message from="[^"]*"(?=>\n(?:(?!\n<\/message>).)*\n<\/message>\n<sent )|<(?:task|notice) from="[^"]*")>\n(.*?)\n<\//gs;

/** What a model is shown, and when it is called at all. */
export function promptChecks(world, { fail, runs, requestOfRun }) {
  const { crew } = world;
  return {
    prompted(prompt, { tools }) {
      if (secretsIn(prompt).length > 1) fail("P6", "a prompt holds words from two chats");
      if (prompt.includes(`${crew.secrets[0]}!`)) fail("P6", "a prompt holds a key that a person pasted");

      const opening = [...prompt.matchAll(OPENING)].at(-1)?.[1] ?? "";
      const request = world.feishu.messages.get(/ask-(om_\d+)/.exec(opening)?.[1]);
      if (request === undefined) return;
      const own = [...runs.values()].filter((run) => requestOfRun(run) === request);
      const isCutOff = (run) =>
        isEnded(run) &&
        run.tasks.t0.report.status === "cancelled" &&
        run.tasks.t0.endedAt + GRACE_MS < world.clock.now();
      if (own.every(isCutOff)) fail("stop", `a model is called for ${request.id}, which was stopped`);
      if (request.is === "report") fail("P3", `the report ${request.id} has woken a model of its own`);
      const trusted = request.sender === "boss" && crew.allow.bots.length > 0;
      if (request.from === "foreign-bot" && !trusted && tools.length > 0)
        fail("rights", `${request.sender} is given tools`);
    },
  };
}
