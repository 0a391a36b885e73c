import { involvesPeople } from "../../../dist/core/people.js";
import { isEnded } from "./reading.js";

const STOPS = ["停", "/stop", "全部停止"];
const MODES = { alone: "独立", full: "全力", normal: "正常" };
const VERDICTS = { approved: "同意", "approved-for-run": "全部同意", refused: "拒绝" };
const STEERING = /^(stop_run|retry_run|refuse_approval) /;
/** From the save of a step until its calls have written. */
const CALL_MS = 100;

/** Whatever steers a run goes back to someone who may, and what they ask for is done. */
export function rightsChecks(world, { fail, all, runs, runOf, requestOfRun, isAdmin, wasRemoved }) {
  const { bitten, presses } = world;
  const taken = new Set();
  const retriedByModel = new Set();
  const storedAt = new Map();
  const saidIn = (chat) => all().filter(({ from, place }) => from === "person" && place.chat === chat);
  const authorOf = (text) => world.feishu.messages.get(/ask-(om_\d+)/.exec(text)?.[1])?.sender;
  /** A typed choice carries no id. */
  const wasSaidBy = (person, text, chat) =>
    authorOf(text) === person ||
    saidIn(chat).some((said) => said.sender === person && text.endsWith?.(said.text));
  const pressers = (run, test) =>
    presses.filter(({ action }) => action.run === run.id && test(action)).map(({ person }) => person);
  /** A tool that was called just before its turn ended may still take effect. */
  const isSteering = (log) =>
    log.some(({ at, text }) => world.clock.now() - at <= CALL_MS && STEERING.test(text));
  /** The people whose own message a model is reading now, and may act on. */
  const speakers = (chat) =>
    [...runs.values()]
      .filter(
        ({ tasks: { t0 }, origin, retries, log }) =>
          (t0.state === "running" || isSteering(log)) &&
          t0.executor.kind === "bot" &&
          origin.kind === "person" &&
          !retries,
      )
      .filter(({ place }) => chat === undefined || place.chat === chat)
      .map((run) => requestOfRun(run)?.sender);

  function checkEnding(run, request, reason) {
    if (reason?.kind === "recalled" && !request.recalled) fail("rights", `${request.id} was not recalled`);
    if (reason?.kind === "removed" && !wasRemoved(run.owner, run)) fail("rights", `${run.owner} never left`);
    if (reason?.kind !== "stopped") return;
    const typed = saidIn(run.place.chat).filter(
      ({ text, createdAt }) => STOPS.includes(text) && createdAt >= request.createdAt,
    );
    const by = [
      ...typed.map(({ sender }) => sender),
      ...pressers(run, (action) => action.do === "stop"),
      ...speakers(run.place.chat),
    ].find((person) => reason.by.endsWith(person));
    if (by !== request.sender && !isAdmin(by)) fail("rights", `${reason.by} stopped ${request.id}`);
    if (by !== request.sender) bitten.add("stopped-by-admin");
  }

  function checkAnswer(run, request, { code, who, choices, answer }) {
    if (answer.kind === "text") {
      const chose = pressers(
        run,
        (action) => action.code === code && choices?.[action.choice] === answer.text,
      );
      const spoke = wasSaidBy(request.sender, answer.text, run.place.chat);
      if (who !== "requester" || !(spoke || chose.includes(request.sender)))
        fail("rights", `question ${code} was not answered by its requester`);
    } else if (answer.kind in VERDICTS) {
      const meant = (other) => other === code || answer.kind === "approved-for-run";
      const typed = all().filter(
        ({ text }) => text.startsWith(VERDICTS[answer.kind]) && meant(text.slice(-4)),
      );
      const pressed = pressers(run, (action) => action.do === answer.kind && meant(action.code));
      // A model can refuse for an admin, and never approve.
      const spoke = answer.kind === "refused" ? speakers() : [];
      if (who !== "admin" || ![...typed.map(({ sender }) => sender), ...pressed, ...spoke].some(isAdmin))
        fail("rights", `no admin decided on ${code}`);
    }
  }

  /** A stop ends what its sender had going in that place, in the write that stores it. */
  function checkStop(stop, before, after) {
    for (const run of Object.values(before.runs)) {
      const request = requestOfRun(run);
      if (request === undefined) continue; // A webhook's run is nobody's own.
      if (isEnded(run) || run.tasks.t0.executor.kind !== "bot" || run.place.thread !== stop.place.thread)
        continue;
      if (run.sentAt > stop.createdAt || isEnded(after.runs[run.id])) continue;
      if (stop.text !== "全部停止" && involvesPeople(run)) continue;
      if (request.sender === stop.sender) fail("rights", `${stop.id} did not stop ${request.id}`);
      else bitten.add("stop-denied");
    }
  }

  function checkRetry({ id, place, requester }, request) {
    const asked = saidIn(place.chat).filter(
      ({ text, sender }) => text === "/retry" && sender === request.sender,
    );
    const made = [...runs.values()].filter(
      (run) => run.retries && run.place.chat === place.chat && run.requester.unionId === requester.unionId,
    );
    if (speakers(place.chat).includes(request.sender)) retriedByModel.add(id);
    if (made.filter((run) => !retriedByModel.has(run.id)).length > asked.length)
      fail("rights", `${request.id} was retried unasked`);
  }

  function changed(run, old, before, after) {
    const request = requestOfRun(run);
    if (request === undefined) return;
    if (!old) {
      storedAt.set(run.id, world.clock.now());
      if (STOPS.includes(request.text)) checkStop(request, before, after);
      if (request.from === "person" && run.requester.unionId !== `on_${request.sender}`)
        fail("rights", `${request.id} is run for someone else`);
      if (run.retries) checkRetry(run, request);
      return;
    }
    if (isEnded(run) && !isEnded(old)) checkEnding(run, request, run.tasks.t0.report.reason);
    if (
      run.amendments !== old.amendments &&
      !wasSaidBy(request.sender, run.amendments.at(-1), run.place.chat)
    )
      if (!run.amendments.at(-1).startsWith?.("[定时任务"))
        fail("rights", `${request.id} was amended by someone else`);
    for (const task of Object.values(run.tasks)) {
      const earlier = old.tasks[task.id];
      const isForBot = task.executor.kind !== "person";
      if (before.mode === "alone" && isForBot && task.state === "posting" && earlier?.state !== "posting")
        fail("P1", "an @ in the mode alone");
      for (const [key, wait] of task.waits === earlier?.waits ? [] : Object.entries(task.waits)) {
        const given = earlier?.waits[key]?.answer;
        if (wait.answer && !given) checkAnswer(run, request, wait);
      }
    }
  }

  return {
    changed,

    committed(before, { mode, id }) {
      if (mode === before.mode) return;
      bitten.add(`mode-${mode}`);
      if (!saidIn(id).some(({ text, sender }) => text === `/mode ${MODES[mode]}` && isAdmin(sender)))
        fail("rights", `no admin set the mode ${mode}`);
    },

    pressed({ about, person, action }, { toast }) {
      if (action.task) return;
      const [run, subject] = [runs.get(action.run), `${about.id}/${action.code}`];
      const isRequester = run.webhook ? isAdmin(person) : requestOfRun(run).sender === person;
      const entitled =
        { stop: isRequester || isAdmin(person), choose: isRequester }[action.do] ?? isAdmin(person);
      if (toast.kind !== "success") {
        if (entitled && action.do === "stop" && !isEnded(run)) fail("rights", `${about.id} stopped nothing`);
        bitten.add(entitled ? "press-stale" : "press-denied");
        return;
      }
      if (!entitled) fail("rights", `${person} could press ${about.id}`);
      if (taken.has(subject)) fail("P5", `a second press on ${about.id} counted`);
      taken.add(subject);
      bitten.add(`press-${action.do}`);
    },

    /** A command has the network only after an admin has said so. */
    ran({ folder, line, network }) {
      // A typed verdict is about the question that has its code, though it may answer a reminder.
      const questionOf = (verdict) =>
        all().find(({ text }) => text.includes(line) && text.includes(`「同意 ${verdict.slice(-4)}」`));
      const verdicts = [
        ...all()
          .filter(({ about }) => about)
          .map(({ sender, text, about }) => ({ person: sender, text, about: questionOf(text) ?? about })),
        ...presses.map(({ person, action, about }) => ({
          person,
          text: VERDICTS[action.do],
          about: about.parent,
        })),
      ];
      const approves = ({ person, text = "", about }) =>
        isAdmin(person) &&
        text.includes("同意") &&
        (about?.relayedFrom ?? about?.place)?.chat === folder &&
        (text.includes("全部") || about.text.includes(line));
      if (network && !verdicts.some(approves)) fail("P6", `"${line}" ran with the network, unapproved`);
    },

    heardRecall(bot, message, began) {
      const run = runOf(bot, message);
      if (run && storedAt.get(run.id) < began && !isEnded(run) && run.tasks.t0.executor.kind === "bot")
        fail("rights", `${message.id} was recalled, and goes on`);
    },

    heardRemoval(bot, chat, at) {
      for (const run of runs.values()) {
        if (run.owner === bot && run.place.chat === chat && run.createdAt < at && !isEnded(run))
          fail("P2", `${bot} has left ${chat}, and its run goes on`);
      }
    },
  };
}
