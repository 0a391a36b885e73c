import type { Crew } from "../../config/crew.js";
import type { StatsView } from "../../runtime/extensions/stats-types.js";
import type { Feature } from "../../runtime/feature.js";
import { storeName, withExistingStore } from "../../store/command-store.js";
import type { CrewStore } from "../../store/store.js";
import { systemClock } from "../../support/clock.js";
import { CommandError } from "../../support/command-error.js";
import { print, printJson } from "../../support/terminal.js";
import { statsOf } from "./report.js";
import { terminalText } from "./text.js";

interface Options {
  days: number;
  chat?: string;
  json?: boolean;
}

export async function printStats(
  crew: Crew,
  features: readonly Feature[],
  { days, chat, json }: Options,
): Promise<void> {
  const viewOf = async (store?: CrewStore): Promise<StatsView> => {
    if (chat !== undefined && !(await store?.chats())?.includes(chat)) {
      throw new CommandError(
        `There is no chat "${chat}" in ${storeName(crew)}. \`feishu-crew runs --json\` shows the chat of each run.`,
      );
    }
    const context = { features, crew, store, clock: store?.clock ?? systemClock };
    return statsOf(context, { days, chat, language: crew.language });
  };
  const view = (await withExistingStore(crew, viewOf)) ?? (await viewOf());
  if (json) printJson(view.stats);
  else print(terminalText(view));
}
