import { z } from "zod";
import type { ApiEndpoint } from "../server/endpoint.js";
import { parseOrRefuse, Refusal } from "../server/errors.js";
import { ID_TYPES, idOf } from "../tenant.js";
import type { App, Person } from "../types.js";

const SELF = "/open-apis/application/v6/applications/me";
const SELF_MANAGE = ["application:application:self_manage"];
const VERSION = "oav_online";

const Query = z.object({ lang: z.string(), user_id_type: z.enum(ID_TYPES).default("open_id") });

export interface AppSettings {
  creator?: Person;
  events: string[];
  callbacks: string[];
  /** Scopes that were asked for, in a version that waits for an admin. */
  pendingScopes: string[];
}

/** An app that a test adds has subscribed to everything that the emulator pushes. */
export class Settings {
  readonly #all = new WeakMap<App, AppSettings>();

  of(app: App): AppSettings {
    const settings = this.#all.get(app) ?? {
      events: [
        "im.message.receive_v1",
        "im.message.recalled_v1",
        "im.chat.member.bot.added_v1",
        "im.chat.member.bot.deleted_v1",
        "im.message.reaction.created_v1",
        "im.message.reaction.deleted_v1",
        "im.chat.updated_v1",
      ],
      callbacks: ["card.action.trigger"],
      pendingScopes: [],
    };
    this.#all.set(app, settings);
    return settings;
  }
}

export function applicationRoutes(settings: Settings): ApiEndpoint[] {
  const rows = (scopes: string[], status: number, type = "tenant"): object[] =>
    scopes.map((scope) => ({ scope_name: scope, grant_status: status, scope_type: type }));
  return [
    {
      route: "scopes",
      method: "get",
      path: "/open-apis/application/v6/scopes",
      answer: (app) => ({
        data: {
          scopes: [
            ...rows(app.scopes, 1),
            ...rows(app.userScopes, 1, "user"),
            ...rows(settings.of(app).pendingScopes, 2),
          ],
        },
      }),
    },
    {
      route: "application",
      method: "get",
      path: SELF,
      scopes: SELF_MANAGE,
      answer(app, call) {
        const { user_id_type: type } = parseOrRefuse(Query, call.query, 99992402);
        const { creator, callbacks, pendingScopes } = settings.of(app);
        const mode = app.webhook ? "webhook" : "websocket";
        const fields = {
          app_id: app.id,
          app_name: app.name,
          creator_id: creator && idOf(app, creator, type),
          status: 1,
          online_version_id: VERSION,
          unaudit_version_id: pendingScopes.length > 0 ? "oav_pending" : "",
          // Whether the platform fills this in is undocumented, so a client must expect it.
          secret: app.secret,
          event: { subscription_type: mode },
          callback_info: { callback_type: mode, subscribed_callbacks: callbacks },
        };
        return { data: { app: fields } };
      },
    },
    {
      route: "application",
      method: "get",
      path: `${SELF}/app_versions/:id`,
      scopes: SELF_MANAGE,
      answer(app, call) {
        parseOrRefuse(Query, call.query, 99992402);
        if (call.id !== VERSION) throw new Refusal(99992402, "ext=version_id");
        const events = settings.of(app).events.map((type) => ({ event_type: type }));
        return { data: { app_version: { version_id: VERSION, status: 1, event_infos: events } } };
      },
    },
  ];
}
