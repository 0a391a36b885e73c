import { z } from "zod";
import type { Delivery } from "../events/delivery.js";
import { stableHex } from "../ids.js";
import { changeReaction } from "../messages/reactions.js";
import type { ApiEndpoint, Platform } from "../server/endpoint.js";
import { parseOrRefuse, Refusal } from "../server/errors.js";

// Feishu knows many more. Case counts.
const EMOJI = z.enum(["OnIt", "Typing", "OneSecond", "DONE", "CrossMark", "OK", "THUMBSUP", "SMILE"]);
const Reaction = z.object({ reaction_type: z.object({ emoji_type: EMOJI }) });

export function reactionRoutes({ messageStore, now }: Platform, delivery: Delivery): ApiEndpoint[] {
  return [
    {
      route: "react",
      method: "post",
      path: "/open-apis/im/v1/messages/:id/reactions",
      scopes: ["im:message", "im:message.reactions:write_only"],
      answer(app, call) {
        const { reaction_type } = parseOrRefuse(Reaction, call.body, 231001);
        const emoji = reaction_type.emoji_type;
        const message = messageStore.find(call.id);
        if (!message || message.posted.recalled) throw new Refusal(231003);
        if (!message.chat.members.has(app)) throw new Refusal(231002);
        if (message.posted.type === "system") throw new Refusal(231017);
        delivery.publish(changeReaction(message, { by: app, emoji }, "created", now()));
        const operator = { operator_id: app.id, operator_type: "app" };
        const reaction_id = stableHex(call.id, app.id, emoji);
        return { data: { reaction_id, operator, action_time: String(now()), reaction_type } };
      },
    },
  ];
}
