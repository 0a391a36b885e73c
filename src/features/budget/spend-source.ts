import { CREW_CHAT } from "../../core/state.js";
import { chatNames } from "../../runtime/chat-names.js";
import type { StatsScope, StatsSource } from "../../runtime/extensions/stats.js";
import { DatabaseError } from "../../store/store.js";
import type { LocalDate } from "../../support/time.js";
import { SPEND } from "./day.js";
import { SPEND_WORDS, spendSection } from "./spend-section.js";
import { type DatedDay, spendFigures, spendingOf } from "./spend.js";

export const spendSource: StatsSource<number> = {
  sample: ({ tokens }) => tokens,
  async part(scope, samples) {
    const { crew, store, chat, language } = scope;
    const { days, damagedDays } = await readDays(scope);
    const withCaps = chat === undefined;
    const figures = spendFigures(days, crew, {
      chatNames: store && chat === undefined ? await chatNames(store) : new Map(),
      withCaps,
    });
    const { tokensPerDay, tokensPerPersonPerDay } = crew.limits;
    const caps = withCaps ? { tokensPerDay, tokensPerPersonPerDay } : undefined;
    return {
      json: { spend: { ...figures, caps, damagedDays } },
      section: spendSection(
        figures,
        samples.flat().reduce((sum, tokens) => sum + tokens, 0),
        scope,
      ),
      spent: days.flatMap(({ rows }) => rows.map(spendingOf)),
      warnings: damagedDays.map(SPEND_WORDS[language].damaged),
    };
  },
};

async function readDays({
  store,
  dates,
  chat,
}: StatsScope): Promise<{ days: DatedDay[]; damagedDays: LocalDate[] }> {
  const days: DatedDay[] = [];
  const damaged = new Set<LocalDate>();
  for (const date of dates) {
    const day = await store?.readDocument(CREW_CHAT, SPEND, date).catch((error: unknown) => {
      if (error instanceof DatabaseError) throw error;
      damaged.add(date);
    });
    const { rows, names, lifted } = day ?? SPEND.empty();
    days.push({ date, rows: rows.filter((row) => row.chat === (chat ?? row.chat)), names, lifted });
  }
  // A damaged day reads as an empty one. The read sets it aside, so this list is asked for afterwards.
  for (const { document } of (await store?.damage(CREW_CHAT)) ?? [])
    if (document?.kind === SPEND.name) damaged.add(document.key);
  return { days, damagedDays: dates.filter((date) => damaged.has(date)) };
}
