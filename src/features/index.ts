import type { Feature } from "../runtime/feature.js";
import { alerts } from "./alerts/index.js";
import { approvals } from "./approvals/index.js";
import { attachments } from "./attachments/index.js";
import { backlog } from "./backlog/index.js";
import { budget } from "./budget/index.js";
import { calendar } from "./calendar/index.js";
import { chatNamesFeature } from "./chat-names/index.js";
import { codingAgents } from "./coding-agents/index.js";
import { control } from "./control/index.js";
import { conversation } from "./conversation/index.js";
import { counters } from "./counters/index.js";
import { damage } from "./damage/index.js";
import { exportsFeature } from "./exports/index.js";
import { feedback } from "./feedback/index.js";
import { files } from "./files/index.js";
import { flows } from "./flows/index.js";
import { foreignBots } from "./foreign-bots/index.js";
import { login } from "./login/index.js";
import { mcp } from "./mcp/index.js";
import { memory } from "./memory/index.js";
import { officeFiles } from "./office-files/index.js";
import { people } from "./people/index.js";
import { schedules } from "./schedules/index.js";
import { search } from "./search/index.js";
import { sheets } from "./sheets/index.js";
import { sources } from "./sources/index.js";
import { stats } from "./stats/index.js";
import { team } from "./team/index.js";
import { teammates } from "./teammates/index.js";
import { triggers } from "./triggers/index.js";
import { voice } from "./voice/index.js";

/** Hooks run in this order, and tools and the lines of /help are listed in it. */
export const FEATURES: readonly Feature[] = [
  chatNamesFeature, // Before the greeting, whose run would otherwise look up the name that the event brings.
  control,
  conversation,
  budget,
  stats,
  team,
  people,
  approvals,
  backlog,
  teammates,
  memory,
  attachments,
  voice,
  schedules,
  triggers,
  damage,
  alerts,
  counters,
  feedback,
  search,
  sources,
  sheets,
  calendar,
  login,
  files,
  exportsFeature,
  officeFiles,
  flows,
  foreignBots,
  mcp,
  codingAgents,
];
