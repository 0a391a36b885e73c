import { predatesDeletion } from "../../core/deletion.js";
import { type ChatId, CREW_CHAT, type Run } from "../../core/state.js";
import type { ChatEvent } from "../../feishu/port.js";
import { CHAT_NAME } from "../../runtime/chat-names.js";
import type { BotContext, Feature } from "../../runtime/feature.js";
import { within } from "../../support/clock.js";
import { oneLine } from "../../support/text.js";

const NAME_LIFE_MS = 24 * 3_600_000;
const NAME_LENGTH_MAX = 100;
/** A slower look-up goes on while the run is archived. */
const WAIT_MS_MAX = 1000;

/** Stores the names that an operator sees for chats. It asks Feishu only after a run, so no reply waits for it. */
export const chatNamesFeature: Feature = {
  name: "chat-names",
  onChatEvent: (event, runtime) => saveFromEvent(event, runtime).catch(warn(event.chat, runtime)),
  async onArchive(run, runtime) {
    const { chat, direct } = run.place;
    if (chat === CREW_CHAT) return;
    const saving = direct ? saveRequesterName(run, runtime) : refreshGroupName(chat, runtime);
    await within(runtime.clock, WAIT_MS_MAX, saving.catch(warn(chat, runtime)));
  },
};

function warn(chat: ChatId, { log }: BotContext): (err: unknown) => void {
  return (err) => log.warn({ err, chat }, "could not save the chat's name");
}

async function saveFromEvent(event: ChatEvent, { crew, store, clock, mask }: BotContext): Promise<void> {
  if (!("name" in event) || !event.name) return;
  const { chat, at } = event;
  if (crew.allow.chats.length > 0 && !crew.allow.chats.includes(chat)) return;
  if (predatesDeletion(await store.read(chat), at, clock.now())) return;
  const name = oneLine(mask(event.name), NAME_LENGTH_MAX);
  // Feishu may deliver an event again hours later, when the group has another name.
  await store.updateDocument(chat, CHAT_NAME, "all", (saved) =>
    saved.name !== undefined && at <= (saved.at ?? 0) ? saved : { name, at },
  );
}

async function saveRequesterName({ place, requester }: Run, { store }: BotContext): Promise<void> {
  const { name, unionId } = requester;
  if (unionId === "") return; // The crew's own notice has no person.
  if ((await store.readDocument(place.chat, CHAT_NAME, "all")).name === name) return;
  await store.updateDocument(place.chat, CHAT_NAME, "all", () => ({ name }));
}

async function refreshGroupName(
  chat: ChatId,
  { store, feishu, clock, mask, log }: BotContext,
): Promise<void> {
  const now = clock.now();
  const isDue = ({ at }: { at?: number }): boolean => at === undefined || Math.abs(now - at) >= NAME_LIFE_MS;
  if (!isDue(await store.readDocument(chat, CHAT_NAME, "all"))) return;
  // The time is saved first, so that only one bot asks, and so that a refusal also counts for the day.
  let isFirst = false;
  await store.updateDocument(chat, CHAT_NAME, "all", (saved) => {
    isFirst = isDue(saved);
    return isFirst ? { ...saved, at: now } : saved;
  });
  if (!isFirst) return;

  const found = await feishu.chatName(chat);
  if (!found.ok) return log.info({ chat, detail: found.detail }, "could not get the group's name");
  const name = oneLine(mask(found.value), NAME_LENGTH_MAX) || undefined;
  // Another time means that the group was renamed meanwhile, or its data deleted.
  await store.updateDocument(chat, CHAT_NAME, "all", (saved) =>
    saved.at === now && saved.name !== name ? { name, at: now } : saved,
  );
}
