// The ledger's days, summed by day, chat, person and model.
import type { Crew } from "../../config/crew.js";
import { type Spending, type Totals, totalsOf } from "../../core/cost.js";
import type { ChatId } from "../../core/state.js";
import { groupBy } from "../../support/group-by.js";
import type { LocalDate } from "../../support/time.js";
import { type Day, type Spend, WHOLE_CREW } from "./day.js";

export interface DatedDay extends Pick<Day, "rows" | "names" | "lifted"> {
  date: LocalDate;
}

interface CapUse {
  /** Can exceed 1. */
  share: number;
  lifted: boolean;
}

/** `cap` is absent from one chat's figures, since a cap is on the sum over all chats. */
export type DaySpend = Totals & { date: LocalDate; cap?: CapUse };

export interface SpendFigures {
  total: Totals;
  byDay: DaySpend[];
  byChat: (Totals & { chat: ChatId; name?: string })[];
  /** `days` has those on which the person spent something. */
  byPerson: (Totals & { person: string; name?: string; days: DaySpend[] })[];
  byModel: (Totals & { model: string })[];
}

export function spendingOf({ model, input, output, cached, total }: Spend): Spending {
  return { tokens: total, usage: { [model]: { input, output, cached } } };
}

/** `days` are oldest first. The other lists come out with the most tokens first. */
export function spendFigures(
  days: readonly DatedDay[],
  { prices, limits }: Pick<Crew, "prices" | "limits">,
  { chatNames, withCaps }: { chatNames: ReadonlyMap<ChatId, string>; withCaps: boolean },
): SpendFigures {
  const rows = days.flatMap((day) => day.rows.map((row) => ({ ...row, day })));
  const names = new Map(days.flatMap((day) => Object.entries(day.names)));
  const sum = (some: readonly Spend[]): Totals => totalsOf(some.map(spendingOf), prices);
  const onDay = ({ date, lifted }: DatedDay, some: Spend[], of: string, limit: number): DaySpend => {
    const totals = sum(some);
    const cap = withCaps ? { share: totals.tokens / limit, lifted: lifted.includes(of) } : undefined;
    return { date, ...totals, cap };
  };
  const by = <Fields>(
    field: "chat" | "person" | "model",
    fieldsOf: (key: string, some: typeof rows) => Fields,
  ): (Fields & Totals)[] =>
    [...groupBy(rows, (row) => row[field])]
      .map(([key, some]) => ({ ...fieldsOf(key, some), ...sum(some) }))
      .toSorted((a, b) => b.tokens - a.tokens);

  return {
    total: sum(rows),
    byDay: days.map((day) => onDay(day, day.rows, WHOLE_CREW, limits.tokensPerDay)),
    byChat: by("chat", (chat) => ({ chat, name: chatNames.get(chat) })),
    byPerson: by("person", (person, theirs) => ({
      person,
      name: names.get(person),
      days: [...groupBy(theirs, ({ day }) => day)].map(([day, some]) =>
        onDay(day, some, person, limits.tokensPerPersonPerDay),
      ),
    })),
    byModel: by("model", (model) => ({ model })),
  };
}
