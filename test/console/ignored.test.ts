import { expect, test } from "vitest";
import { ignoreReason } from "../../src/protocol/ignored.js";
import { RecentErrors } from "../../src/runtime/recent-errors.js";

/** Ignores one request, then 300 other messages. Gives the ids of those that are kept. */
function keptAfter(flood) {
  const recent = new RecentErrors({ now: () => 0 }, (text) => text);
  recent.ignored("oc_quiet", "om_request", ignoreReason("user-not-allowed", "on_ann"));
  for (let at = 0; at < 300; at++) {
    const [chat, code, subject] = flood(at);
    recent.ignored(chat, `om_${at}`, ignoreReason(code, subject));
  }
  return recent.latest.ignored.map(({ messageId }) => messageId);
}

test.each([
  ["talk in many chats", (at) => [`oc_${at}`, at % 2 ? "for-no-bot" : "for-other-bots", "web"]],
  ["one noisy chat", (at) => ["oc_noisy", "user-not-allowed", `on_${at}`]],
  ["one reason in many chats", (at) => [`oc_${at}`, "chat-not-allowed", `oc_${at}`]],
  ["one person in the same chat", () => ["oc_quiet", "user-not-allowed", "on_bo"]],
])("%s does not push out an ignored request", (_, flood) => {
  const kept = keptAfter(flood);
  expect(kept).toEqual(expect.arrayContaining(["om_request", "om_295", "om_299"]));
  expect(kept.length).toBeLessThanOrEqual(50);
});
