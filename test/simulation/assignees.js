import { awaitedPeople } from "../../dist/core/people.js";
import { say } from "./people.js";

const PATIENCE_MS = 60_000;
const NUDGES_MAX = 6;
const REPORTS = [
  "做好了 ask-{id}",
  "群内协作 做好了 ask-{id}",
  "做不了 ask-{id}",
  "收到",
  "怎么做 ask-{id}？",
  "请改派",
];

/** Cy may make no request, so a reply of theirs that is no report starts no run. */
function quote(world, about, sender, text) {
  const owners = sender === "cy" ? [] : [about.sender];
  const consent = text.includes("群内协作") ? "all" : [];
  say(world, { text, sender, place: about.place, parent: about, mentions: [about.sender], owners, consent });
}

/** People reply to what they are sent about a task, or do not: the right person, or a bystander. */
export function replyToTask(world, about) {
  const { random } = world;
  const { text, place, pinged } = about;
  const texts =
    (/请你在|仍由你来做/.test(text) && REPORTS) ||
    (text.includes("「继续等」") && ["继续等", "改派", "跳过", "跳过"]) ||
    (text.includes("有疑问") && ["照旧 ask-{id}"]);
  const own = { oc_d: "ann", oc_e: "bo" }[place.chat];
  const requester = about.parent?.owners && about.parent.sender;
  if (texts === REPORTS && requester && random.chance(0.3))
    world.later(random.int(0, 8000), () =>
      say(world, { text: "停", sender: requester, place, mentions: [about.sender] }),
    );
  for (let left = texts ? random.pick([0, 1, 1, 2]) : 0; left > 0; left--) {
    // The later parts of a long post @ nobody.
    const sender = own ?? (random.chance(0.7) && pinged ? pinged : random.pick(["ann", "bo", "cy"]));
    world.later(random.int(0, random.pick([50, 8000])), () =>
      quote(world, about, sender, random.pick(texts)),
    );
  }
}

/** A task may wait for days, which no seed has time for. So its assignee reports, or else its requester stops it. */
export function endLongWaits(world) {
  const { clock, disk, feishu, nudged } = world;
  for (const { run, task } of disk
    .chats()
    .flatMap((chat) => Object.values(chat.runs).flatMap(awaitedPeople))) {
    const { at = task.startedAt, count = 0 } = nudged.get(task.messageId) ?? {};
    if (clock.now() < Math.max(at, world.restUntil) + PATIENCE_MS || count === NUDGES_MAX) continue;
    nudged.set(task.messageId, { at: clock.now(), count: count + 1 });
    const stop = {
      text: "全部停止",
      sender: run.requester.unionId.slice(3),
      place: run.place,
      mentions: [run.owner],
    };
    world.later(0, () =>
      count === 0
        ? quote(world, feishu.messages.get(task.messageId), task.openId.split("_")[1], REPORTS[0])
        : say(world, stop),
    );
  }
}
