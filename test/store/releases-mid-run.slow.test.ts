// Runs that an earlier release left under way must finish, on both stores. releases/make-mid-run.js tells their story.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { detailOf } from "../../src/cli/run-detail.js";
import { cli } from "../cli/support.js";
import { until } from "../support/crew.js";
import { tempDir } from "../support/files.js";
import { NO_POSTGRES, sql, startPostgres } from "../support/postgres.js";
import { call, calls, isOffered } from "../support/script.js";
import { filesOf, MADE_AT } from "./releases/fixture-crew.js";
import { MID_RUN_FORMATS, midRunCrew, midRunFolder } from "./releases/mid-run.js";

const LATER_MS = 10 * 60_000; // Before any deadline or reminder.

let server;
afterAll(() => server?.close());

async function restored(dump) {
  const url = await (server ??= await startPostgres()).database();
  await sql(url, readFileSync(dump, "utf8"));
  return url;
}

/** Each bot says what it was last told, and how many steps it had taken by then. */
function script({ bot, last, messages, tools, system }) {
  if (system.includes("a worktree of your own"))
    return calls(call("deliver", { status: "done", summary: "好了" }));
  if (isOffered({ tools, messages }, "answer_question") && last.includes("用令牌"))
    return calls(call("answer_question"));
  if (last.startsWith("Passed on")) return "好的";
  return `${bot} 第 ${messages.filter(({ role }) => role === "assistant").length} 步之后：${last}`;
}

describe.each(MID_RUN_FORMATS)("format %i", (format) => {
  describe.each(["lowdb", "postgres"])("on %s", (store) => {
    const folder = midRunFolder(format, store);
    const refusal = store === "postgres" ? NO_POSTGRES : undefined;
    let crew, chats, painter;
    const runIds = {};

    /** The run that was under way in the chat, once it has ended, and its answer. */
    async function ended({ id }) {
      const run = await until(
        `the run in ${id}`,
        async () => !(await crew.store.liveChats()).includes(id) && crew.store.archived(runIds[id]),
      );
      const { text } = crew.feishu
        .transcript({ id })
        .findLast(({ fromBot, text: said }) => fromBot && /之后|✅|❌/.test(said));
      return { run, text, statuses: Object.values(run.tasks).map(({ report }) => report.status) };
    }

    beforeAll(async () => {
      if (refusal) return;
      const stored =
        store === "lowdb"
          ? { data: join(folder, "data") }
          : { databaseUrl: await restored(join(folder, "dump.sql")) };
      ({ crew, chats, painter } = await midRunCrew(MADE_AT + LATER_MS, stored));
      execFileSync("tar", ["-xzf", join(folder, "git.tar.gz"), "--no-same-owner"], { cwd: crew.dir });
      for (const id of await crew.store.liveChats())
        [runIds[id]] = Object.keys((await crew.store.read(id)).runs);
      crew.script = script;
      await crew.start();
    });
    beforeEach((context) => context.skip(refusal !== undefined, refusal));
    afterAll(() => crew?.close());

    test("a stage goes on in the coder's worktree, and hands out no task twice", async () => {
      const { text, statuses } = await ended(chats.stage);
      expect(text).toMatch(/✅[^]*src\/login.js[^]*`\/verify login`$/);
      expect(statuses).toEqual(["done", "done", "done", "done"]);
      const { posts } = await crew.ask(chats.stage, "@队长 /diff login");
      expect(posts.find(({ file }) => file).file.bytes.toString()).toContain("+// 写于升级之前");
    });

    test("an open approval is still the admin's alone, and its command then runs", async () => {
      expect((await crew.ask(chats.approval, "@队长 同意")).answer.text).toContain("只有管理员");
      crew.feishu.say(chats.approval, crew.bo, "@队长 同意");
      expect((await ended(chats.approval)).text).toMatch(/lead 第 1 步之后[^]*Exit status 0[^]*装好了/);
    });

    test("a worker's open question takes its answer", async () => {
      crew.feishu.say(chats.question, crew.ann, "@队长 用令牌");
      expect((await ended(chats.question)).text).toMatch(/1 done[^]*coder 第 1 步之后[^]*用令牌/);
    });

    test("a foreign bot's report ends its task, and starts the one that needed it", async () => {
      expect(crew.feishu.transcript(chats.foreign)).toEqual([]);
      crew.feishu.botSays(chats.foreign, painter, "@队长 图画好了");
      expect((await ended(chats.foreign)).text).toMatch(/2 done[^]*图画好了[^]*coder 第 0 步之后/);
    });

    test("a schedule's run goes on from its saved step, and the schedule does not fire twice", async () => {
      expect((await ended(chats.schedule)).text).toMatch(/lead 第 \d 步之后：Tasks in this chat/);
      expect(crew.feishu.transcript(chats.schedule)).toHaveLength(1);
    });

    test("a retried run keeps the steps from before and after the retry", async () => {
      const { text, run } = await ended(chats.retried);
      expect(text).toMatch(/2 done[^]*前一半好了[^]*coder 第 2 步之后/);
      expect((await crew.store.archived(run.retries)).tasks.t2.report.status).toBe("cancelled");
    });

    test("`runs --json` shows every run's log as the release that stored them did", async () => {
      const logs = JSON.parse(readFileSync(join(folder, "logs.json"), "utf8"));
      const settings = loadCrew(crew.dir, {});
      for (const [id, log] of Object.entries<unknown[]>(logs)) {
        const { log: shown } = await detailOf(
          await until(`the end of ${id}`, () => crew.store.archived(id)),
          settings,
          crew.store,
        );
        expect(Object.values(runIds).includes(id) ? shown.slice(0, log.length) : shown).toEqual(log);
      }
    });

    test("nothing is taken for damage", () => {
      expect(crew.logs.filter(({ level }) => level >= 50)).toEqual([]);
      expect(filesOf(join(crew.dir, "data")).filter((path) => path.startsWith("damaged"))).toEqual([]);
    });
  });

  test("`migrate` finds nothing to copy or in conflict where that release has migrated the folder", async (context) => {
    context.skip(NO_POSTGRES !== undefined, NO_POSTGRES);
    const [folder, dir] = [midRunFolder(format, "lowdb"), tempDir()];
    cpSync(join(folder, "data"), join(dir, "data"), { recursive: true });
    const env = { CREW_DATABASE_URL: await restored(join(folder, "migrated.sql")) };
    const { code, stdout } = await cli(["migrate", "--dir", dir], env);
    expect(code).toBe(0);
    for (const what of ["steps", "finished runs", "chats"])
      expect(stdout).toMatch(new RegExp(`^${what} +0 +[1-9]\\d* +0 +0$`, "m"));
  });
});
