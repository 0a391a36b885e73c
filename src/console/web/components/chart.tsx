import type { VNode } from "preact";
import { costText } from "../../../core/cost.js";
import type { StatsChart } from "../../../runtime/extensions/stats-types.js";
import { durationText, NONE, roundUp, roundUpMs } from "../format.js";
import { useFigureWords } from "../words/figures.js";
import { useWidth } from "./width.js";

const PX = { height: 168, left: 52, top: 8, bottom: 22, barMax: 28, label: 64 };
const LINES = 2;
/** A cap is drawn only once a bar reaches this share of it, since it would flatten smaller bars. */
const CAP_SHARE_MIN = 0.2;

const COMPACT = { notation: "compact", maximumSignificantDigits: 4 } as const;

/** `round` gives the distance between the axis's lines. */
const UNITS = {
  count: {
    text: (count: number) => count.toLocaleString("en", COMPACT),
    round: (least: number) => roundUp(Math.max(least, 1)),
  },
  ms: { text: durationText, round: roundUpMs },
  cost: { text: costText, round: roundUp },
};

/** Stacked bars over time. An unknown cost is a question mark, so that it does not look like none. */
export function Chart({ title, unit, labels, series, cap }: StatsChart): VNode {
  const [ref, width] = useWidth();
  const { unknown } = useFigureWords();
  const { text, round } = UNITS[unit];
  const below = (at: number, count: number): number =>
    series.slice(0, count).reduce((sum, { values }) => sum + (values[at] ?? 0), 0);
  const isUnknown = (at: number): boolean =>
    unit === "cost" && series.some(({ values }) => values[at] === null);
  const highest = Math.max(...labels.map((_, at) => below(at, series.length)));
  const drawnCap = cap && highest >= cap.value * CAP_SHARE_MIN ? cap : undefined;
  const step = round((Math.max(highest, drawnCap?.value ?? 0) || 1) / LINES);
  const yOf = (value: number): number =>
    PX.top + (PX.height - PX.top - PX.bottom) * (1 - value / (step * LINES));
  const slot = Math.max(width - PX.left, 0) / labels.length;
  const bar = Math.min(slot * 0.68, PX.barMax);
  const labelEvery = Math.ceil(PX.label / slot);
  const describe = (at: number): string => {
    const figures = series.map(({ name, values }) => {
      const value = values[at] ?? null;
      return `${name} ${value === null ? (isUnknown(at) ? unknown : NONE) : text(value)}`;
    });
    return `${labels[at]}: ${figures.join(", ")}`;
  };
  const filled = labels.flatMap((_, at) =>
    below(at, series.length) > 0 || isUnknown(at) ? describe(at) : [],
  );

  return (
    <section class="panel chart">
      <h3>{title}</h3>
      <div ref={ref}>
        <svg width="100%" height={PX.height} role="img" aria-label={`${title}. ${filled.join(". ")}`}>
          {Array.from({ length: LINES + 1 }, (_, line) => line * step).map((value) => (
            <g>
              <line x1={PX.left} x2="100%" y1={yOf(value)} y2={yOf(value)} />
              <text class="value" x={PX.left - 8} y={yOf(value) + 4}>
                {text(value)}
              </text>
            </g>
          ))}
          {labels.map((label, at) => (
            <g class="slot" transform={`translate(${PX.left + at * slot})`}>
              <title>{describe(at)}</title>
              <rect class="hover" width={slot} y={PX.top} height={yOf(0) - PX.top} />
              {series.map(({ tone }, layer) => {
                const [top, bottom] = [yOf(below(at, layer + 1)), yOf(below(at, layer))];
                return (
                  <rect
                    class={`bar ${tone}`}
                    x={(slot - bar) / 2}
                    width={bar}
                    y={top}
                    height={bottom - top}
                  />
                );
              })}
              {isUnknown(at) && (
                <text class="unknown" x={slot / 2} y={yOf(0) - 6}>
                  ?
                </text>
              )}
              {(labels.length - 1 - at) % labelEvery === 0 && (
                <text x={slot / 2} y={PX.height - 5}>
                  {label}
                </text>
              )}
            </g>
          ))}
          {drawnCap && (
            <g class="cap">
              <line x1={PX.left} x2="100%" y1={yOf(drawnCap.value)} y2={yOf(drawnCap.value)} />
              <text x={PX.left + 4} y={yOf(drawnCap.value) - 5}>
                {drawnCap.name} {text(drawnCap.value)}
              </text>
            </g>
          )}
        </svg>
      </div>
      {series.length > 1 && (
        <ul class="legend">
          {series.map(({ name, tone }) => (
            <li class={tone}>{name}</li>
          ))}
        </ul>
      )}
    </section>
  );
}
