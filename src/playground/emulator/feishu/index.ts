import { pressAction } from "./actions/button-press.js";
import { peopleActions } from "./actions/people.js";
import { simulatedBotActions } from "./actions/simulated-bots.js";
import { calendarOf } from "./calendar.js";
import { CardStore } from "./cards/store.js";
import type { FeishuEmulator } from "./controls.js";
import { developerOf } from "./developer/index.js";
import { docsOf } from "./docs/index.js";
import { Connections } from "./events/connections.js";
import { Delivery } from "./events/delivery.js";
import { envelopeOf, messageEvent, messageEvents } from "./events/envelopes.js";
import { postWebhook } from "./events/webhook.js";
import { Faults, seededRandom } from "./faults.js";
import { FileStore } from "./files.js";
import { freshHex } from "./ids.js";
import { loginsOf } from "./logins.js";
import type { Message } from "./messages/body.js";
import { MessageStore } from "./messages/store.js";
import { authRoutes } from "./routes/auth.js";
import { cardRoutes } from "./routes/cards.js";
import { chatRoutes } from "./routes/chats.js";
import { contactRoutes } from "./routes/contact.js";
import { fileRoutes } from "./routes/files.js";
import { historyRoutes } from "./routes/history.js";
import { reactionRoutes } from "./routes/reactions.js";
import { sendRoutes } from "./routes/send.js";
import type { Platform } from "./server/endpoint.js";
import { gatewayOf } from "./server/gateway.js";
import { startHttpServer } from "./server/http-server.js";
import { RateLimiter } from "./server/rate-limiter.js";
import { Tokens } from "./server/tokens.js";
import { openId, Tenant } from "./tenant.js";
import type { App, Chat, FeishuOptions } from "./types.js";

export type { FeishuEmulator } from "./controls.js";
export { DEFAULT_SCOPES, HISTORY_SCOPES } from "./scopes.js";
export type * from "./types.js";

const PING_INTERVAL_SECONDS = 90;
const LOGIN_INTERVAL_SECONDS = 5;
const ACK_TIMEOUT_MS = 3000;
const REDELIVERY_MS = [15_000, 5 * 60_000, 60 * 60_000, 6 * 60 * 60_000];
const ROUTE_FAMILIES = [
  authRoutes,
  sendRoutes,
  cardRoutes,
  fileRoutes,
  historyRoutes,
  chatRoutes,
  contactRoutes,
];

/** A local Feishu for the real SDK. Where Feishu is undocumented, it does what is hardest for a bot to handle. */
export async function startFeishu(options: FeishuOptions = {}): Promise<FeishuEmulator> {
  const http = await startHttpServer();
  const platform = platformOf(http.url, options);
  const { tenant, messageStore, connections, faults, tokens, now } = platform;
  const simulated = new Set<App>();
  const delivery = new Delivery({
    faults,
    now,
    ackTimeoutMs: options.ackTimeoutMs ?? ACK_TIMEOUT_MS,
    redeliveryMs: options.redeliveryMs ?? REDELIVERY_MS,
    async transport(app, payload, signal) {
      if (simulated.has(app)) return { code: 200 };
      if (http.offline()) return undefined;
      return app.webhook
        ? postWebhook(app.webhook, payload, now(), signal)
        : connections.send(app, payload, signal);
    },
  });

  // Events are pushed before the sender gets its response, as can happen on Feishu.
  messageStore.onPost((message) => delivery.publish(messageEvents(message)));
  const [docs, calendar, developer] = [docsOf(platform), calendarOf(platform), developerOf(platform)];
  const logins = loginsOf(platform, options.loginIntervalSeconds ?? LOGIN_INTERVAL_SECONDS);
  const endpoints = [
    ...ROUTE_FAMILIES.flatMap((routes) => routes(platform)),
    ...reactionRoutes(platform, delivery),
    ...docs.endpoints,
    ...calendar.endpoints,
    ...logins.endpoints,
    ...developer.endpoints,
  ];
  http.server.on("request", gatewayOf(platform, endpoints));
  http.server.on("upgrade", (request, stream, head) => connections.upgrade(request, stream, head));
  const messagesOf = (chat?: Chat): Message[] =>
    messageStore.all().filter(({ posted }) => !chat || posted.chat === chat.id);

  return {
    url: http.url,
    addApp: (app) => tenant.addApp(app),
    addPerson: (name, person) => tenant.addPerson(name, person),
    addGroup: (group) => tenant.addGroup(group),
    directChat: (person, app) => tenant.directChat(person, app),
    openId,
    docs: docs.controls,
    calendar: calendar.controls,
    logins: logins.controls,
    developer: developer.controls,
    ...peopleActions(platform, delivery),
    ...simulatedBotActions(platform, simulated),
    transcript: (chat) => messagesOf(chat).flatMap(({ posted, card }) => (card ? [] : posted)),
    onMessage: (listener) => messageStore.onPost(({ posted, card }) => (card ? undefined : listener(posted))),
    cards: (chat) => messagesOf(chat).flatMap(({ card }) => card?.posted ?? []),
    onCard: (listener) => platform.cards.onChange(listener),
    press: pressAction(platform, delivery),

    push: async (app, payload) => (await delivery.push(app, payload))?.code,
    async redeliver({ id }, app) {
      const message = messageStore.get(id);
      const events = app ? [messageEvent(app, message)] : messageEvents(message);
      await Promise.all(
        events.map((event) => delivery.push(event.app, envelopeOf(event, freshHex(), now()))),
      );
    },
    idle: () => delivery.idle(),
    connections: (app) => connections.count(app),
    calls: platform.calls,

    failNext: (failure) => faults.plan(failure),
    setFaults(rates) {
      faults.rates = { ...rates };
    },
    expireTokens: () => tokens.expire(),
    dropConnections: (app) => connections.drop(app),
    silenceConnections: (app) => connections.silence(app),
    setOffline(offline) {
      if (offline) connections.drop();
      http.setOffline(offline);
    },
    get audit() {
      return platform.audit;
    },
    set audit(audit) {
      platform.audit = audit;
    },
    async close() {
      delivery.close();
      connections.drop();
      await Promise.all([http.close(), developer.close()]);
    },
  };
}

function platformOf(url: string, options: FeishuOptions): Platform {
  const random = seededRandom(options.seed ?? 1);
  const now = options.now ?? ((): number => Date.now());
  const [tenant, files] = [new Tenant(), new FileStore()];
  return {
    url,
    now,
    tenant,
    files,
    cards: new CardStore(tenant, files, now),
    messageStore: new MessageStore(),
    tokens: new Tokens(),
    limiter: new RateLimiter(options.rateLimits ?? true),
    connections: new Connections(random, options.pingIntervalSeconds ?? PING_INTERVAL_SECONDS),
    faults: new Faults(random),
    calls: [],
    repeatedUuid: options.repeatedUuid ?? "first",
    audit: false,
  };
}
