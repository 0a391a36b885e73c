// The kinds of document that the story in make.js does not write, by name. Add a new kind here, and run
// `npm run fixture`. Each kind has a group of its own.
//   make   has the running bots write the document.
//   check  has the bots of a later release use it. It runs on each fixture that has the document.
// `read(key)` gives the stored value, or undefined.
import assert from "node:assert/strict";
import { z } from "zod";
import { ALERTS, withObservations } from "../../../dist/features/alerts/incidents.js";
import { dateOf, SPEND } from "../../../dist/features/budget/day.js";
import { TOTALS } from "../../../dist/features/counters/totals.js";
import { dayOf } from "../../../dist/features/feedback/votes.js";
import { changeContinuedBy, readUses, recordUse } from "../../../dist/features/flows/work/uses.js";
import { INBOX, withArrivals } from "../../../dist/features/triggers/inbox.js";
import { changePullRequest, recheckPullRequest } from "../../../dist/runtime/pull-requests.js";
import { settledTime } from "../../../dist/runtime/settled-time.js";
import { until } from "../../support/crew.js";
import { MADE_AT } from "./fixture-crew.js";

/** A project by URL, since a fixture may hold no path of the machine. */
const shopProject = ({ store }) => ({
  store,
  crew: { projects: { oc_project: { repo: "git@shop.invalid:shop.git" } } },
});
const runIn = (chat, { ann }, number) => ({
  id: String(number).repeat(16),
  place: { chat: chat.id, direct: false },
  origin: { kind: "person" },
  requester: { unionId: ann.unionId },
  createdAt: number,
});

const KEY_FAILS = {
  subject: "key/old",
  at: MADE_AT,
  is: "failing",
  problem: {
    kind: "model",
    cause: "key",
    host: "model.example",
    models: ["m"],
    since: MADE_AT,
    detail: "401",
  },
};

export const DOCUMENTS = {
  "known-urls": {
    make: (crew, chat) => crew.ask(chat, "@队长 https://example.com/old"),
    async check(crew, chat, read) {
      const { typed } = await read("chat");
      await crew.ask(chat, "@队长 https://example.com/new");
      assert.deepEqual((await read("chat")).typed.slice(0, -1), typed);
    },
  },
  inbox: {
    make: (crew, chat) => sendReadableFile(crew, chat, "old.txt"),
    async check(crew, chat, read) {
      await sendReadableFile(crew, chat, "new.txt");
      assert.match(JSON.stringify(await read("chat")), /old\.txt.*new\.txt/);
    },
  },
  // It is kept in the crew's chat. A fixture holds no app secret, so it could not open a token.
  login: {
    make: (crew, chat) => crew.ask(chat, "@队长 /logout"),
    async check(crew, chat) {
      await crew.ask(chat, "@队长 /logout");
      const kind = { name: "login", schema: z.unknown(), empty: () => undefined };
      assert.deepEqual(await crew.store.readDocument("crew", kind, crew.ann.unionId), { version: 2 });
    },
  },
  // No forge runs beside a fixture, so the document is written and used as the bots would.
  "pull-requests": {
    make(crew, chat) {
      const commit = "0".repeat(40);
      const pull = {
        requester: { unionId: crew.ann.unionId, openId: "ou_ann", name: "安然" },
        place: { chat: chat.id, direct: false },
        bot: "lead",
        repo: "https://forge.example/acme/shop.git",
        number: 1,
        url: "https://forge.example/acme/shop/pulls/1",
        branch: "crew/login",
        work: { change: "login" },
        state: "open",
        tree: commit,
        isDrafted: false,
        head: { commit, at: 0 },
        shown: { commit, run: "0123456789abcdef" },
        rechecks: 1,
        told: ["conflict"],
        unsent: [],
      };
      return changePullRequest(crew.store, chat.id, pull, () => pull);
    },
    async check(crew, chat, read) {
      assert.ok(await recheckPullRequest(crew.store, chat.id, 1));
      assert.deepEqual((await read("all")).pulls[0].told, ["conflict"]);
    },
  },
  "change-uses": {
    make: (crew, chat) =>
      recordUse(runIn(chat, crew, 1), { change: "login", kind: "request" }, shopProject(crew)),
    async check(crew, chat) {
      const uses = await readUses(chat.id, shopProject(crew));
      assert.equal(await changeContinuedBy(runIn(chat, crew, 2), uses, shopProject(crew)), "login");
    },
  },
  files: {
    make: (crew, chat) => sendFile(crew, chat, "old.txt"),
    async check(crew, chat, read) {
      await sendFile(crew, chat, "new.txt");
      assert.match(JSON.stringify(await read("chat")), /old\.txt.*new\.txt/);
    },
  },
  writes: {
    make: (crew, chat) => makeSheet(crew, chat, "old"),
    async check(crew, chat, read) {
      const { entries } = await read("chat");
      await makeSheet(crew, chat, "new");
      const after = (await read("chat")).entries;
      assert.deepEqual([after.slice(0, entries.length), after.length], [entries, 2 * entries.length]);
    },
  },
  // The fixture's crew has no hook, so the delivery stays waiting.
  deliveries: {
    make: (crew, chat) => deliver(crew, chat, "old"),
    async check(crew, chat, read) {
      for (const text of ["old", "new"]) await deliver(crew, chat, text);
      const { waiting } = await read("alerts");
      assert.deepEqual(
        waiting.map(({ text, count }) => `${count} ${text}`),
        ["1 old", "1 new"],
      );
    },
  },
  // It belongs to the whole crew. The group only shows that a fixture has it.
  clock: {
    async make(crew, chat) {
      await crew.ask(chat, "@队长 你好");
      await settledTime({ store: crew.store, clock: { now: () => MADE_AT } });
    },
    async check(crew) {
      const yearLater = { now: () => MADE_AT + 365 * 24 * 3_600_000 };
      assert.ok((await settledTime({ store: crew.store, clock: yearLater })) < MADE_AT + 3_600_000);
    },
  },
  votes: {
    async make(crew, chat) {
      const { answer } = await crew.ask(chat, "@队长 你好");
      await dislike(crew, answer.id, crew.ann);
    },
    async check(crew, chat, read) {
      const [run] = (await crew.store.runs({ chat: chat.id, count: 1 })).runs;
      const [{ messageId }] = (await read(dayOf(run))).reactions;
      await dislike(crew, messageId, crew.bo);
      assert.equal((await read(dayOf(run))).reactions.length, 2);
    },
  },
  spend: {
    make: (crew, chat) => crew.ask(chat, "@队长 你好"),
    async check(crew, chat) {
      const { run } = await crew.ask(chat, "@队长 你好");
      const { rows } = await crew.store.readDocument("crew", SPEND, dateOf(run.createdAt, "Asia/Shanghai"));
      assert.ok(rows.find((row) => row.chat === chat.id).total > run.tasks.t0.tokens);
    },
  },
  // It is kept in the crew's chat. The incident has ended, since the bots would close an open one of an unknown key.
  alerts: {
    async make(crew, chat) {
      await crew.ask(chat, "@队长 你好");
      const { incidents } = withObservations(
        ALERTS.empty(),
        [KEY_FAILS, { ...KEY_FAILS, is: "recovered" }],
        MADE_AT,
      );
      await crew.store.updateDocument("crew", ALERTS, "all", (alerts) => ({ ...alerts, incidents }));
    },
    async check({ store }) {
      const alerts = await store.readDocument("crew", ALERTS, "all");
      assert.equal(withObservations(alerts, [KEY_FAILS], MADE_AT).incidents[KEY_FAILS.subject].repeats, 1);
    },
  },
  // It is kept in the crew's chat. Only the story in make.js stops a request.
  totals: {
    async make(crew, chat) {
      await crew.ask(chat, "@队长 你好");
      await until("the totals", async () => (await totalsOf(crew)).requests.stopped);
    },
    async check(crew) {
      assert.equal((await totalsOf(crew)).requests.stopped, 1);
    },
  },
};

