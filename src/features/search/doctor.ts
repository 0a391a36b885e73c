import type { Crew } from "../../config/crew.js";
import { failed, type Finding, ok, warning } from "../../runtime/extensions/doctor.js";
import { systemClock } from "../../support/clock.js";
import { maskOf } from "../../support/secrets.js";
import { searchWeb } from "./client.js";
import { searchSettingsOf } from "./settings.js";

/** Makes one search, which the provider bills. */
export async function checkSearch(crew: Crew): Promise<Finding[]> {
  const settings = searchSettingsOf(crew);
  if (settings === undefined) return [];
  const { provider } = settings;
  const found = await searchWeb(
    settings,
    { query: "Feishu" },
    { clock: systemClock, mask: maskOf(crew.secrets) },
  );
  if (!found.ok) return [failed("search", `${provider}: ${found.detail.en}`, "Check search in crew.yaml.")];
  const detail = `${provider}: Results of a trial search: ${found.value.length}.`;
  return [
    found.value.length > 0
      ? ok("search", detail)
      : warning("search", detail, "Check that the provider's engines work."),
  ];
}
