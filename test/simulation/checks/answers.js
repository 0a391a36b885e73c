import { zh } from "../../../dist/runtime/wording/zh.js";
import { isRepeat } from "./reading.js";

/** Every request has its one answer, and every task its one report. */
export function answerChecks(world, facts) {
  const { fail, all, runs, recorded, repliesTo, runOf, requestOfRun, wasRemoved } = facts;
  const postsOf = (run, kind) =>
    all().filter(({ id }) => recorded.get(id)?.run === run.id && recorded.get(id).kind === kind);
  /** A stop came when only its posts were left, and dropped them. */
  const wasCutOff = ({ log }) => log.some(({ text }) => text?.en?.startsWith("stopped while it was posting"));
  /** The chat and sender of each post that a stop dropped between two tries. Its last try may have arrived. */
  const droppedInDoubt = [];
  const isFirst = ({ id }) => recorded.get(id).part === 0;
  /** History does not show what was recalled. */
  const unheard = () =>
    all().filter(
      (message) =>
        !(message.lost && message.recalled) && message.owners?.some((owner) => !runOf(owner, message)),
    );

  /** The card that the answer streamed into, if that now shows it. */
  function answeringCard(run, posted) {
    const { card } =
      all().find((each) => each.card?.stream && each.card.stream === run.cards?.stream?.stream) ?? {};
    if (!card || card.shows.streaming) return [];
    const below = card.shows.body === zh.chat.seeBelow;
    world.bitten.add(below ? "answer-below-card" : "answer-in-card");
    // A known limit: Feishu took the answer into the card without saying so, and will not take it out again.
    return below || (card.refused && posted) ? [] : [{ ...card.message, text: card.shows.body }];
  }

  function checkAnswer(run, request) {
    const { executor, report } = run.tasks.t0;
    const posts = postsOf(run, "answer");
    const inCard = answeringCard(run, posts.some(isFirst));
    const firsts = [...inCard, ...posts.filter(isFirst)];
    // These leave the talking to another run, and a notice needs no answer.
    const passedOn =
      ["reply", "report", "decide", "stop", "retry"].includes(executor.name) && report.text === undefined;
    const noReply =
      (run.origin.kind === "trigger" || run.origin.contact) &&
      report.text === undefined &&
      Object.values(run.tasks).every((task) => task.via === "notice" || task.report.status === "done");
    const mayBeSilent = (passedOn && report.status === "done") || request.is === "notice" || noReply;
    if (firsts.length === 0 && (mayBeSilent || wasRemoved(run.owner, run))) return;
    if (firsts.length !== 1)
      return fail("P4", `${request.id} got ${firsts.length} answers from ${run.owner}`);

    const tasks = Object.values(run.tasks).filter(({ via }) => via === "mention" || via === "inside");
    const waits = run.origin.as === "task" || (tasks.length > 0 && !run.place.direct && !run.origin.as);
    if (waits && firsts[0].pinged !== request.sender)
      fail("P4", `the answer to ${request.id} does not @ the requester`);
    const said = [...inCard, ...posts].map(({ text }) => text).join("\n");
    if (said.includes("飞书拒收") || run.origin.as === "too-many" || wasRemoved(run.owner, run)) return;
    for (const task of Object.values(run.tasks)) {
      if (task.via === "notice") continue;
      // No test of the simulation passes, though the line may hide that.
      const hasTested = task.evidence?.commands.some(({ line }) => line.startsWith("npm test"));
      if (hasTested && !said.includes("最后一次测试"))
        fail("P7", `the answer to ${request.id} is silent on the tests`);
      if (task.report.status === "done") continue;
      const own = task.report.reason?.kind === "admitted" ? "无法完成" : "这条请求没有完成";
      const line = task.via === "request" ? own : (task.title.match(/#\d+#/)?.[0] ?? "⚠️");
      if (!said.includes(line)) fail("P4", `the answer to ${request.id} is silent on ${task.id}`);
    }
  }

  function checkReports(run) {
    const ownersName = world.crew.bots.find(({ id }) => id === run.owner).name;
    // A known limit: with a namesake in the group and its event lost, a worker has no id for the owner.
    const hasNamesake = world.foreignBots.some(({ name }) => name === ownersName);
    for (const given of postsOf(run, "task").filter(isFirst)) {
      const { assignee, executor, via } = run.tasks[recorded.get(given.id).task];
      if (
        ["foreign-bot", "person"].includes(executor.kind) ||
        wasRemoved(assignee, run) ||
        wasRemoved(run.owner, run)
      )
        continue;
      const reports = repliesTo(given).filter(
        ({ id, pinged }) =>
          recorded.get(id)?.part === 0 &&
          (pinged === run.owner || (hasNamesake && via !== "notice" && recorded.get(id).kind === "report")),
      );
      const wanted = via === "notice" ? 0 : 1;
      if (reports.length !== wanted) fail(wanted ? "P2" : "P3", `${given.id} got ${reports.length} reports`);
    }
  }

  function checkGreeting(chat) {
    const { length } = all().filter(
      ({ id, place, text }) => place.chat === chat && text.includes("大家好") && recorded.has(id),
    );
    if (length > 1 || (length === 0 && !wasRemoved("lead", { place: { chat } })))
      fail("P4", `${chat} was greeted ${length} times`);
    world.bitten.add("greeted");
  }

  return {
    acknowledged(bot, message) {
      if (message.owners?.includes(bot) && !runOf(bot, message))
        fail("P5", `${bot} acknowledged ${message.id} without storing it`);
    },

    committed(before, after) {
      for (const { key, run: id, sender, triedAt } of Object.values(before.outbox)) {
        if (triedAt === undefined || key in after.outbox) continue;
        const isStopped = (run) => wasCutOff(run) || run.tasks.t0.report?.status === "cancelled";
        if (isStopped(after.runs[id]) && !isStopped(before.runs[id]))
          droppedInDoubt.push(`${after.id}/${sender}`);
      }
    },

    isAllHeard: () => unheard().length === 0,

    atRest() {
      for (const { id } of unheard()) fail("P4", `${id} was never heard`);
      for (const run of runs.values()) {
        if (wasCutOff(run)) {
          if (postsOf(run, "answer").filter(isFirst).length > 1) fail("P4", `${run.id} has two answers`);
          continue;
        }
        if (requestOfRun(run)) checkAnswer(run, requestOfRun(run));
        checkReports(run);
      }
      world.joined.forEach(checkGreeting);
      for (const message of all()) {
        if (message.from !== "crew" || message.card || recorded.has(message.id)) continue;
        // A known limit: past the uuid's hour, a message of unknown fate is sent again, and says so.
        const repeated = repliesTo(message.parent).some(
          (other) => other.sender === message.sender && isRepeat(other),
        );
        if (repeated || wasRemoved(message.sender, message)) continue;
        const at = droppedInDoubt.indexOf(`${message.place.chat}/${message.sender}`);
        if (at === -1) fail("P5", `${message.id} is a doubled post`);
        else droppedInDoubt.splice(at, 1);
      }
    },
  };
}
