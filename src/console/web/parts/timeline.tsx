import type { VNode } from "preact";
import type { RunView, Span, TaskView } from "../../shapes.js";
import { useCrew } from "../context.js";
import { costText, countText, durationText, NONE, roundUpMs } from "../format.js";
import { toneOf } from "./controls.js";

const KINDS: Span["kind"][] = ["working", "queued", "person", "tasks", "blocked"];
const TICKS_MAX = 4;

export function lengthOf(spans: Span[]): number {
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}

/** Undefined for a task that has not begun in this run. */
export function tookText({ spans }: TaskView): string | undefined {
  const own = spans.filter(({ kind }) => kind !== "blocked");
  return own.length === 0 ? undefined : durationText(lengthOf(own));
}

interface Props {
  run: RunView;
  chosen?: string;
  choose: (task: string) => void;
  /** Without titles and spending. */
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
          title={task.critical ? `${task.title} (${words.critical})` : task.title}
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
                class={`span ${kind}`}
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
          {!brief && (
            <span class="number spent">
              {run.cost === null ? countText(task.tokens) : costText(task.cost)}
            </span>
          )}
        </button>
      ))}
      <ul class="legend">
        <li class="critical">{words.critical}</li>
        {KINDS.filter((kind) => spans.some((span) => span.kind === kind)).map((kind) => (
          <li class={kind}>{words.span[kind]}</li>
        ))}
        {marks.length > 0 && <li class="mark">{words.ruleMark}</li>}
      </ul>
    </div>
  );
}
