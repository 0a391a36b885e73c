import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { FEATURES } from "../../../src/features/index.js";
import { queryParameters, queryRows } from "../../../src/runtime/turn/query.js";
import { ALL_SCOPES } from "../../feishu/support.js";
import { API_KEY, plan, runJob, setUpCrew } from "../../support/in-process.js";
import { call, calls, isOffered, parts, readsOn, resultsIn, shownIn, use } from "../../support/script.js";
import { PDF_SCAN, pdfOf, pdfText, withHeader, xlsxOf, zipOf } from "./files.js";

const SALES = xlsxOf([["销售表"], ["区域", "金额"], ["华东", 0.1], ["华南", 0.2], ["合计", 0.3]]);
const LONG = pdfOf(...Array.from({ length: 900 }, (_, at) => pdfText(10, 90, `Clause ${at + 1} applies`)));
const LOCKED = withHeader(zipOf({ "a.txt": "a" }), { flags: 1 });

const fetched = [];
const site = createServer(({ url }, response) => {
  fetched.push(url);
  const headers = {
    "content-type": "application/octet-stream",
    "content-disposition": 'attachment; filename="sales.xlsx"',
  };
  response.writeHead(200, headers).end(url === "/big" ? Buffer.alloc(500_001) : SALES);
});
const at = (path) => `http://127.0.0.1:${site.address().port}${path}`;

/** A feature that supplies a table, and takes the rows of a query. */
const other = {
  name: "other",
  workbook: async (reference) =>
    reference === "base:1"
      ? { name: "b", sheets: [{ name: "s", rows: [["n"], ["1,000.5"], [2]], isRecords: true }] }
      : undefined,
  tools: [
    {
      name: "last_row",
      description: "",
      parameters: queryParameters,
      grant: "always",
      needs: [],
      sideEffects: false,
      approval: "never",
      run: async (args, turn) => (await queryRows(args, turn)).rows.at(-1).join(),
    },
  ],
};

let crew;
let parsed = 0;
beforeAll(async () => {
  await once(site.listen(0, "127.0.0.1"), "listening");
  crew = await setUpCrew({ apps: { lead: { scopes: ALL_SCOPES } } });
  const settings = {
    cards: "off",
    limits: { fileBytes: 500_000 },
    web: { allowHosts: [`127.0.0.1:${site.address().port}`] },
  };
  crew.write("crew.yaml", JSON.stringify(settings, undefined, 2));
  crew.write("bots/lead.md", "---\nname: 队长\nrole: lead\ntools: [read, edit]\n---\n");
  crew.write("bots/analyst.md", "---\nname: 分析\n---\n");
  crew.features = [...FEATURES, other];
  crew.workspace = { runJob: (job) => ((parsed += Number("bytes" in job.input)), runJob(job)) };
  await crew.start();
});
afterAll(async () => {
  await crew?.close();
  site.close();
});

const sql = (source, query) => call("sql", { sources: [source], query });
const direct = () => crew.feishu.directChat(crew.ann, crew.apps.lead);

async function send(chat, name, bytes, script) {
  crew.script = script;
  const before = crew.model.requests.length;
  const content = [
    [
      { tag: "at", user_name: "队长" },
      { tag: "text", text: " 看看" },
    ],
  ];
  await crew.ended(
    crew.feishu.sayRich(chat, crew.ann, "post", { title: "", content, files: [{ name, bytes }] }),
  );
  return { made: crew.model.requests.slice(before), answer: crew.feishu.transcript(chat).at(-1).text };
}

test("any bot computes over an attached table, with or without a workspace, then and later", async () => {
  const total = sql("crew-inbox/sales.xlsx", "SELECT sum(金额) FROM sales");
  const script = parts({ lead: [plan(["analyst", "求和"])], analyst: [calls(total)] });
  for (const chat of [crew.group(), direct()]) {
    parsed = 0;
    const { made } = await send(chat, "sales.xlsx", SALES, script);
    const [first, second] = made.filter(({ bot }) => bot === "analyst");
    for (const { last, tools } of [made[0], first]) {
      expect(last).toMatch(/"sales", 2 rows: "区域" VARCHAR, "金额" DECIMAL.*\| 华东 \| 0.1 \|.*call sql/s);
      expect(tools).toContain("sql");
    }
    expect(resultsIn(second)[0]).toMatch(/Left out as totals: row 5.*\| 0.3 \|/s);
    expect(made.at(-1).last).toContain('Computed with SQL: "SELECT sum(金额) FROM sales"');
    const later = await use(crew, chat, [total, call("sql", { sources: "crew-inbox/sales.xlsx" })]);
    expect([...later]).toEqual([
      expect.stringContaining("| 0.3 |"),
      expect.stringContaining('SQL table "sales"'),
    ]);
    expect(parsed).toBe(1);
  }
  const elsewhere = await use(crew, crew.group(), [total]);
  expect(elsewhere[0]).toMatch(/^Error: .*not a table that you can read/);
  expect(isOffered(elsewhere.calls[0], "sql")).toBe(false);
});

