import { readdirSync } from "node:fs";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../support/files.js";
import { startSite } from "../sources/site.js";
import { parse, query } from "./support.js";

let file;
beforeAll(async () => {
  file = await parse(
    "t.csv",
    `账单\n"项""目",金额\n${"a,0.10\nb,0.20\n".repeat(500)}c,90071992547409.93\n合计,1`,
  );
});

test("money is exact, and a division shows no noise", async () => {
  const sql = `SELECT sum(金额), sum(金额 / 10) FILTER (金额 < 1), min("项""目"), TIMESTAMPTZ '2026-07-01 20:00:00Z' FROM t`;
  const { rows, columns, notes } = await query(file, sql);
  expect(rows).toEqual([["90071992547559.93", "15", "a", "2026-07-02 04:00:00"]]);
  expect(columns.map(({ kind }) => kind)).toEqual(["number", "number", "text", "timestamp"]);
  expect(notes[0].text).toMatch(/Left out as totals: row 1004/);
});

test("the raw table has what was left out, and a long result is counted", async () => {
  expect(await query(file, "FROM t_raw ORDER BY row_number DESC", 1)).toMatchObject({
    rows: [["1004", "合计", "1"]],
    rowCount: 1004,
  });
});

test("a mistake is answered with the tables' columns", async () => {
  expect((await query(file, "SELECT sum(金额) FROM sales")).error).toMatch(/sales.*"t": .*"金额" DECIMAL/s);
});

test("a query can write nothing, and reach no file, extension or address", async () => {
  const dir = tempDir({ "secret.csv": "word\nhidden" });
  const site = await startSite();
  onTestFinished(site.close);
  const refused = {
    [`FROM read_text('${site.at("/t.csv")}')`]: /disabled by configuration|requires the extension/,
    [`INSTALL httpfs FROM '${site.at("")}'`]: /Only one SELECT/,
    [`FROM read_csv('${dir}/secret.csv')`]: /disabled by configuration/,
    [`FROM '${dir}/secret.csv'`]: /disabled by configuration/,
    [`FROM glob('${dir}/*')`]: /disabled by configuration/,
    [`COPY t TO '${dir}/out.csv'`]: /disabled by configuration|Only one SELECT/,
    [`ATTACH '${dir}/out.db'`]: /Only one SELECT/,
    "LOAD httpfs": /Only one SELECT/,
    "SET enable_external_access = true": /Only one SELECT/,
    "SELECT 1; DELETE FROM t": /Only one SELECT/,
    "UPDATE t SET 金额 = 0": /Only one SELECT/,
    "WITH gone AS (DELETE FROM t RETURNING *) FROM gone": /read-only/,
  };
  for (const [sql, error] of Object.entries(refused))
    expect((await query(file, sql)).error ?? sql, sql).toMatch(error);
  expect(readdirSync(dir)).toEqual(["secret.csv"]);
  expect(site.fetched).toEqual([]);
});
