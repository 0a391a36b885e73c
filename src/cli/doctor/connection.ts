import type { Connection, Link } from "../../feishu/port.js";
import type { Message } from "../../protocol/message.js";
import { failed, type Finding, ok, skipped } from "../../runtime/extensions/doctor.js";
import { linkIn } from "../../store/bot-status.js";
import { openCommandStore } from "../../store/command-store.js";
import { holdDoctorLock } from "../../store/doctor-lock.js";
import type { CrewStore, Presence, Store } from "../../store/store.js";
import { pollUntil } from "../../support/poll.js";
import { durationText } from "../../support/terminal.js";
import type { AppCheck } from "./app-check.js";

const SOCKET_FIX = "Check that the firewall lets WebSockets out. They do not follow https_proxy.";

/** Tells which messages a bot has received: through its own process if that runs, or else through doctor's connection. */
export interface Receiver {
  finding: Finding;
  received(messageId: string): Promise<boolean>;
  close(): Promise<void>;
}

/** `mark` identifies doctor's own messages. Only those are acknowledged, so that Feishu redelivers the rest to the bot. */
export async function openReceiver(appCheck: AppCheck, mark: string, waitMs: number): Promise<Receiver> {
  // Each receiver opens its own store, because closing that releases the bot's lock.
  const store = await openCommandStore(appCheck.crew);
  try {
    if (!(await pollUntil(() => holdDoctorLock(store, appCheck.bot.id), Boolean, waitMs))) {
      const finding = skipped("connection", "Another `feishu-crew doctor` is checking this bot.");
      return { finding, received: async () => false, close: () => store.close() };
    }
    const stopped = await store.occupy(appCheck.bot.id);
    return await (stopped
      ? connectForStoppedBot(appCheck, store, mark, waitMs)
      : observeRunningBot(appCheck, store, waitMs));
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function observeRunningBot(appCheck: AppCheck, store: CrewStore, waitMs: number): Promise<Receiver> {
  const { bot, crew } = appCheck;
  const read = async (): Promise<Presence | undefined> =>
    (await store.presences()).find((presence) => presence.bot === bot.id);
  const isFresh = (presence?: Presence): presence is Presence =>
    presence !== undefined &&
    presence.link.state !== "stopped" &&
    store.clock.now() - presence.at <= crew.limits.downAfterSeconds * 1000;
  const presence = await pollUntil(
    read,
    (current) => isFresh(current) && current.link.state === "connected",
    waitMs,
  );
  const silent = "A process holds this bot's lock, but shows no sign of life.";
  return {
    finding: isFresh(presence)
      ? findingOf(
          appCheck,
          presence.link,
          `It has been running for ${durationText(store.clock.now() - presence.startedAt)} (pid ${presence.pid}).`,
        )
      : failed(
          "connection",
          silent,
          `Read \`feishu-crew logs ${bot.id}\`, then run \`feishu-crew restart\`.`,
        ),
    received: async (id) => (await read())?.ignored?.some(({ messageId }) => messageId === id) ?? false,
    close: () => store.close(),
  };
}

async function connectForStoppedBot(
  appCheck: AppCheck,
  store: Store,
  mark: string,
  waitMs: number,
): Promise<Receiver> {
  await recordName(appCheck, store);
  const received = new Set<string>();
  const reject = (): Promise<never> =>
    Promise.reject(new Error("This is for the bot. Feishu will deliver it again."));
  const isProbe = ({ sender, parts = [] }: Message): boolean =>
    sender.kind === "bot" && parts.some((part) => part.kind === "text" && part.text.includes(mark));
  const connection: Connection = appCheck.feishu.listen({
    onMessage: async (message) => (isProbe(message) ? void received.add(message.id) : reject()),
    onChatEvent: reject,
    onReaction: reject,
    onPress: reject,
    onLink() {},
  });
  const link = await pollUntil(
    () => connection.link(),
    ({ state }) => state === "connected" || state === "failed",
    waitMs,
  );
  return {
    finding: findingOf(appCheck, link, "The bot is not running, so doctor tried in its place."),
    received: async (id) => received.has(id),
    async close() {
      await connection.close();
      await store.close();
    },
  };
}

/** Stores the bot's current Feishu name. Running bots would take a renamed peer for a foreign bot. */
async function recordName({ bot, feishuName }: AppCheck, store: Store): Promise<void> {
  const last = (await store.presences()).find((presence) => presence.bot === bot.id);
  if ((last?.feishuName ?? bot.name) === feishuName) return;
  const blank = {
    bot: bot.id,
    pid: 0,
    startedAt: 0,
    at: 0,
    link: { state: "stopped" },
    turns: 0,
    queued: 0,
  } as const;
  await store.announce({ ...(last ?? blank), feishuName });
}

function findingOf(appCheck: AppCheck, link: Presence["link"] | Link, how: string): Finding {
  const { state, detail } = linkIn(link, "en");
  const { transport } = appCheck.bot;
  if (state === "connected") {
    const what =
      transport.kind === "webhook"
        ? `Listens on ${transport.host}:${transport.port}. Only --chat shows whether Feishu gets there.`
        : "The long connection works.";
    return ok("connection", `${what} ${how}`);
  }
  if (state === "failed" && detail)
    return appCheck.fromErrorText("connection", detail, appCheck.link("baseinfo"));
  return failed(
    "connection",
    `Still ${state}. ${detail ?? "Feishu has not answered."}`,
    SOCKET_FIX,
    appCheck.link("event"),
  );
}
