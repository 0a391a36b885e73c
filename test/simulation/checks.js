import { runIdOf } from "../../dist/bot/intake.js";
import { zh } from "../../dist/view/zh.js";

/** The promises, checked as things happen, and once more when all is quiet. */
export function promiseChecks(world) {
  const broken = [];
  const fail = (promise, what) => void broken.push(`${promise}: ${what}`);
  /** What the store says that each message was. */
  const recorded = new Map();
  const opened = new Set();
  const texts = new Set();
  const commands = new Set();
  const itemsTaken = new Set();

  const requestOf = (message) => (message?.fromBot ? requestOf(message.parent) : message);
  const all = () => [...world.feishu.messages.values()];
  const isRepeat = (message) => message.text.startsWith(zh.possibleRepeat);
  const repliesTo = (parent) => all().filter((message) => message.parent === parent);

  function checkMention(message, request) {
    const [target] = message.mentions;
    const { parent, sender } = message;
    if (message.place.direct) return fail("P1", `${message.id} @s a bot in a direct chat`);
    if (!parent.fromBot) {
      if (!request.owners.includes(sender))
        fail("P1", `${sender} hands out work in a run that it does not own`);
      if (!world.hasConsented(request, sender, target))
        fail("P1", `${message.id} @s ${target} without consent`);
    } else if (parent.parent.fromBot || recorded.get(parent.id)?.via === "notice") {
      fail("P3", `${message.id} answers a report or a notice with an @`);
    } else if (parent.sender !== target || parent.mentions[0] !== sender) {
      fail("P1", `${message.id} @s ${target}, and is no report to it`);
    }
  }

  function posted(message) {
    const { id, text, place } = message;
    const request = requestOf(message);
    if (message.relayedFrom) {
      // The one thing that leaves a chat: a direct chat's command, for an admin to approve.
      if (!message.relayedFrom.direct || secretsIn(text).length > 0)
        fail("P6", `${id} tells of another chat`);
      return undefined;
    }
    if (!request) return fail("P4", `${id} belongs to no request`);
    if (message.mentions.length > 0) checkMention(message, request);
    if (++request.posts > 5 * (world.crew.limits.tasksPerRun + 4) * request.owners.length) {
      fail("P3", `the exchange after ${request.id} has no bound`);
    }

    const print = `${message.sender}/${message.parent.id}/${message.pinged}/${text}`;
    if (/#\d+#/.test(text) && texts.has(print) && !isRepeat(message)) fail("P5", `${id} was posted twice`);
    texts.add(print);

    if (place.chat !== request.place.chat || (place.thread !== request.place.thread && !message.unmoored))
      fail("P6", `${id} is in the wrong place`);
    if (secretsIn(text).some((secret) => secret !== `secret-${place.chat}`))
      fail("P6", `${id} tells of another chat`);
    if (text.includes(world.crew.secrets[0])) fail("P6", `${id} holds a key`);
    if (world.pingsInText(message)) fail("P6", `the text of ${id} pings someone`);
  }

  /** A command runs once at most, and with the network only after an admin has said so. */
  function ran({ folder, line, network }) {
    if (commands.has(line)) fail("P5", `"${line}" was run twice`);
    commands.add(line);
    const approved = all().some(
      ({ sender, text, about }) =>
        sender === "bo" &&
        /同意/.test(text) &&
        (about?.relayedFrom ?? about?.place)?.chat === folder &&
        (text.includes("全部") || about.text.includes(line)),
    );
    if (network && !approved) fail("P6", `"${line}" ran with the network, and no admin approved it`);
    return { exitCode: 0, output: "", timedOut: false };
  }

  function prompted(prompt) {
    if (secretsIn(prompt).length > 1) fail("P6", "a prompt holds words from two chats");
    if (prompt.includes(world.crew.secrets[0] + "!")) fail("P6", "a prompt holds a key that a person pasted");
  }

  function committed(before, after) {
    for (const run of Object.values(after.runs)) {
      const old = before.runs[run.id];
      if (old === run) continue;
      if (!old && opened.has(run.id)) fail("P5", `run ${run.id} was started twice`);
      opened.add(run.id);
      for (const task of Object.values(run.tasks)) {
        if (task.item && !old?.tasks[task.id]) {
          const item = `${after.id}/${task.item.id}`;
          if (itemsTaken.has(item)) fail("P2", `${item} was taken from the task list twice`);
          itemsTaken.add(item);
        }
        const report = old?.tasks[task.id]?.report;
        if (report && report !== task.report) fail("P2", `task ${task.id} ended twice`);
        if ((task.state === "ended") !== (task.report !== undefined))
          fail("P2", `task ${task.id} ended without a report`);
      }
      for (const id of Object.keys(run.messages).filter((known) => !(known in (old?.messages ?? {})))) {
        const post = Object.values(before.outbox).find(
          ({ key, sent }) => after.outbox[key]?.sent.length !== sent.length,
        );
        recorded.set(id, {
          ...post.content,
          run: run.id,
          part: post.sent.length,
          via: run.tasks[post.content.task]?.via,
        });
      }
    }
  }

  function acknowledged(bot, message) {
    if (message.owners?.includes(bot) && !opened.has(runIdOf(bot, message.id))) {
      fail("P5", `${bot} acknowledged ${message.id} without storing it`);
    }
  }

  function checkRun(request, owner) {
    const run = world.disk.runs().find(({ id }) => id === runIdOf(owner, request.id));
    if (!run) return fail("P4", `${request.id} never got its answer from ${owner}`);
    // An answer to a question is passed on, and needs no answer of its own.
    const { command, report } = run.tasks.t0;
    if (command?.name === "reply" && report.status === "done" && report.text === undefined) return undefined;
    const posts = (kind) =>
      all().filter(({ id }) => recorded.get(id)?.run === run.id && recorded.get(id).kind === kind);
    const answer = posts("answer");
    const firsts = answer.filter(({ id }) => recorded.get(id).part === 0);
    if (firsts.length !== 1) return fail("P4", `${request.id} got ${firsts.length} answers from ${owner}`);

    const tasks = Object.values(run.tasks).filter(({ via }) => via === "mention" || via === "inside");
    if (tasks.length > 0 && !run.place.direct && firsts[0].pinged !== request.sender) {
      fail("P4", `the answer to ${request.id} does not @ the requester`);
    }
    const said = answer.map(({ text }) => text).join("\n");
    for (const task of Object.values(run.tasks)) {
      if (!task.report) fail("P2", `task ${task.id} of ${request.id} never ended`);
      if (task.via === "notice" || task.report?.status === "done" || said.includes("飞书拒收")) continue;
      const line = task.via === "request" ? "这条请求没有完成" : (task.title.match(/#\d+#/)?.[0] ?? "⚠️");
      if (!said.includes(line)) fail("P4", `the answer to ${request.id} is silent on ${task.id}`);
    }
    for (const given of posts("task").filter(({ id }) => recorded.get(id).part === 0)) {
      const reports = repliesTo(given).filter(
        ({ id, mentions }) => recorded.has(id) && mentions[0] === owner,
      );
      const wanted = recorded.get(given.id).via === "notice" ? 0 : 1;
      if (reports.length !== wanted) fail(wanted ? "P2" : "P3", `${given.id} got ${reports.length} reports`);
    }
  }

  function atRest() {
    for (const message of all()) {
      for (const owner of message.owners ?? []) checkRun(message, owner);
      // The one edge: past the uuid's hour, a message of unknown fate is sent again, and says so.
      const repeated = () =>
        repliesTo(message.parent).some((other) => other.sender === message.sender && isRepeat(other));
      if (message.fromBot && !recorded.has(message.id) && !repeated())
        fail("P5", `${message.id} is a doubled post`);
    }
  }

  return { broken, fail, posted, ran, prompted, committed, acknowledged, atRest };
}

function secretsIn(text) {
  return [...new Set(text.match(/secret-oc_\w/g))];
}
