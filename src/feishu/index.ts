import type { Transport } from "../config/crew.js";
import { type Api, openApi, openPersonApi } from "./api/client.js";
import { type Http, openHttp } from "./api/http.js";
import type { Tokens } from "./api/token.js";
import { openCalendars } from "./calendar.js";
import { cardCalls } from "./cards/calls.js";
import type { Context } from "./context.js";
import { openDocs } from "./docs/calls.js";
import { openDrive } from "./docs/drive.js";
import { retrying } from "./docs/retrying.js";
import { listenOnSocket } from "./events/long-connection.js";
import { listenOnWebhook } from "./events/webhook.js";
import { fileCalls } from "./files.js";
import { openOAuth } from "./oauth.js";
import { react, send } from "./outgoing/send.js";
import type { AppCalls, Feishu } from "./port.js";
import { botsIn, chatName, groups, identify, isExternal, members, ownTenant, people } from "./reads/chats.js";
import { between, fetchMessage, history, latest, senderOf } from "./reads/messages.js";
import { openNames } from "./reads/names.js";
import { TIMING, type Timing } from "./timing.js";

export interface FeishuOptions extends Omit<Context, "timing"> {
  transport: Transport;
  webhookBodyBytes: number;
  timing?: Partial<Timing>;
}

/** Creates one app's client. It makes no call and starts nothing. */
export function openFeishu({ transport, webhookBodyBytes, timing, ...rest }: FeishuOptions): Feishu {
  const context = { ...rest, timing: { ...TIMING, ...timing } };
  const http = openHttp(context);
  const own = callsOf(context, http);
  const apps = new Map([[context.app.id, own]]);
  return {
    ...own,
    forApp(app) {
      const other = { ...context, app };
      const calls = apps.get(app.id) ?? callsOf(other, openHttp(other));
      apps.set(app.id, calls);
      return calls;
    },
    listen: (listener) =>
      transport.kind === "webhook"
        ? listenOnWebhook(context, transport, webhookBodyBytes, listener)
        : listenOnSocket(context, http, listener),
  };
}

function callsOf(context: Context, http: Http): AppCalls {
  const api = openApi(context, http);
  const apiOf = (caller: "app" | Tokens): Api => (caller === "app" ? api : openPersonApi(caller, http));
  return {
    identify: () => identify(api),
    send: (message) => send(api, message),
    react: (messageId) => react(api, messageId),
    ...cardCalls(api),
    ...fileCalls(api),
    message: (place, messageId) => fetchMessage(api, place, messageId),
    latest: (place, count) => latest(api, place, count),
    between: (place, period, countMax) => between(api, place, period, countMax),
    docs: openDocs(api, context),
    drive: (caller, signal) => openDrive(apiOf(caller), context.clock, signal),
    calendars: (caller, signal) => openCalendars(retrying(apiOf(caller), context.clock, signal)),
    oauth: openOAuth(context, http),
    botsIn: (chat) => botsIn(api, chat),
    members: (chat, wanted) => members(api, chat, wanted),
    people: (chat) => people(api, chat),
    isExternal: (chat) => isExternal(api, chat),
    chatName: (chat) => chatName(api, chat),
    ownTenant: () => ownTenant(api),
    personName: openNames(api, context.clock),
    groups: (count) => groups(api, count),
    history: (place, since) => history(api, place, since),
    senderOf: (messageId) => senderOf(api, messageId),
  };
}