const totalsOf = ({ store }) => store.readDocument("crew", TOTALS, "all");

function deliver({ store }, chat, text) {
  const arrival = { id: { hash: text }, delivery: { at: 1, subject: text, title: text, text, count: 1 } };
  return store.updateDocument(chat.id, INBOX, "alerts", (inbox) => withArrivals(inbox, [arrival]).inbox);
}

/** The event is pushed by hand, since a later Feishu does not have the fixture's messages. */
function dislike({ feishu, apps }, messageId, person) {
  const event = {
    message_id: messageId,
    reaction_type: { emoji_type: "ThumbsDown" },
    operator_type: "user",
    user_id: { union_id: person.unionId, open_id: feishu.openId(apps.lead, person) },
    action_time: String(MADE_AT),
  };
  return feishu.push(apps.lead, {
    schema: "2.0",
    header: { event_type: "im.message.reaction.created_v1" },
    event,
  });
}

async function makeSheet(crew, chat, title) {
  const [{ scopes }, { script }] = [crew.apps.lead, crew];
  crew.apps.lead.scopes = [...scopes, "sheets:spreadsheet", "docs:permission.member:create"];
  const calls = [{ name: "sheet_create", arguments: { title, columns: ["a"], rows: [["1"]] } }];
  crew.script = ({ step }) => (step === 0 ? { calls } : "好了");
  await crew.ask(chat, "@队长 做个表");
  crew.apps.lead.scopes = scopes;
  crew.script = script;
}

async function sendReadableFile(crew, chat, name) {
  const { scopes } = crew.apps.lead;
  crew.apps.lead.scopes = [...scopes, "im:message:readonly"];
  await sendFile(crew, chat, name);
  crew.apps.lead.scopes = scopes;
}

function sendFile(crew, chat, name) {
  const content = [[{ tag: "at", user_name: "队长" }]];
  return crew.ended(
    crew.feishu.sayRich(chat, crew.ann, "post", {
      title: "",
      content,
      files: [{ name, bytes: Buffer.from("文") }],
    }),
  );
}

export const chatIdOf = (kind) => `oc_document-${kind}`;

/** Runs `make` or `check` of a kind in its group. The model says "好的" unless that sets `crew.script`. */
export function runDocumentStep(step, kind, crew) {
  const chat = crew.group({ id: chatIdOf(kind) });
  crew.script = () => "好的";
  const anyShape = { name: kind, schema: z.unknown(), empty: () => undefined };
  return DOCUMENTS[kind][step](crew, chat, (key) => crew.store.readDocument(chat.id, anyShape, key));
}
