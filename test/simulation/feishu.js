const UUID_MS = 3_600_000;
const REDELIVERY_MS = [15_000, 15_000, 15_000, 300_000];

const ok = (value) => ({ ok: true, value });
const failure = (next, more = {}) => ({ ok: false, next, detail: next, ...more });

/** Feishu behind its port, on the virtual clock. The SDK and the wire are tested against the emulator. */
export function simulatedFeishu(world) {
  const { clock, random } = world;
  const messages = new Map();
  const uuids = new Map();
  const listeners = new Map();
  /** What a message was meant to reply to at first, wherever it went in the end. */
  const meantFor = new Map();
  let undelivered = 0;

  const openId = (viewer, member) => `ou_${member}_as_seen_by_${viewer}`;
  const nameOf = (bot) => world.crew.bots.find(({ id }) => id === bot).name;

  function add(fields) {
    const message = { id: `om_${messages.size}`, createdAt: clock.now(), ...fields };
    messages.set(message.id, message);
    return message;
  }

  function seenBy(bot, message, fromHistory) {
    const { id, place, createdAt, sender, fromBot, mentions, text, type = "text" } = message;
    const at = mentions.map((target) => ({
      kind: "mention",
      openId: openId(bot, target),
      name: nameOf(target),
      bot: fromHistory ? undefined : true,
    }));
    return {
      ...place,
      id,
      createdAt,
      type,
      sender: {
        kind: fromBot ? "bot" : "person",
        openId: openId(bot, sender),
        unionId: fromHistory ? undefined : `on_${sender}`,
        appId: fromHistory && fromBot ? sender : undefined,
      },
      parts: type === "text" ? [...at, { kind: "text", text: ` ${text}` }] : undefined,
    };
  }

  /** Tries until it is acknowledged. With no connection open it may be lost, if history can make up for it. */
  function deliver(bot, message, delayMs, tries = 0) {
    undelivered++;
    clock.after(delayMs, () => {
      const listener = listeners.get(bot);
      let acknowledged = false;
      const settle = () => {
        undelivered--;
        const lost =
          message.fromBot ||
          (!listener && tries === 0 && world.recoverable(bot, message) && world.fault("lost-offline"));
        if (!acknowledged && !lost) deliver(bot, message, REDELIVERY_MS[Math.min(tries, 3)], tries + 1);
      };
      if (!listener) return settle();
      const cancel = clock.after(3000, settle);
      const onAck = () => {
        world.checks.acknowledged(bot, message);
        if (message.owners?.join() === bot && world.fault("recall")) message.recalled = true;
        if (clock.now() - began >= 3000) return;
        acknowledged = true;
        cancel();
        settle();
      };
      const began = clock.now();
      listener.onMessage(seenBy(bot, message, false)).then(onAck, () => {});
    });
  }

  function push(message, bots) {
    for (const bot of bots) {
      if (message.fromBot && world.fault("lost-bot-event")) continue;
      const late = world.fault("late-event") ? random.int(0, 20_000) : 0;
      deliver(bot, message, late + random.int(0, 30));
      if (world.fault("event-copy")) deliver(bot, message, random.pick([0, 13, random.int(0, 60_000)]));
    }
  }

  function send(bot, { place: from, toPerson, replyTo, uuid, mention, text, format }) {
    // Only a reply stays in a thread.
    const chat =
      toPerson === undefined ? { chat: from.chat, direct: from.direct } : world.directChats[toPerson];
    const place = messages.get(replyTo)?.place ?? chat;
    if (world.fault("rate-limit")) return failure("wait", { afterMs: 1000 });
    if (world.fault("server-error")) return failure("retry", { unlisted: random.chance(0.3) || undefined });
    const first = uuids.get(`${bot}/${uuid}`);
    if (first && clock.now() - first.createdAt < UUID_MS) return ok({ messageId: first.id, mentioned: true });
    if (!meantFor.has(uuid)) meantFor.set(uuid, replyTo);
    if (messages.get(replyTo)?.recalled) return failure("drop-reply");
    if (text.startsWith("**任务") && world.fault("unpostable-task")) return failure("give-up");
    if (world.audits && /1\d{10}/.test(text)) return failure("change-content", { audit: true });
    if (text.includes("#") && world.fault("refused-content"))
      return failure("change-content", { audit: false });

    const [, target, viewer] = /^ou_(\w+)_as_seen_by_(\w+)$/.exec(mention?.openId ?? "") ?? [];
    const resolved = viewer === bot ? target : undefined;
    const mentions = world.crew.bots.some(({ id }) => id === resolved) ? [resolved] : [];
    const parent = messages.get(meantFor.get(uuid));
    const message = add({
      place,
      sender: bot,
      fromBot: true,
      mentions,
      pinged: resolved,
      text,
      format,
      parent,
      unmoored: replyTo === undefined ? parent !== undefined : messages.get(replyTo).unmoored,
      relayedFrom: toPerson && from,
    });
    uuids.set(`${bot}/${uuid}`, message);
    world.checks.posted(message);
    push(message, mentions);
    world.onPosted(message);
    if (world.fault("recall")) message.recalled = true;
    return world.fault("lost-answer") ? failure("retry") : ok({ messageId: message.id, mentioned: true });
  }

  const lookUp = (answer) => (world.fault("failed-look-up") ? failure("retry") : ok(answer));
  const withHistory = (answer) =>
    world.hasHistory ? lookUp(answer) : failure("grant-scope", { scopes: [] });

  /** One process's view. `life` delays each call, and never answers a process that has died. */
  function portOf(bot, life) {
    const calls = {
      identify: () => lookUp({ openId: openId(bot, bot), name: nameOf(bot) }),
      send: (message) => send(bot, message),
      react: () => lookUp({}),
      sendCard: () => failure("grant-scope", { scopes: [] }),
      botsIn: (chat) =>
        lookUp(world.botsOf(chat).map((id) => ({ openId: openId(bot, id), name: nameOf(id) }))),
      personName: (_, id) => lookUp(id.split("_")[1]),
      groups: () => withHistory(world.groups.filter((chat) => world.botsOf(chat).includes(bot))),
      history: (place, since) =>
        withHistory(
          [...messages.values()]
            .filter((message) => message.place.chat === place.chat && message.place.thread === place.thread)
            .filter((message) => message.createdAt >= since && !message.recalled)
            .filter(() => world.botsOf(place.chat).includes(bot))
            .map((message) => seenBy(bot, message, true)),
        ),
      senderOf: (id) => lookUp(`on_${messages.get(id).sender}`),
    };
    const port = Object.fromEntries(
      Object.entries(calls).map(([name, call]) => [name, life.gate(call, 150)]),
    );
    return { ...port, listen: (listener) => listen(bot, listener, life) };
  }

  function listen(bot, listener, life) {
    let state = "connecting";
    const become = (next) => {
      state = next;
      if (next === "connected") listeners.set(bot, listener);
      else listeners.delete(bot);
      if (next !== "closed") listener.onLink({ state });
    };
    const connect = (delayMs) => life.clock.after(delayMs, () => state !== "closed" && become("connected"));
    connect(random.int(10, 500));
    life.onDeath(() => become("closed"));
    life.disconnect = () => {
      if (state !== "connected") return;
      become("reconnecting");
      connect(random.int(100, 20_000));
    };
    return { link: () => ({ state, lastFrameAt: clock.now() }), close: async () => become("closed") };
  }

  return {
    messages,
    openId,
    portOf,
    isQuiet: () => undelivered === 0,
    say(fields) {
      const message = add({ ...fields, fromBot: false });
      push(message, fields.place.direct ? world.botsOf(fields.place.chat) : fields.mentions);
      return message;
    },
  };
}