test("a workspace's table is for bots that may read it, is queried as it now is, and gives no secret away", async () => {
  const chat = crew.group();
  crew.write(`work/${chat.id}/t.csv`, `k,n\n${API_KEY},1\nb,2\n`);
  const query = sql("t.csv", "SELECT sum(n), min(reverse(k)) FROM t");
  const edit = call("edit", { path: "t.csv", old_string: "b,2", new_string: "b,5" });
  crew.script = parts({
    lead: [calls(call("read", { path: "t.csv" })), calls(edit, query), plan(["analyst", "求和"])],
    analyst: [calls(query)],
  });
  const { calls: made } = await crew.ask(chat, "@队长 算一下");
  expect(made.slice(0, 2).map((request) => isOffered(request, "sql"))).toEqual([false, true]);
  expect(resultsIn(made[2])[1]).toContain("| 6 | *** |");
  expect(made.findLast(({ bot }) => bot === "analyst").last).toMatch(
    /^Error: t.csv is not a table that you can read/,
  );
});

test("a long file is parsed once for all its parts", async () => {
  const chat = crew.group();
  crew.write(`work/${chat.id}/terms.pdf`, LONG);
  parsed = 0;
  crew.script = (request) =>
    request.step === 0 ? calls(call("read", { path: "terms.pdf" })) : readsOn(request);
  const { calls: made } = await crew.ask(chat, "@队长 读完");
  expect(shownIn(made[1])).not.toContain("Clause 900");
  expect(shownIn(made.at(-1))).toContain("Clause 900");
  expect(parsed).toBe(1);
});

test("a scan goes to a model that can see, and otherwise the answer says that it is a scan", async () => {
  const seen = await send(
    crew.group(),
    "收据.pdf",
    pdfOf(PDF_SCAN),
    parts({ lead: [plan(["analyst", "看"])] }),
  );
  expect(seen.made.slice(0, 2).map(({ images }) => images.length)).toEqual([1, 1]);
  expect(seen.answer).toMatch(/lead done$/);

  const blind = ({ images }) => (images.length > 0 ? { status: 400 } : "看不了");
  expect((await send(crew.group(), "收据.pdf", pdfOf(PDF_SCAN), blind)).answer).toMatch(
    /看不了.*收据.pdf.*扫描/s,
  );
});

test("the answer names why a file was not read, and so do the tools", async () => {
  const path = "crew-inbox/locked.zip";
  const script = parts({ lead: [calls(call("read", { path }), sql(path, "SELECT 1"))] });
  const { made, answer } = await send(direct(), "locked.zip", LOCKED, script);
  expect(answer.match(/locked.zip.*密码保护/g)).toHaveLength(1);
  expect(resultsIn(made[1])).toEqual(Array(2).fill(expect.stringMatching(/^Error: .*密码保护/)));
});

test("web_fetch reads a file, which sql can then query but never fetches", async () => {
  const query = sql(at("/export"), "SELECT sum(金额) FROM sales");
  const fetch = (path) => call("web_fetch", { url: at(path) });
  crew.script = parts({ lead: [calls(query), calls(fetch("/export"), fetch("/big")), calls(query)] });
  const { calls: made } = await crew.ask(crew.group(), `@队长 ${at("/export")} ${at("/big")}`);
  expect(made.slice(1).flatMap(resultsIn)).toEqual([
    expect.stringContaining("must first be read with web_fetch"),
    expect.stringContaining("[Sheet: Sheet1]"),
    expect.stringContaining("limits.fileBytes"),
    expect.stringContaining("| 0.3 |"),
  ]);
  expect(fetched.filter((path) => path === "/export")).toHaveLength(1);
});

test("other features supply tables, and get every row of a query", async () => {
  const lastRow = (count) => call("last_row", { sources: [], query: `FROM range(${count})` });
  const made = [
    sql("base:1", "SELECT sum(n) FROM b"),
    lastRow(5000),
    lastRow(100_001),
    sql("base:1", "FROM range(201)"),
  ];
  expect([...(await use(crew, crew.group(), made))]).toEqual([
    expect.stringContaining("| 1002.5 |"),
    "4999",
    expect.stringMatching(/^Error: .*over 100000 rows/),
    expect.stringContaining("201 rows, of which the first 200 follow"),
  ]);
});

test("a task is told once how a table was read, and again when that changes", async () => {
  const chat = crew.group();
  crew.write(`work/${chat.id}/t.csv`, "k,n\na,1\nb,2\n合计,3\n");
  const rows = { sources: ["t.csv"], query: "FROM t" };
  const steps = [
    call("chart_create", { type: "bar", title: "n", ...rows, query: "SELECT n, k FROM t" }),
    call("word_create", { name: "w", markdown: "{{table 1}}\n\n{{table 2}}", tables: [rows, rows] }),
    call("sql", rows),
    call("chart_create", { type: "bar", title: "n", ...rows }),
    call("read", { path: "t.csv" }),
    call("edit", { path: "t.csv", old_string: "b,2", new_string: "b,5" }),
    call("sql", rows),
  ];
  crew.script = parts({ lead: steps.map((step) => calls(step)) });
  const { calls: made } = await crew.ask(chat, "@队长 算一下");
  const [refused, word, query, chart, , , changed] = made.slice(1).map(({ last }) => last);
  expect(refused).toMatch(/^Error/);
  expect(word.match(/Left out as totals/g)).toHaveLength(1);
  expect(query + chart).toMatch(/2 rows:.*being posted/s);
  expect(query + chart).not.toMatch(/Left out|from t.csv/);
  expect(changed).toContain("do not equal the sum");
});
