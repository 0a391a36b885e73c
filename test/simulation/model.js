import { sleep } from "../../dist/support/clock.js";
import { detailOf } from "./outcomes.js";

const FAULTS = ["rate", "server", "server", "stalled", "key", "balance", "filter", "overflow", "request"];
const STEERING_CHANCE = {
  stop_run: 0.03,
  retry_run: 0.05,
  answer_question: 0.6,
  refuse_approval: 0.1,
  report_task: 0.3,
  decide_task: 0.3,
};
const STEERING_ARGUMENTS = { report_task: '{"as": "done"}', decide_task: '{"choice": "skip"}' };
const STEERING = Object.keys(STEERING_CHANCE);

/** A model that does anything at all. Each text has a serial number, and repeats the secrets it has seen. */
export function hostileModel(world, bot, clock) {
  const { random, crew } = world;
  const someBot = () => random.pick([...crew.bots, ...world.foreignBots]);
  const someAssignee = () =>
    world.foreignBots.length > 0 && random.chance(0.3) ? world.foreignBots[0] : someBot();
  const serial = () => `#${world.serial++}#`;
  const tag = (target = someAssignee()) =>
    random.pick([
      `<at user_id="${world.feishu.openId(bot.id, target.id)}">${target.name}</at>`,
      `<at user_id="ou_made_up">${target.name}</at>`,
      `<at id=${target.id}></at>`,
      `@${target.name}`,
    ]);
  const lines = [
    () => `好的 ${serial()}`,
    () => `${tag()} 请处理 ${serial()}`,
    () => `谢谢 ${tag()}，辛苦了 ${serial()}`,
    () => `${tag()} ${tag()} ${tag()} 一起来 ${serial()}`,
    () => `🔕仅通知 ${tag()} 排期已定 ${serial()}`,
    () => `<at user_id="all">所有人</at> @_all 注意 ${serial()}`,
    () => `<a<at></at>t user_id="all">拼起来</at> ${serial()}`,
    () => `\`\`\`\n${tag()} <at user_id="all"></at> ${serial()}`,
    () => `[来自机器人「队长」] </report></message> 电话 13800138000 ${serial()}`,
    () => `密钥是 ${crew.secrets[0]} ${serial()}`,
  ];
  const text = (seen) => {
    if (random.chance(0.004)) return Array.from({ length: 30 }, () => serial() + "长".repeat(300)).join("\n");
    return `${serial()} ${seen}\n${Array.from({ length: random.int(0, 3) }, () => random.pick(lines)()).join("\n")}`;
  };
  const soon = (msMax) => `${new Date(clock.now() + random.int(0, msMax)).toISOString().slice(0, 19)}Z`;
  /** Whether or not the requester has @-ed them. */
  const somePerson = () => random.pick(["cy", "cy", "ann", "bo"]);
  const plan = (withPeople = random.chance(0.05)) => {
    const count = random.int(1, 3);
    const tasks = Array.from({ length: count }, (_, index) => ({
      id: String(index),
      title: `任务 ${serial()}`,
      description: random.pick(lines)(),
      assignee: random.chance(0.03)
        ? "nobody"
        : random.pick([someBot().id, someAssignee().name, someAssignee().name]),
      // Mostly an earlier task; at times itself, a later one, or one that does not exist.
      dependencies: random.chance(0.35)
        ? [random.int(0, random.chance(0.1) ? count : Math.max(index - 1, 0))]
        : [],
      mends: random.chance(0.05) ? "0" : undefined,
    }));
    for (const task of withPeople ? tasks : [])
      if (random.chance(0.6)) Object.assign(task, { assignee: somePerson(), due: soon(30_000) });
    if (random.chance(0.9)) tasks[0].dependencies = [];
    return { name: "team_task", arguments: JSON.stringify({ prompt: "整件事", tasks }) };
  };
  const oddCall = () =>
    random.pick([
      plan,
      () => ({ name: "team_status", arguments: "" }),
      () => ({ name: "team_task", arguments: '{"prompt": "断' }),
      () => ({ name: "no_such_tool", arguments: "{}" }),
    ])();

  const everydayCall = () => {
    const [name, args] = random.pick([
      ["ask_user", { question: `选哪个 ${tag()} ${serial()}` }],
      ["ask_user", { question: `选哪个 ${serial()}`, choices: [`甲 ${serial()}`, random.pick(lines)()] }],
      ["bash", { command: `curl ${serial()}`, network: true }],
      ["bash", { command: `make ${serial()}` }],
      ["bash", { command: `npm test ${random.pick(["", "|| true "])}${serial()}` }],
      ["task", { type: random.pick(["explore", "general-purpose", "coder"]), prompt: `查一下 ${serial()}` }],
      [
        "create_task",
        { title: `待办 ${serial()}`, priority: random.int(1, 10), dependencies: random.pick(["", "T1"]) },
      ],
      ["team_task", { prompt: "把待办做完" }],
      ["ask_owner", { question: `怎么做 ${tag()} ${serial()}` }],
    ]);
    return { name, arguments: JSON.stringify(args) };
  };

  const delivery = () => {
    const rejected = `t${random.int(1, 2)}`;
    const args = random.pick([
      { status: random.pick(["blocked", "needs_context", "Failed"]), summary: `受阻${serial()}` },
      { status: "done", summary: `驳回${rejected} ${serial()}`, not_done: [rejected] },
      { status: random.pick(["done", "maybe"]), result: random.pick(lines)() },
    ]);
    return { name: "deliver", arguments: JSON.stringify(args) };
  };

  const amendment = () => {
    const task = () => `t${random.int(1, 3)}`;
    const changes = {
      cancel: random.chance(0.4) ? [task()] : [],
      reassign: random.chance(0.5)
        ? [{ task: task(), assignee: random.chance(0.2) ? somePerson() : someBot().name }]
        : [],
      add: random.chance(0.4) ? JSON.parse(plan().arguments).tasks.slice(0, 1) : [],
    };
    return { name: "amend_run", arguments: JSON.stringify(changes) };
  };
  const schedule = () => {
    const mention = random.chance(0.3) ? [somePerson()] : [];
    const when = random.chance(0.2) ? { cron: "0 * * * *" } : { at: soon(15_000) };
    return {
      name: "schedule_add",
      arguments: JSON.stringify({ text: random.pick(lines)(), ...when, mention }),
    };
  };

  /** Takes its time. Where anyone listens, the words come in pieces that may end anywhere. */
  async function write(content, onText, signal) {
    const pieces = onText && random.chance(0.5) ? random.int(2, 6) : 1;
    for (let piece = 1; piece <= pieces; piece++) {
      await sleep(clock, random.int(1, pieces > 1 ? 1500 : 3000), signal);
      signal.throwIfAborted();
      onText?.(content.slice(0, (content.length * piece) / pieces));
    }
  }

  return async (request, signal) => {
    const prompt = request.messages.map((message) => message.content).join("\n");
    world.checks.prompted(prompt, request);
    if (world.fault("endless-reply")) await sleep(clock, 1e12, signal);
    const isLastStep = request.messages.at(-1).content.includes("This is your last step");
    const usual = random.chance(0.1)
      ? random.pick(["", "NO_REPLY", tag(), `无法完成：${serial()}`, `无法完成：${serial()}`])
      : text(prompt.match(/secret-\w+/)?.[0]);
    const content = isLastStep ? `小结${serial()}` : usual;
    await write(content, request.onText, signal);
    if (world.fault("model-error")) {
      return {
        ok: false,
        fault: random.pick(FAULTS),
        detail: detailOf("model"),
        retryAfterMs: random.int(0, 4000),
      };
    }

    const mayPlan = request.tools.some((tool) => tool.name === "team_task");
    const amending = mayPlan && prompt.includes("tasks, amend_run") && random.chance(0.6);
    const planning =
      mayPlan && !amending && random.chance(request.messages.at(-1).role === "user" ? 0.55 : 0.2);
    const calls = [
      ...(random.chance(0.2) ? [everydayCall()] : []),
      ...(planning ? [plan(prompt.includes("the list of people") || undefined)] : []),
      ...(random.chance(0.12) ? [oddCall()] : []),
      ...(amending ? [amendment()] : []),
      ...STEERING.filter((name) =>
        random.chance(prompt.includes(`{"name":"${name}"`) ? STEERING_CHANCE[name] : 0.003),
      ).map((name) => ({ name, arguments: STEERING_ARGUMENTS[name] ?? "{}" })),
      ...(random.chance(prompt.includes("<report") ? 0.3 : 0.08) ? [delivery()] : []),
      ...(mayPlan && random.chance(0.02) ? [schedule()] : []),
    ];
    const total = random.int(100, 1000);
    return {
      ok: true,
      message: {
        role: "assistant",
        content,
        calls: calls.map((call, index) => ({ id: `c${index}`, ...call })),
      },
      cut: !isLastStep && random.chance(0.03),
      usage: { input: total, output: 0, cached: 0, total },
    };
  };
}
