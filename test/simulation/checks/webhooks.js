import { isSilent } from "../../../dist/core/tasks.js";
import { readText } from "../../../dist/store/texts.js";
import { HOOK_CHAT } from "../webhooks.js";
import { requestOf } from "./reading.js";

/** Each acknowledged delivery is in one run, which only reads, pings no person, and says first what came in. */
export function webhookChecks(world, { fail, all, runs, recorded, isAdmin, wasRemoved }) {
  const { bitten, crew } = world;
  const store = world.disk.open();
  const [acknowledged, handled] = [new Set(), new Set()];
  const startTimes = [];
  const unhandled = () => [...acknowledged].filter((number) => !handled.has(number));

  async function started(run) {
    bitten.add("webhook");
    const { triggerBurst, triggerIntervalSeconds } = crew.limits;
    startTimes.push(run.sentAt);
    const regained = (run.sentAt - startTimes[0]) / (triggerIntervalSeconds * 1000);
    if (startTimes.length > triggerBurst + regained)
      fail("P8", `the hook has started ${startTimes.length} runs`);
    const numbers = [...(await readText(store, run.id, run.webhook.payload)).matchAll(/"alert":(\d+)/g)];
    if (numbers.length > 1) bitten.add("webhook-merged");
    for (const [, number] of numbers) {
      if (handled.has(Number(number))) fail("P5", `delivery ${number} was run twice`);
      handled.add(Number(number));
    }
  }

  function checkPosts(run) {
    const posts = all().filter(({ id }) => recorded.get(id)?.run === run.id);
    const [first] = posts.filter(({ id }) => !["file", "down"].includes(recorded.get(id).kind));
    const heading = posts.find(({ text }) => /🔔|飞书拒收/.test(text));
    if (first && !(heading?.createdAt <= first.createdAt))
      fail("P7", `${first.id} does not say what came in`);
    if (first && run.webhook.inThread && !first.unmoored) {
      if (first.place.thread === undefined) fail("P4", `${first.id} is outside the first run's thread`);
      bitten.add("webhook-thread");
    }
    const answers = posts.filter(
      ({ id }) => recorded.get(id).kind === "answer" && recorded.get(id).part === 0,
    );
    const wasStopped = run.log.some(({ text }) => text?.en?.startsWith("stopped while it was posting"));
    const mayLack = isSilent(run, run.tasks.t0) || wasStopped || wasRemoved(run.owner, run);
    if (answers.length > 1 || (answers.length === 0 && !mayLack))
      fail("P4", `${run.id} has ${answers.length} answers`);
  }

  return {
    delivered: (number) => acknowledged.add(number),

    changed(run, old) {
      if (!run.webhook) return;
      if (!old) void started(run);
      for (const { id, evidence, item, executor, via, waits } of Object.values(run.tasks)) {
        if (evidence?.commands.length > 0 || item) fail("P6", `${id} of a webhook's run does more than read`);
        if (
          via !== "request" &&
          via !== "inside" &&
          (!world.hook.mentionBots || executor.kind === "foreign-bot")
        )
          fail("P1", `${id} of a webhook's run @s a bot without consent`);
        for (const { answer, code } of Object.values(waits)) {
          const said = world.feishu.messages.get(/ask-(om_\d+)/.exec(answer?.text)?.[1]);
          if (said && !isAdmin(said.sender)) fail("rights", `no admin answered ${code}`);
        }
      }
    },

    scheduled(list) {
      if (list.some(({ maker }) => maker.openId === "")) fail("P6", "a webhook has made a schedule");
    },

    posted(message) {
      const { id, place, pinged, mentions } = message;
      // With `threads: on`, the answer to a person's own request in this chat quotes nothing either.
      const mayBeAnswer =
        crew.threads &&
        all().some(
          (said) => said.sender === pinged && said.place.chat === HOOK_CHAT && said.owners?.length > 0,
        );
      if (place.chat === HOOK_CHAT && !requestOf(message) && pinged && mentions.length === 0 && !mayBeAnswer)
        fail("P1", `${id} of a webhook's run @s ${pinged}`);
    },

    isAllHeard: () => unhandled().length === 0,

    atRest() {
      for (const number of unhandled()) fail("P5", `delivery ${number} was acknowledged, and never run`);
      for (const run of runs.values()) if (run.webhook) checkPosts(run);
    },
  };
}
