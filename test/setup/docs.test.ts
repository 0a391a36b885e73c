import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { addDoctor } from "../../src/cli/doctor/command.js";
import { addInit } from "../../src/cli/init/command.js";
import { PROVIDERS } from "../../src/cli/init/providers.js";
import { ROUTES } from "../../src/feishu/api/routes.js";
import { GRANTS } from "../../src/feishu/setup/grants.js";
import { ROOT_DIR } from "../support/files.js";

const PAGE = readFileSync(join(ROOT_DIR, "docs", "feishu-setup.md"), "utf8");

test("the page's table has every scope, event and callback, and marks the required ones", () => {
  const rows = [...PAGE.matchAll(/^\| `(.+?)` \| ((?:user )?scope.*?|event|callback) \| (.+?) \|$/gm)];
  const listed = rows.flatMap(([, names, kinds, use]) =>
    names
      .split("`, `")
      .flatMap((name) => kinds.split(", ").map((kind) => `${kind} ${name} ${use.includes("Required")}`)),
  );
  expect(listed.toSorted()).toEqual(
    GRANTS.map(({ name, kind, required = false }) => `${kind} ${name} ${required}`).toSorted(),
  );
});

test("every scope that a call needs is asked for", () => {
  const needed = Object.values(ROUTES).flatMap((route) =>
    [...route.scopes.slice(0, 1), route.groupScope ?? []].flat(),
  );
  expect(GRANTS.map(({ name }) => name)).toEqual(expect.arrayContaining(needed));
});

test("the page names every flag and provider", () => {
  const program = new Command();
  for (const add of [addInit, addDoctor]) add(program, () => "");
  const flags = program.commands.flatMap((command) => command.options.map(({ long }) => long));
  const words = [...flags, ...Object.keys(PROVIDERS).map((name) => `\`${name}\``)];
  expect(words.filter((word) => !PAGE.includes(word))).toEqual([]);
});
