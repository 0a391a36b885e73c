import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import type { Crew } from "./crew.js";
import { httpUrlOf } from "./url.js";
import { oneOf } from "./values.js";
import type { Variables } from "./variables.js";

const FEISHU = "https://open.feishu.cn";
const DOMAINS = new Map([
  ["feishu", FEISHU],
  ["lark", "https://open.larksuite.com"],
]);

const domain = z
  .string()
  .transform((value) => {
    const url = httpUrlOf(DOMAINS.get(value.toLowerCase()) ?? value);
    return url && /^\/*(?:open-apis\/*)?$/.test(url.pathname) ? url.origin : undefined;
  })
  .pipe(z.string(`must be feishu, lark, or a URL without a path, such as ${FEISHU}.`));

const logLevel = oneOf(["trace", "debug", "info", "warn", "error", "fatal", "silent"]);

/** The variables that hold for the whole crew, the model's aside. */
export function readEnvironment(
  dir: string,
  variables: Variables,
): Pick<Crew, "dataDir" | "domain" | "logLevel"> {
  if (variables.get("CREW_DATABASE_URL") !== undefined) {
    variables.mistake(
      "CREW_DATABASE_URL",
      "this version has no database store. Unset it to keep the data in CREW_DATA_DIR.",
    );
  }
  const typedDataDir = variables.get("CREW_DATA_DIR") ?? "data";
  const dataDir = resolve(
    dir,
    typedDataDir.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
  if (existsSync(dataDir) && !statSync(dataDir).isDirectory()) {
    variables.mistake("CREW_DATA_DIR", `${dataDir} is a file. Name a folder.`);
  }
  return {
    dataDir,
    domain: variables.checked("FEISHU_DOMAIN", domain) ?? FEISHU,
    logLevel: variables.checked("LOG_LEVEL", logLevel) ?? "info",
  };
}
