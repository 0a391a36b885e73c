import { denialReason } from "../../config/rights.js";
import type { ChatEvent } from "../../feishu/port.js";
import type { BotContext } from "../../runtime/feature.js";
import { requesterOf } from "../../runtime/ingress/requester.js";
import { postNotice } from "../../runtime/post-notice.js";
import { runIdOf } from "../../runtime/run-id.js";
import { CONTROL_WORDS } from "./words.js";

/** The lead introduces the crew when a bot joins a group. */
export async function greet(event: ChatEvent, runtime: BotContext): Promise<void> {
  if (event.kind !== "joined") return;
  const { bot, crew, store } = runtime;
  const place = { chat: event.chat, direct: false };
  if (bot.role !== "lead") return;
  const { openId, unionId = "" } = event.by;
  const person = { openId, unionId, company: await runtime.companies.of(event.by, place.chat) };
  const reason = denialReason(crew, place, person)?.reason;
  if (reason) return runtime.log.info({ chat: place.chat, sender: unionId, reason }, "group not greeted");
  const workers = crew.bots.filter((other) => other !== bot).map(({ name }) => name);
  await postNotice(
    {
      // The event does not say which bot has joined, so this id lets a chat be greeted only once.
      run: runIdOf(store.storedIdOf(bot.id), `joined/${place.chat}`),
      requester: await requesterOf(person, place, runtime),
      place,
      sentAt: event.at,
      title: "👋",
      text: CONTROL_WORDS[crew.language].greeting(bot.name, workers),
    },
    runtime,
  );
}
