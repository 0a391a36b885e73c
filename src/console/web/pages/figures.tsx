import type { VNode } from "preact";
import type { FiguresView, RunPoint } from "../../../runtime/extensions/console-types.js";
import { pathOf, useApi } from "../api.js";
import { Chart } from "../components/chart.js";
import { ChatPicker } from "../components/chats.js";
import { Facts } from "../components/controls.js";
import { Markdown } from "../components/markdown.js";
import { Empty, Loaded } from "../components/states.js";
import { useCrew } from "../context.js";
import { clockText, costText, countText, durationText, percentText, roundUp, roundUpMs } from "../format.js";
import { updateQuery, type Route } from "../route.js";

const DAY_MS = 24 * 3_600_000;
const PERIODS = {
  hour: { bars: 30, minutes: 2 },
  day: { bars: 24, minutes: 60 },
  month: { bars: 30, minutes: 24 * 60 },
};
const RATES = ["firstPass", "rework", "debugRescue", "testerIntercept"] as const;

type Period = keyof typeof PERIODS;

export function FiguresPage({ query }: { query: Route["query"] }): VNode {
  const { words } = useCrew();
  const answer = useApi<FiguresView>(pathOf("stats", { chat: query["chat"] }));
  const periods = Object.keys(PERIODS) as Period[];
  const ageMs = Date.now() - (answer.data?.points.at(-1)?.at ?? 0);
  const fitting = ageMs < DAY_MS / 24 ? "hour" : ageMs < DAY_MS ? "day" : "month";
  const period = periods.find((known) => known === query["period"]) ?? fitting;
  return (
    <>
      <h1>{words.pages.figures}</h1>
      <div class="row tools">
        <div class="segments">
          {periods.map((one) => (
            <button aria-pressed={one === period} onClick={() => updateQuery({ period: one })}>
              {words.period[one]}
            </button>
          ))}
        </div>
        <ChatPicker chat={query["chat"]} />
      </div>
      <Loaded answer={answer}>
        {(view) =>
          view.points.length === 0 ? (
            <section class="panel">
              <Empty icon="clock" {...words.noFigures} />
            </section>
          ) : (
            <>
              <Charts view={view} period={period} />
              <Stages view={view} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

/** When each bar begins, in local time, where a day may have 23 or 25 hours. */
function startsOf(period: Period): number[] {
  const { bars, minutes } = PERIODS[period];
  const now = new Date();
  const last = Math.floor((now.getHours() * 60 + now.getMinutes()) / minutes) * minutes;
  return Array.from({ length: bars }, (_, at) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate(), 0, last - (bars - 1 - at) * minutes).getTime(),
  );
}

function Charts({ view: { points, stats }, period }: { view: FiguresView; period: Period }): VNode {
  const { words } = useCrew();
  const starts = startsOf(period);
  const bars = starts.map((from, at) =>
    points.filter((point) => point.at >= from && point.at < (starts[at + 1] ?? Infinity)),
  );
  const all = bars.flat();
  const labels = starts.map((at) =>
    period === "month"
      ? new Date(at).toLocaleDateString(words.locale, { month: "numeric", day: "numeric" })
      : clockText(at).slice(0, 5),
  );
  const counted = (title: string, kinds: [string, string, (point: RunPoint) => boolean][]): VNode => (
    <Chart
      title={title}
      total={countText(all.filter((point) => kinds.some(([, , is]) => is(point))).length)}
      labels={labels}
      series={kinds.map(([name, tone, is]) => ({
        name,
        tone,
        values: bars.map((bar) => bar.filter(is).length),
      }))}
      text={countText}
      round={(least) => roundUp(Math.max(least, 1))}
    />
  );
  const measured = (
    title: string,
    of: (some: RunPoint[]) => number,
    text: (value: number) => string,
    round = roundUp,
  ): VNode => (
    <Chart
      title={title}
      total={text(of(all))}
      labels={labels}
      series={[{ name: title, tone: "busy", values: bars.map(of) }]}
      text={text}
      round={round}
    />
  );
  const sum = (of: (point: RunPoint) => number) => (some: RunPoint[]) =>
    some.reduce((total, point) => total + of(point), 0);
  const median = (some: RunPoint[]): number =>
    some.map(({ wallMs }) => wallMs).toSorted((a, b) => a - b)[Math.floor(some.length / 2)] ?? 0;
  const unpriced = all.filter(({ cost }) => cost === null).length;

  return (
    <>
      <div class="charts">
        {counted(words.finishedRuns, [
          [words.state.done, "good", ({ status }) => status === "done"],
          [words.state.failed, "bad", ({ status }) => status === "failed" || status === "timed-out"],
          [words.state.cancelled, "idle", ({ status }) => status === "cancelled"],
        ])}
        {measured(words.medianTime, median, durationText, roundUpMs)}
        {measured(
          words.tokens,
          sum(({ tokens }) => tokens),
          countText,
        )}
        {stats.priced &&
          measured(
            words.cost,
            sum(({ cost }) => cost ?? 0),
            costText,
          )}
        {stats.total.all.stages > 0 &&
          counted(words.stages, [
            [words.passedAtOnce, "good", ({ firstPass }) => firstPass === true],
            [words.notAtOnce, "warn", ({ firstPass }) => firstPass === false],
          ])}
      </div>
      <p class="hint note">
        {words.chartScope(countText(stats.runsSearchedMax))}{" "}
        {stats.priced ? unpriced > 0 && words.unpricedRuns(unpriced) : words.addPrices}
      </p>
    </>
  );
}

function Stages({ view: { stats, tables } }: { view: FiguresView }): VNode {
  const { words } = useCrew();
  const { all } = stats.total;
  const rates = RATES.map((name): [string, VNode] => [
    words.rates[name],
    <>
      {percentText(all[name].rate)} <small>{`${all[name].count}/${all[name].of}`}</small>
    </>,
  ]);
  return (
    <>
      {all.stages > 0 && <Facts class="tiles" facts={rates} />}
      <section class="panel stages">
        <h2>{words.stages}</h2>
        {all.stages > 0 ? <Markdown text={tables} /> : <Empty icon="box" {...words.noStages} />}
      </section>
    </>
  );
}
