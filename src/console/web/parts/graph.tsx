import type { VNode } from "preact";
import type { RunView, TaskView } from "../../shapes.js";
import { useCrew } from "../context.js";
import { Avatar, toneOf } from "./controls.js";
import { tookText } from "./timeline.js";
import { useWidth } from "./width.js";

const NODE_PX = { widthMin: 132, widthMax: 200, height: 52, gapX: 12, gapY: 30 };
const ANSWER = "answer";

interface Node extends Pick<TaskView, "id" | "after" | "critical" | "status" | "title" | "assignee"> {
  /** The task that it opens. */
  task: string;
  detail: string;
}

interface Box {
  node: Node;
  x: number;
  y: number;
  width: number;
}

interface Props {
  run: RunView;
  chosen?: string;
  choose: (task: string) => void;
  /** A bot whose process is known to be gone. */
  dead?: string;
}

/** The request at the top, the answer at the bottom, and each task below those that it follows. */
export function Graph({ run, chosen, choose, dead }: Props): VNode {
  const { words, nameOf, titleOf } = useCrew();
  const [ref, width] = useWidth();
  const [root, ...rest] = run.tasks;
  const nodes = rest.map((task): Node => {
    if (task.assignee === dead && task.status === "running")
      return { ...task, task: task.id, status: "failed", detail: words.dead };
    return {
      ...task,
      task: task.id,
      detail: [words.state[task.status], tookText(task)].filter(Boolean).join(" · "),
    };
  });
  if (root) {
    const own = { ...root, task: root.id, title: titleOf(root) };
    const status = root.status === "waiting" && !isAsking(root) ? "blocked" : root.status;
    nodes.unshift({ ...own, status: "done", assignee: run.requester, detail: words.request });
    const after = run.last.length > 0 ? run.last : [root.id];
    nodes.push({ ...own, id: ANSWER, after, status, title: words.answer, detail: words.state[status] });
  }
  const boxes = layOut(nodes, width);
  const height = (boxes.at(-1)?.y ?? 0) + NODE_PX.height;
  const edges = boxes.flatMap((to) =>
    boxes
      .filter((from) => to.node.after.includes(from.node.id))
      .map((from) => ({ from, to, critical: from.node.critical && to.node.critical })),
  );

  return (
    <div class="graph" ref={ref} style={{ height: `${height}px` }} role="group" aria-label={words.graph}>
      <svg width="100%" height={height} aria-hidden="true">
        {edges
          .toSorted((a, b) => Number(a.critical) - Number(b.critical))
          .map(({ from, to, critical }) => (
            <path class={critical ? "edge critical" : "edge"} d={curveOf(from, to)} />
          ))}
      </svg>
      {boxes.map(({ node, x, y, width: wide }) => (
        <button
          key={node.id}
          class={`node ${toneOf(node.status)}`}
          style={{ left: `${x}px`, top: `${y}px`, width: `${wide}px`, height: `${NODE_PX.height}px` }}
          title={`${nameOf(node.assignee)}: ${node.title}`}
          aria-pressed={chosen === node.task}
          onClick={() => choose(node.task)}
        >
          <Avatar name={nameOf(node.assignee)} />
          <span class="title">{node.title}</span>
          <span class="detail">{node.detail}</span>
        </button>
      ))}
    </div>
  );
}

function isAsking({ spans }: TaskView): boolean {
  return spans.at(-1)?.kind === "person";
}

/** A level that is too wide goes on in the next row. */
function layOut(nodes: Node[], room: number): Box[] {
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    const after = nodes.find((node) => node.id === id)?.after ?? [];
    const depth = depths.get(id) ?? Math.max(-1, ...after.map(depthOf)) + 1;
    depths.set(id, depth);
    return depth;
  };
  const levels: Node[][] = [];
  // The answer comes below everything, also what it does not wait for.
  for (const node of nodes) (levels[node.id === ANSWER ? levels.length : depthOf(node.id)] ??= []).push(node);

  const { widthMin, widthMax, height, gapX, gapY } = NODE_PX;
  const perRow = Math.max(Math.floor((room + gapX) / (widthMin + gapX)), 1);
  const rows = levels.flatMap((level) =>
    Array.from({ length: Math.ceil(level.length / perRow) }, (_, at) =>
      level.slice(at * perRow, (at + 1) * perRow),
    ),
  );
  const width = Math.min((room + gapX) / Math.max(...rows.map((row) => row.length)) - gapX, widthMax);
  return rows.flatMap((row, down) => {
    const left = (room - row.length * (width + gapX) + gapX) / 2;
    return row.map((node, along) => ({
      node,
      x: left + along * (width + gapX),
      y: down * (height + gapY),
      width,
    }));
  });
}

function curveOf(from: Box, to: Box): string {
  const [x1, y1, x2, y2] = [from.x + from.width / 2, from.y + NODE_PX.height, to.x + to.width / 2, to.y];
  // It turns in the first gap and then runs straight down, so that long edges stay apart from the rows between.
  const [middle, turned] = [y1 + NODE_PX.gapY / 2, y1 + NODE_PX.gapY];
  return `M${x1} ${y1}C${x1} ${middle + 6} ${x2} ${middle - 6} ${x2} ${turned}V${y2}`;
}
