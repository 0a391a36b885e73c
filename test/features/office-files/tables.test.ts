import { describe, expect, test } from "vitest";
import { tablesOf } from "../../../src/features/office-files/tables/table.js";
import { parse, tablesIn, timezone, valuesOf } from "./support.js";

const ofCsv = async (text) => tablesIn(await parse("t.csv", text));
const ofSheet = (sheet) => tablesOf([{ name: "t", sheets: [{ name: "s", ...sheet }] }], timezone)[0];

describe("a column", () => {
  test.each([
    [
      "金额",
      ["1,234.50", "¥12", "１２．５", "3元", "1e3"],
      "DECIMAL(38,1)",
      "1234.50|12|12.5|3|1000",
      /unit is ¥/,
    ],
    [
      "金额",
      ["(1,200.05)", "−3", "4-", "（¥5）"],
      "DECIMAL(38,2)",
      "-1200.05|-3|-4|-5",
      /is read as -1200.05/,
    ],
    ["金额", ["1.2万", "3亿", "0.07万元"], "BIGINT", "12000|300000000|700", /"1.2万" is read as 12000/],
    ["金额", ["(5)", "1万"], "BIGINT", "-5|10000", /^[^(]*"\(5\)" is read as -5\.$/],
    ["金额（万元）", ["1.2万", "3"], "DECIMAL(38,1)", "1.2000|3", /read as 1.2/],
    ["占比", ["15%", "0.5%"], "DECIMAL(38,3)", "0.15|0.005", /"15%" is read as 0.15/],
    ["price", ["1.234,5", "1.000", "2,25"], "DECIMAL(38,2)", "1234.5|1000|2.25", /comma is taken/],
    ["price", ["1,234", "5"], "BIGINT", "1234|5", /point is taken/],
    ["price", ["$5", "¥5"], "VARCHAR", "$5|¥5", /mixes the units/],
    ["price", [0.1 + 0.2, 1234.5 - 1234.4], "DECIMAL(38,1)", expect.any(String), /^$/],
    ["price", ["1", "2", "about 3", "n/a", "4"], "BIGINT", "1|2|||4", /row 4 "about 3", row 5 "n\/a"/],
    ["price", ["45000", "46204"], "BIGINT", "45000|46204", /^$/],
    ["x", ["007", "12"], "VARCHAR", "007|12", /^$/],
    ["x", ['="007"', "110101199001011234"], "VARCHAR", "007|110101199001011234", /^$/],
    ["房号", ["101", "102", "103", "A1"], "VARCHAR", "101|102|103|A1", /^$/],
    ["月份", ["2026.1", "2026.10"], "VARCHAR", "2026.1|2026.10", /^$/],
    [
      "x",
      ["2026/7/1", "2026年7月2日", "3 Jul 2026", "July 4, 2026"],
      "DATE",
      "2026-07-01|2026-07-02|2026-07-03|2026-07-04",
      /^$/,
    ],
    ["日期", [46_204, "20260702"], "DATE", "2026-07-01|2026-07-02", /46204 is 2026-07-01/],
    ["x", ["01/02/2026", "13/02/2026"], "DATE", "2026-02-01|2026-02-13", /^$/],
    ["x", ["01/02/2026", "03/04/2026"], "DATE", "2026-01-02|2026-03-04", /ambiguous/],
    ["x", ["2026-02-28", "2026-03-01", "2026-02-30"], "DATE", "2026-02-28|2026-03-01|", /row 4 "2026-02-30"/],
    [
      "x",
      ["2026/7/1 下午3:05", "2026-07-01T23:00:09Z"],
      "TIMESTAMP",
      "2026-07-01 15:05:00|2026-07-02 07:00:09",
      /Shanghai/,
    ],
    ["team", ["Sales", " sales "], "VARCHAR", "Sales|sales", /spelled differently/],
  ])("%s of %j is %s", (name, cells, type, values, note) => {
    const { columns, notes } = ofSheet({ rows: [[name], ...cells.map((cell) => [cell])], isRecords: true });
    expect({ type: columns[0].type, values: columns[0].values.join("|") }).toEqual({ type, values });
    expect(notes.join()).toMatch(note);
  });
});

describe("a table gives the same rows", () => {
  const [HEAD, A, B, C] = ["区域,产品,金额", "华东,灯,10", "华东,伞,20", "华南,灯,5"];
  const plain = [HEAD, A, B, C].join("\n");
  test.each([
    ["semicolons", plain.replaceAll(",", ";"), /^$/],
    ["tabs, in UTF-16", Buffer.from(`\uFEFF${plain.replaceAll(",", "\t")}`, "utf16le"), /^$/],
    ["Excel's hint and mixed line ends", `sep=,\r\n${HEAD}\r${A}\n${B}\r\n${C}`, /^$/],
    ["spaces before quotes", [HEAD, '华东, "灯", "10"', B, C], /^$/],
    ["cells padded with tabs", plain.replaceAll(",", "\t,"), /^$/],
    [
      "a title and empty rows",
      ["销售表", "单位：元,,制表：张三", "", HEAD, A, ",,", B, C, ""],
      /row 4.*单位：元/,
    ],
    ["groups above the names", ["明细,,数值", HEAD, A, B, C], /rows 1 to 2/],
    ["a row of units", [HEAD, ",,万元", A, B, C], /金额 "万元"/],
    ["a repeated header and a footer", [HEAD, A, "", HEAD, B, C, "注：不含税"], /row 4.*row 7/],
    [
      "subtotals",
      [HEAD, A, B, "华东 小计,,30", C, "华南,小计,5", "总　计：,,35"],
      /totals: row 4.*row 6.*row 7/,
    ],
    ["a total in English", [HEAD, A, B, "East Total,,30", C, "Total,,35"], /totals: row 4.*row 6/],
    [
      "breakdowns",
      [
        HEAD,
        A,
        "其中：上海,灯,4",
        B,
        "华东,其中：大伞,7",
        ",（其中）小伞,2",
        C,
        "Of which: Shenzhen,,1",
        "合计,,35",
      ],
      /totals: row 9 "合计 35"\.,Left out as parts.*row 3.*row 5.*row 6.*row 8/,
    ],
    [
      "a breakdown with one label",
      [HEAD, A, B, "其中：上海,伞,9", "杭州,伞,8", "南京,伞,3", C],
      /parts.*row 4.*row 5.*row 6/,
    ],
    [
      "a breakdown of the total",
      [HEAD, A, B, C, "合计,,35", "其中：线上,,30", "线下,,5"],
      /parts.*row 6.*row 7/,
    ],
    ["a total on top", [HEAD, "合计,,35", A, B, C], /totals: row 2/],
    ["a total with no label", [HEAD, A, B, C, ",,35"], /totals: row 5/],
    ["subtotals with no label", [HEAD, A, B, ",,30", C, ",,5", ",,35"], /totals: row 4.*row 6.*row 7/],
    ["statistics below a total", [HEAD, A, B, C, ",,35", "平均,,11.7", "最大值,,20"], /row 5.*row 6.*row 7/],
    ["a total by another name", [HEAD, A, B, C, "本期业绩,,35"], /totals: row 5/],
    ["a count as its label", [HEAD, A, B, C, "共3条,,35", "占比,,100%"], /totals: row 5.*row 6/],
    ["the whole on top", [HEAD, "全国,全部,35", A, B, C], /totals: row 2/],
    ["stray control characters", [HEAD, "华东,灯\0,10", "华东,\x1B伞,20", C, "\x1A"], /^$/],
    ["a NUL in UTF-16", Buffer.from(`\uFEFF${plain}\0`, "utf16le"), /^$/],
    ["NULs as padding", plain + "\0".repeat(500), /^$/],
    [
      "Markdown's bars",
      [HEAD, "---,---,---", A, B, C].map((row) => `|${row.replaceAll(",", "|")}|`),
      /row 2/,
    ],
    ["a total that is wrong", [HEAD, A, B, C, "合计,,36"], /do not equal the sum/],
    [
      "a total and signatures",
      [HEAD, A, B, C, "合计（元）,,35", "制表：张三,,审核：李四"],
      /totals: row 5.*row 6/,
    ],
  ])("with %s", async (_, text, note) => {
    const tables = await ofCsv(Array.isArray(text) ? text.join("\n") : text);
    expect(tables.map(valuesOf)).toEqual([{ 区域: "华东|华东|华南", 产品: "灯|伞|灯", 金额: "10|20|5" }]);
    expect(tables[0].notes.join()).toMatch(note);
  });
});

test.each([
  [
    "a company named Total",
    "firm,city,sum\nShell,Rome,5\nTotal Energies,Paris,5\nBP,Oslo,7",
    { sum: "5|5|7" },
  ],
  ["a remark that ends like a total", "人,事,天\n甲,出差,1\n乙,数据汇总,4\n丙,开会,2", { 天: "1|4|2" }],
  ["其中 inside a name", "事,额\n甲,9\n其中一台退货,1\n三台，其中：两台旧,2", { 额: "9|1|2" }],
  ["其中 in a remark after the amount", "人,额,注\n甲,9,\n甲,9,其中：运费\n乙,2,其中：税", { 额: "9|9|2" }],
  ["其中 in a remark before the amount", "人,注,额\n甲,,9\n乙,其中：含税,2", { 额: "9|2" }],
  ["a numbered breakdown", "序号,项,额\n1,收入,9\n2,其中：华东,4\n3,利息,2", { 额: "9|2" }],
  ["a row that completes a breakdown by chance", "项,额\n甲,10\n其中：线上,6\n乙,4", { 额: "10|4" }],
  ["only a total and its breakdown", "区域,额\n合计,10\n其中：华东,6\n华南,4", { 额: "6|4" }],
  ["only subtotals", "区域,金额\n华东合计,30\n华南合计,5\n总计,35", { 金额: "30|5" }],
  ["a word for an amount after a gap", "人,组,天\n甲,一组,1\n\n乙,一组,请假\n丙,二组,2", { 人: "甲|乙|丙" }],
  ["quarters among months", "期间,额\n1月,1\n2月,2\n3月,4\n一季度,7\n4月,5\n全年,12", { 额: "1|2|4|5" }],
  ["only quarters", "期间,额\nQ1,10\nQ2,20\nQ3,30\nQ4,60", { 额: "10|20|30|60" }],
  ["empty cells that mean as above", "组,额\n甲,1\n乙,2\n,3\n丙,4\n,9\n丁,1\n戊,1", { 额: "1|2|3|4|9|1|1" }],
  ["a task named like a total", "事,人,天\n出差,甲,1\n数据汇总,,4\n开会,丙,2", { 天: "1|4|2" }],
  ["an amount without quotation marks", "品,额\n灯,1,234.50\n伞,¥2,000\n杯,3", { 额: "1234.50|2000|3" }],
  ["an escape character in ASCII", "name,amount\n\x1B[0mAnn,1\nBob,2", { amount: "1|2" }],
  ["no header", "杭州,1\n宁波,2", { A: "杭州|宁波", B: "1|2" }],
  ["years as names", "产品,2025,2026\n灯,1,2\n伞,3,4", { 2025: "1|3", 2026: "2|4" }],
  ["days as names", "人,1,2,3\n甲,8,8,7", { 3: "7" }],
  ["one column", "名单\n\n姓名\n甲\n乙", { 姓名: "甲|乙" }],
  ["the same name twice", "a,A,\n1,2,3", { a: "1", A_2: "2", C: "3" }],
  [
    "groups in a CSV file",
    "人,一月,,二月,\n,收入,成本,收入,成本\n甲,1,2,3,4",
    { 人: "甲", 一月_成本: "2", 二月_收入: "3" },
  ],
  ["a decimal comma in another column", "a;b\n1,5;1.250\n2,5;3", { b: "1250|3" }],
])("%s", async (_, text, values) => {
  expect((await ofCsv(text)).map(valuesOf)).toMatchObject([values]);
});

test("merged cells name their columns and fill their rows, but an amount is not repeated", () => {
  const rows = [
    ["报表"],
    ["部门", "一月", null, "二月"],
    [null, "收入", "成本", "收入"],
    ["财务", 9, 1, 2],
    [null, null, 3, 4],
  ];
  const ranges = [
    [0, 0, 0, 3],
    [1, 0, 2, 0],
    [1, 1, 1, 2],
    [3, 0, 4, 0],
    [3, 1, 4, 1],
  ];
  const merges = ranges.map(([top, left, bottom, right]) => ({ top, left, bottom, right }));
  expect(valuesOf(ofSheet({ rows, merges }))).toEqual({
    部门: "财务|财务",
    一月_收入: "9|",
    一月_成本: "1|3",
    二月_收入: "2|4",
  });
});

test("a table below another is a table of its own", async () => {
  const tables = await ofCsv("产品,金额\n灯,1\n伞,2\n\n退货\n客户,件数\n甲,7");
  expect(tables.map((table) => [table.name, valuesOf(table)])).toEqual([
    ["t", { 产品: "灯|伞", 金额: "1|2" }],
    ["t_2", { 客户: "甲", 件数: "7" }],
  ]);
});

test("tables side by side are split where the total of one would take a row of the other with it", async () => {
  const tables = await ofCsv("产品,金额,,地区,件数\n灯,1,,东,5\n伞,2,,西,6\n合计,3,,南,7\n,,,合计,18");
  expect(tables.map(valuesOf)).toEqual([
    { 产品: "灯|伞", 金额: "1|2" },
    { 地区: "东|西|南", 件数: "5|6|7" },
  ]);
});

test("a payment statement loses its backticks, and its sums are a table of their own", async () => {
  const lines = [
    "日期,单号,金额",
    "`2026-01-01,`007,`10.50",
    "`2026-01-02,'008,`20",
    "总单数,总金额",
    "`2,`30.50",
  ];
  expect((await ofCsv(lines.join("\n"))).map(valuesOf)).toEqual([
    { 日期: "2026-01-01|2026-01-02", 单号: "007|008", 金额: "10.50|20" },
    { 总单数: "2", 总金额: "30.50" },
  ]);
});

test("a base's record that sums up the others is left out, and a row that only may be a total is named", () => {
  const ofRecords = (last) =>
    ofSheet({
      rows: [
        ["店", "额"],
        ["甲", 1],
        ["乙", 2],
        ["丙", 4],
        [last, 7],
      ],
      isRecords: true,
    });
  expect(ofRecords("合计")).toMatchObject({
    rowCount: 3,
    notes: [expect.stringMatching(/^Left out as totals/)],
  });
  expect(ofRecords("集团")).toMatchObject({
    rowCount: 4,
    notes: [expect.stringMatching(/may be totals.*集团/)],
  });
});
