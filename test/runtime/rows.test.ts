import { expect, test } from "vitest";
import { z } from "zod";
import { readRows, withRows } from "../../src/runtime/turn/rows.js";

const parameters = withRows({ title: z.string().optional() }, { name: "title" });
const read = (args) => readRows(parameters.parse(args), {});
const columns = ["a", "b"];

test.each([
  ["arrays", { columns, rows: [[1, null]] }],
  ["aliases", { headers: "a,b", values: [[1, null]] }],
  ["JSON in a string", { columns, rows: "[[1, null]]" }],
  ["a bare row", { columns, rows: [1, null] }],
  ["a bare object", { rows: { a: 1, b: null } }],
  ["objects, in the order of the named columns", { columns, rows: [{ b: null, a: 1 }] }],
  ["a base's records", { records: [{ fields: { a: 1, b: null } }] }],
  ["arrays under a repeated header", { columns, rows: [columns, [1, null]] }],
])("rows may come as %s", async (_, args) => {
  expect(await read(args)).toEqual({ columns, rows: [[1, null]], notes: [] });
});

test("a missing key is a blank, and a list is one cell", async () => {
  expect((await read({ rows: [{ a: ["x", 2] }, { b: true }] })).rows).toEqual([
    ["x, 2", null],
    [null, true],
  ]);
});

test("a tool's own aliases hold beside those of the rows", () => {
  expect(parameters.parse({ name: "表", source: "a.csv", sql: "SELECT 1" })).toEqual({
    title: "表",
    sources: ["a.csv"],
    query: "SELECT 1",
  });
});

test.each([
  [{ columns, rows: [[1]] }, "Row 1 has 1 values for 2 columns"],
  [{ rows: [[2 ** 60]] }, "too many digits"],
  [{ rows: [[1]], query: "SELECT 1" }, "not both"],
])("%j is refused", async (args, cause) => {
  await expect(read(args)).rejects.toThrow(cause);
});

test.each([[{ formula: "=A1" }], [[2 ** 60]]])("%j is no cell", (cell) => {
  expect(parameters.safeParse({ rows: [[cell]] }).success).toBe(false);
});
