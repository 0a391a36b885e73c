import { expect, test } from "vitest";
import { fixNameOf } from "../../../src/features/flows/fix-name.js";
import { commandIn } from "../../support/commands.js";

const apply = (subject, note?) => ({ name: "apply", subject, duel: false, note });

test.each([
  ["/propose：给 {安然} 做登录", { name: "propose", subject: "给 @安然 做登录", duel: false }],
  ["／Apply login —duel", { name: "apply", subject: "login", duel: true }],
  ["/apply --duel `login`", { name: "apply", subject: "login", duel: true }],
  ["/rollback login 2", { name: "rollback", subject: "login", checkpoint: 2 }],
  ["/push login --branch mine", { name: "push", change: "login", branch: "mine" }],
  ["/push --branch", { name: "usage" }],
  ["/propose", { name: "usage" }],
  ["/apply add-login 记得处理负数", apply("add-login", "记得处理负数")],
  ["/apply add-login，记得（负数）\n问 {安然}", apply("add-login", "记得（负数）\n问 @安然")],
  ["/apply login --duel 支持 --force", { ...apply("login", "支持 --force"), duel: true }],
  ["/apply login: mind zero --duel", { ...apply("login", "mind zero"), duel: true }],
  ["/apply login [队长]", apply("login")],
  ["/apply [队长] login", apply("login")],
  ["/verify a b", { name: "verify", subject: "a", duel: false, note: "b" }],
  ["/apply login --dule", { name: "usage" }],
  ["/apply --duel", { name: "usage" }],
  ["/fix", { name: "usage" }],
  ["/fixture a", undefined],
  ["怎么用 /diff", undefined],
])("the command in %j", async (typed, command) => expect(await commandIn(typed)).toEqual(command));

test.each([
  ["Fix the negative amounts in ../cart.js", /^fix-negative-amounts-in-[0-9a-f]{6}$/],
  ["负数会报错", /^fix-[0-9a-f]{6}$/],
  ["https://git.example.com/shop/issues/12", /^fix-[0-9a-f]{6}$/],
])("the name of the fix %j", (wish, name) => {
  expect(fixNameOf(wish, "om_1")).toMatch(name);
  expect(fixNameOf(wish, "om_2")).not.toBe(fixNameOf(wish, "om_1"));
});
