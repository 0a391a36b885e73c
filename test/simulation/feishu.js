import { cardCalls } from "./cards.js";
import { eventLinks } from "./events.js";
import { failure, ok } from "./outcomes.js";

const UUID_MS = 3_600_000;
const TENANT = "tenant";

/**
 * Feishu behind its port, on the virtual clock. The SDK and the wire are tested against the emulator.
 * A message is `from` the "crew", a "person" or a "foreign-bot".
 */
export function simulatedFeishu(world) {
  const { clock, random, checks } = world;
  const links = eventLinks(world);
  const messages = new Map();
  const uuids = new Map();
  const refusedTexts = new Set();
  /** What a message was meant to reply to at first, wherever it went in the end. */
  const meantFor = new Map();

  const openId = (viewer, member) => `ou_${member}_as_seen_by_${viewer}`;
  const botWith = (id) => [...world.crew.bots, ...world.foreignBots].find((bot) => bot.id === id);
  const isIn = (chat, bot) => world.botsOf(chat).includes(bot);

  function add(fields) {
    const id = `om_${messages.size}`;
    const message = { id, createdAt: clock.now(), mentions: [], text: "", posts: 0, rounds: 0, ...fields };
    messages.set(id, message);
    world.trace?.(
      "chat",
      id,
      message.sender,
      message.mentions.join(),
      message.parent?.id ?? "",
      message.text,
    );
    return message;
  }

  function seenBy(bot, message, fromHistory) {
    const { id, place, createdAt, sender, from, mentions, text, type = "text" } = message;
    const at = mentions.map((target) => ({
      kind: "mention",
      openId: openId(bot, target),
      name: botWith(target).name,
      bot: fromHistory ? undefined : true,
    }));
    for (const person of message.people ?? [])
      at.push({
        kind: "mention",
        openId: openId(bot, person),
        name: person,
        bot: fromHistory ? undefined : false,
      });
    const root = messages.get(place.thread?.replace("omt_on_", ""))?.id;
    return {
      ...place,
      thread: place.thread ?? (fromHistory ? message.opened : undefined),
      id,
      createdAt,
      type,
      root,
      parent: place.thread === undefined ? message.parent?.id : root,
      sender: {
        kind: from === "person" ? "person" : "bot",
        openId: openId(bot, sender),
        tenant: TENANT,
        unionId: fromHistory ? undefined : `on_${sender}`,
        appId: fromHistory && from !== "person" ? sender : undefined,
      },
      parts: type === "text" ? [...at, { kind: "text", text: ` ${text}` }] : undefined,
    };
  }

  function push(message) {
    const { place, mentions, from } = message;
    const bots = world.botsOf(place.chat);
    for (const bot of place.direct && from === "person" ? bots : mentions) {
      if (!bots.includes(bot) || (from === "crew" && world.fault("lost-bot-event"))) continue;
      links.push(bot, {
        hand: (listener) => listener.onMessage(seenBy(bot, message, false)),
        acknowledged: () => world.onAcknowledged(bot, message),
        // With no connection open it may be lost, if history can make up for it.
        isLost: (offline) =>
          from === "crew" ||
          (offline && world.recoverable(bot, message) && (message.lost ||= world.fault("lost-offline"))),
      });
    }
  }

  /** What any new message goes through. `refusal` may turn its content away. */
  function post(bot, { place: origin, toPerson, replyTo, opensThread, uuid }, fields, refusal) {
    const chat = toPerson === undefined ? { ...origin, thread: undefined } : world.directChats[toPerson];
    if (world.fault("rate-limit")) return failure("wait", { afterMs: 1000 });
    if (world.fault("server-error")) return failure("retry", { unlisted: random.chance(0.3) || undefined });
    if (!isIn(chat.chat, bot)) return failure("give-up");
    const first = uuids.get(`${bot}/${uuid}`);
    if (first && clock.now() - first.createdAt < UUID_MS) return sent(first);
    if (!meantFor.has(uuid)) meantFor.set(uuid, replyTo);
    const target = messages.get(replyTo);
    if (target?.recalled) return failure("drop-reply");
    const refused = refusal();
    if (refused) return refused;

    // Only a reply stays in a thread, and every reply to a thread's root goes into it.
    if (target && opensThread && target.place.thread === undefined) target.opened = `omt_on_${target.id}`;
    const parent = messages.get(meantFor.get(uuid));
    const message = add({
      ...fields,
      place: target ? { ...target.place, thread: target.opened ?? target.place.thread } : chat,
      sender: bot,
      from: "crew",
      parent,
      unmoored: target ? target.unmoored : parent !== undefined,
      relayedFrom: toPerson && origin,
    });
    uuids.set(`${bot}/${uuid}`, message);
    if (message.card) message.card.message = message;
    checks.posted(message);
    push(message);
    world.onPosted(message);
    if (world.fault("recall")) message.recalled = true;
    return sent(message);
  }

  function sent(message) {
    message.unconfirmed = world.fault("lost-answer");
    return message.unconfirmed ? failure("retry") : ok({ messageId: message.id });
  }

  function send(bot, { mention, people = [], text, format, ...to }) {
    const resolve = (account) => new RegExp(`^ou_(\\w+)_as_seen_by_${bot}$`).exec(account?.openId ?? "")?.[1];
    const pinged = resolve(mention);
    const pingedPeople = [mention, ...people].map(resolve).filter((id) => id && !botWith(id));
    const fields = { mentions: botWith(pinged) ? [pinged] : [], pinged, pingedPeople, text, format };
    const outcome = post(bot, to, fields, () => {
      if (text.startsWith("**任务") && world.fault("unpostable-task")) return failure("give-up");
      if (world.audits && /\b1\d{10}\b/.test(text)) return failure("change-content", { audit: true });
      // What Feishu has refused once, it mostly refuses in any form.
      const refuses = refusedTexts.has(text)
        ? random.chance(0.7)
        : text.includes("#") && world.fault("refused-content");
      if (refuses) refusedTexts.add(text);
      return refuses && failure("change-content", { audit: false });
    });
    if (!outcome.ok) return outcome;
    return ok({
      ...outcome.value,
      mentioned: true,
      createdAt: messages.get(outcome.value.messageId).createdAt,
    });
  }

  const lookUp = (answer) => (world.fault("failed-look-up") ? failure("retry") : ok(answer));
  const withHistory = (answer) =>
    world.hasHistory ? lookUp(answer) : failure("grant-scope", { scopes: [] });
  const cardsOf = cardCalls(world, messages, post);

  /** One process's view. `life` delays each call, and never answers a process that has died. */
  function portOf(bot, life) {
    const account = (id) => ({ openId: openId(bot, id), name: botWith(id).name });
    const calls = {
      ...cardsOf(bot),
      identify: () => lookUp(account(bot)),
      send: (message) => send(bot, message),
      upload: (name) => lookUp({ kind: "file", key: name, name }),
      sendUpload: (to, { name }) => post(bot, to, { mentions: [], text: name, format: "plain" }, () => {}),
      react: () => lookUp({}),
      botsIn(chat) {
        if (!isIn(chat, bot)) return failure("give-up");
        checks.listed(chat);
        return lookUp([...world.botsOf(chat), ...world.foreignBots.map(({ id }) => id)].map(account));
      },
      personName: (_, id) => lookUp(id.split("_")[1]),
      chatName: async (chat) => ({ ok: true, value: chat }),
      groups: () => withHistory(world.groups.filter((chat) => isIn(chat, bot))),
      message: () => lookUp(undefined),
      history: (place, since) =>
        withHistory({
          isCut: false,
          messages: [...messages.values()]
            .filter((message) => message.place.chat === place.chat && message.place.thread === place.thread)
            .filter((message) => message.createdAt >= since && !message.recalled && isIn(place.chat, bot))
            .map((message) => seenBy(bot, message, true)),
        }),
      senderOf: (id) => lookUp(`on_${messages.get(id).sender}`),
    };
    const port = Object.fromEntries(
      Object.entries(calls).map(([name, call]) => [name, life.gate(call, 150)]),
    );
    const listen = (listener) => {
      listener.onTenant(TENANT);
      return links.listen(bot, listener, life);
    };
    return { ...port, listen };
  }

  return {
    messages,
    openId,
    portOf,
    isQuiet: links.isQuiet,
    /** `{id}` in the text becomes the message's id, by which a prompt can be traced to it. */
    say(fields) {
      const message = add({ ...fields, text: fields.text.replace("{id}", `om_${messages.size}`) });
      push(message);
      return message;
    },
    happen(bot, happening, acknowledged) {
      const by = happening.by && { ...happening.by, tenant: TENANT };
      const stamped = { ...happening, by, at: clock.now() };
      links.push(bot, { hand: (listener) => listener.onChatEvent(stamped), acknowledged });
    },
    /** Feishu asks once. Undefined where the person sees its own error. */
    press: ({ sender: bot, id, place }, person, action) =>
      links
        .listenerOf(bot)
        ?.onPress({
          chat: place.chat,
          messageId: id,
          person: { openId: openId(bot, person), unionId: `on_${person}`, tenant: TENANT },
          action,
        })
        .catch(world.expected),
  };
}
