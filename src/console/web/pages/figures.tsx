import type { VNode } from "preact";
import type { StatsSection, StatsTable, StatsView } from "../../../runtime/extensions/stats-types.js";
import { pathOf, useApi } from "../api.js";
import { Chart } from "../components/chart.js";
import { ChatPicker } from "../components/chats.js";
import { Facts } from "../components/controls.js";
import { Loaded } from "../components/states.js";
import { useCrew } from "../context.js";
import { type Route, updateQuery } from "../route.js";
import { useFigureWords } from "../words/figures.js";

const PERIODS = [1, 7, 30];
const DAYS_DEFAULT = 30;
const POLL_MS = 30_000; // Each refresh reads the summaries of the whole period.

export function FiguresPage({ query }: { query: Route["query"] }): VNode {
  const { words } = useCrew();
  const { period } = useFigureWords();
  const days = PERIODS.find((one) => String(one) === query["days"]) ?? DAYS_DEFAULT;
  const answer = useApi<StatsView>(pathOf("stats", { days: String(days), chat: query["chat"] }), POLL_MS);
  return (
    <>
      <h1>{words.pages.figures}</h1>
      <div class="row tools">
        <div class="segments">
          {PERIODS.map((one) => (
            <button aria-pressed={one === days} onClick={() => updateQuery({ days: String(one) })}>
              {period(one)}
            </button>
          ))}
        </div>
        <ChatPicker chat={query["chat"]} />
        <span class="hint caption">{answer.data?.caption}</span>
      </div>
      <Loaded answer={answer}>
        {({ warnings, sections }) => (
          <>
            {warnings.map((warning) => (
              <p class="banner warn">{warning}</p>
            ))}
            {sections.map((section) => (
              <Section key={section.id} {...section} />
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}

function Section({ id, title, notes, tiles, charts, tables }: StatsSection): VNode {
  const facts = tiles.map(({ name, value, note }): [string, VNode] => [
    name,
    <>
      {value} <small>{note}</small>
    </>,
  ]);
  return (
    <section class={`figures ${id}`}>
      <header>
        <h2>{title}</h2>
        <p class="hint">{notes.join(" ")}</p>
      </header>
      {facts.length > 0 && <Facts class="tiles" facts={facts} />}
      <div class="charts">
        {charts.map((chart) => (
          <Chart key={chart.title} {...chart} />
        ))}
      </div>
      {tables.map((rows) => (
        <Table rows={rows} />
      ))}
    </section>
  );
}

function Table({ rows: [header = [], ...body] }: { rows: StatsTable }): VNode {
  const classOf = (column: number): string | undefined => (column > 0 ? "number" : undefined);
  return (
    <div class="panel flush scroll" tabIndex={0} role="group" aria-label={header[0]}>
      <table>
        <thead>
          <tr>
            {header.map((cell, column) => (
              <th class={classOf(column)}>{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {body.map((row) => (
            <tr>
              {row.map((cell, column) => (
                <td class={classOf(column)}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
