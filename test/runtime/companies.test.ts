import { expect, test } from "vitest";
import { Companies } from "../../src/runtime/companies.js";

test.each([
  ["ours", "own"],
  ["theirs", "other"],
])("a first event during the look-ups tells that someone of %s is %s", async (tenant, company) => {
  const denied = { ok: false, next: "grant-scope", detail: { zh: "没有权限", en: "no scope" } };
  const companies = new Companies({
    members: async () => ({ ok: true, value: [{ openId: "ou_a", tenant }] }),
    ownTenant: async () => denied,
    async isExternal() {
      companies.ownTenant = "ours";
      return denied;
    },
  });
  expect(await companies.of({ openId: "ou_a" }, "oc_1")).toBe(company);
});
