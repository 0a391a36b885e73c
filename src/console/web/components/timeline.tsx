import type { VNode } from "preact";
import { costText } from "../../../core/cost.js";
import type { RunView, Span, TaskView } from "../../api-types.js";
import { useCrew } from "../context.js";
import { countText, durationText, NONE, roundUpMs } from "../format.js";
import { toneOf } from "./controls.js";

const SPAN_STYLES = [
  "critical",
  "working",
  "failed",
  "down",
  "queued",
  "person",
  "tasks",
  "blocked",
] as const;
const TICKS_MAX = 4;

export function lengthOf(spans: Span[]): number {
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}

/** Undefined for a task that has not begun in this run. */
export function tookText({ spans }: TaskView): string | undefined {
  const own = spans.filter(({ kind }) => kind !== "blocked");
  return own.length === 0 ? undefined : durationText(lengthOf(own));
}

function spanStyleOf({ status, critical }: TaskView, kind: Span["kind"]): (typeof SPAN_STYLES)[number] {
  if (kind !== "working") return kind;
  return toneOf(status) === "bad" ? "failed" : critical ? "critical" : kind;
}

interface Props {
  run: RunView;
  chosen?: string;
  choose: (task: string) => void;
  /** Without titles, tokens and costs. */
  brief?: boolean;
}

export function Timeline({ run, chosen, choose, brief }: Props): VNode {
  const { words, nameOf, titleOf } = useCrew();
  const spans = run.tasks.flatMap((task) => task.spans);
  const total = Math.max(...spans.map(({ to }) => to - run.createdAt), 100);
  const share = (ms: number): string => `${(Math.max(ms, 0) / total) * 100}%`;
  const marks = run.rules.filter(({ at }) => at !== undefined);
  const step = roundUpMs(total / TICKS_MAX);
  const ticks = Array.from({ length: Math.ceil((total * 0.92) / step) }, (_, at) => at * step);
  const spentText = ({ tokens, cost }: TaskView): string =>
    run.cost === null ? countText(tokens) : costText(cost);
  const usedStyles = new Set(
    run.tasks.flatMap((task) => task.spans.map(({ kind }) => spanStyleOf(task, kind))),
  );

  return (
    <div class={brief ? "timeline brief" : "timeline"}>
      <div class="lane axis" aria-hidden="true">
        <span />
        <svg>
          {ticks.map((tick) => (
            <text x={share(tick)} y="14">
              {durationText(tick)}
            </text>
          ))}
        </svg>
        <span class="number">{words.took}</span>
        {!brief && <span class="number spent">{run.cost === null ? words.tokens : words.cost}</span>}
      </div>
      {run.tasks.map((task) => (
        <button
          key={task.id}
          class={`lane ${toneOf(task.status)} ${task.critical ? "critical" : ""}`}
          aria-pressed={chosen === task.id}
          title={task.critical ? `${task.title} (${words.span.critical})` : task.title}
          onClick={() => choose(task.id)}
        >
          <span class="name">
            <b>{nameOf(task.assignee)}</b> {!brief && titleOf(task)}
          </span>
          <svg aria-hidden="true">
            {ticks.map((tick) => (
              <line x1={share(tick)} x2={share(tick)} y2="100%" />
            ))}
            {task.spans.map(({ kind, from, to }) => (
              <rect
                class={`span ${spanStyleOf(task, kind)}`}
                x={share(from - run.createdAt)}
                width={share(Math.max(to - from, total / 300))}
              >
                <title>{`${words.span[kind]} ${durationText(to - from)}`}</title>
              </rect>
            ))}
            {marks
              .filter((rule) => rule.task === task.id)
              .map(({ at = 0, kind }) => (
                <circle class="mark" cx={share(Math.min(at - run.createdAt, total))} cy="50%" r="4">
                  <title>{words.rule[kind].title}</title>
                </circle>
              ))}
          </svg>
          <span class="number">{tookText(task) ?? NONE}</span>
          {!brief && <span class="number spent">{task.elsewhere ? NONE : spentText(task)}</span>}
        </button>
      ))}
      <ul class="legend">
        {SPAN_STYLES.filter((style) => usedStyles.has(style)).map((style) => (
          <li class={style}>{words.span[style]}</li>
        ))}
        {marks.length > 0 && <li class="mark">{words.ruleMark}</li>}
      </ul>
    </div>
  );
}
