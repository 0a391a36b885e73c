import { expect, test } from "vitest";
import { listFeedback } from "../../../src/features/feedback/list.js";
import { countsOn, dayOf, REACTIONS_MAX, VOTES, withReaction } from "../../../src/features/feedback/votes.js";
import { parseEvent } from "../../../src/feishu/events/parse-event.js";
import { runOf } from "../../console/support.js";
import { memoryDisk } from "../../simulation/memory-store.js";

const reaction = (thumb, at, more) => ({
  run: "r",
  person: "ann",
  messageId: "m1",
  thumb,
  removed: false,
  at,
  ...more,
});
const removal = (thumb, at, more) => reaction(thumb, at, { removed: true, ...more });
const dayAfter = (events) => events.reduce(withReaction, VOTES.empty());
const ordersOf = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => ordersOf(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

test.each([
  ["taken back", [reaction("down", 1), removal("down", 2)], [0, 0]],
  ["taken back, with the time of the reaction", [reaction("down", 1), removal("down", 1)], [0, 0]],
  ["given again", [reaction("down", 1), removal("down", 2), reaction("down", 3)], [0, 1]],
  ["changed", [reaction("down", 1), reaction("up", 2)], [1, 0]],
  ["changed and taken back", [reaction("down", 1), reaction("up", 2), removal("up", 3)], [0, 1]],
  ["both at once", [reaction("down", 1), reaction("up", 1)], [0, 1]],
  ["on two parts", [reaction("up", 1), reaction("up", 2, { messageId: "m2" })], [1, 0]],
  [
    "left on one of two parts",
    [reaction("up", 1), reaction("up", 2, { messageId: "m2" }), removal("up", 3)],
    [1, 0],
  ],
  [
    "of others",
    [reaction("up", 1), reaction("down", 1, { person: "bo" }), reaction("up", 1, { run: "s" })],
    [1, 1],
  ],
])("votes %s count the same in any order, and copies write nothing", (_, events, [up, down]) => {
  for (const order of ordersOf(events)) {
    const day = dayAfter(order);
    expect(countsOn(day, "r")).toEqual({ up, down });
    for (const copy of events) expect(withReaction(day, copy)).toBe(day);
  }
});

test("a full run takes no further person, but lets one take a vote back", () => {
  const day = dayAfter(
    Array.from({ length: REACTIONS_MAX.run }, (_, n) => reaction("up", 1, { person: `p${n}` })),
  );
  expect(withReaction(day, reaction("up", 2))).toBe("full");
  expect(countsOn(withReaction(day, removal("up", 2, { person: "p0" })), "r").up).toBe(REACTIONS_MAX.run - 1);
  expect(countsOn(withReaction(day, reaction("up", 2, { run: "s" })), "s").up).toBe(1);
});

test("only a person's THUMBSUP or ThumbsDown is passed on", () => {
  const parsed = (change, emoji_type, operator) =>
    parseEvent({
      header: { event_type: `im.message.reaction.${change}_v1` },
      event: { message_id: "om_1", reaction_type: { emoji_type }, action_time: "17", ...operator },
    });
  const person = { operator_type: "user", user_id: { open_id: "ou_1", union_id: "on_1", user_id: null } };
  expect(parsed("deleted", "ThumbsDown", person).reaction).toEqual({
    messageId: "om_1",
    thumb: "down",
    removed: true,
    person: { openId: "ou_1", unionId: "on_1" },
    at: 17,
  });
  expect(parsed("created", "SMILE", person).kind).toBe("other-reaction");
  expect(parsed("created", "THUMBSUP", { operator_type: "app", app_id: "cli_1" }).kind).toBe(
    "other-reaction",
  );
  expect(parsed("created", "THUMBSUP", { operator_type: "user" })).toMatchObject({
    kind: "ignored",
    malformed: true,
  });
});

async function pagesOf(store, query) {
  const pages = [];
  let cursor;
  do {
    const page = await listFeedback(store, { count: 50, ...query, cursor });
    pages.push(page.runs.map(({ id }) => id));
    ({ cursor } = page);
  } while (cursor);
  return pages;
}

test("the list has the runs that were disliked, failed or left tasks undone, in full pages", async () => {
  const store = memoryDisk().open();
  const ended = (status, more) => ({ report: { status }, ...more });
  const runs = [
    runOf("failed", [], ended("failed")),
    runOf("liked", []),
    runOf("undone", [["t1", 1, 2, ended("failed")]]),
    runOf("mended", [
      ["t1", 1, 2, ended("failed")],
      ["t2", 3, 4, { continues: "t1" }],
    ]),
    runOf("stopped", [], ended("cancelled")),
    runOf("command", [], ended("failed", { executor: { kind: "command", name: "mode", args: {} } })),
    runOf("disliked", []),
    { ...runOf("elsewhere", [], ended("timed-out")), place: { chat: "oc_2", direct: false } },
  ];
  for (const run of runs) await store.archive(run);
  const votes = [reaction("up", 1, { run: "liked" }), reaction("down", 1, { run: "disliked" })];
  await store.updateDocument("oc_1", VOTES, dayOf(runs[0]), () => dayAfter(votes));

  expect(await pagesOf(store, { count: 3 })).toEqual([["elsewhere", "disliked", "undone"], ["failed"]]);
  expect(await pagesOf(store, { count: 1, chat: "oc_1" })).toEqual([["disliked"], ["undone"], ["failed"]]);
  expect(await pagesOf(store, { disliked: true })).toEqual([["disliked"]]);
});

test("a page stops searching after 2,000 runs, and the next goes on from there", async () => {
  const store = memoryDisk().open();
  await store.archive(runOf("old", [], { report: { status: "failed" } }));
  for (let n = 0; n < 2000; n++) await store.archive(runOf(`fine${n}`, []));
  expect(await pagesOf(store, {})).toEqual([[], ["old"]]);
});
