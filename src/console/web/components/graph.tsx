import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { RunView, TaskView } from "../../api-types.js";
import { useCrew } from "../context.js";
import { Avatar, toneOf } from "./controls.js";
import { layOut, NODE_PX } from "./layout.js";
import { tookText } from "./timeline.js";
import { useWidth } from "./width.js";

const MARGIN_PX = 4; // For the ring around a node.
const SLIM_BELOW_PX = 150; // Then the title gets the whole width, above a small avatar.

interface Node extends Pick<TaskView, "id" | "after" | "critical" | "status" | "title" | "assignee"> {
  /** The task that it opens. */
  task: string;
  detail: string;
}

interface Props {
  run: RunView;
  chosen?: string;
  choose: (task: string) => void;
}

/** The request at the top, the answer at the bottom, and each task below those that it follows. */
export function Graph({ run, chosen, choose }: Props): VNode {
  const { words, nameOf, titleOf } = useCrew();
  const [ref, room] = useWidth();
  const [root, ...rest] = run.tasks;
  const nodes = rest.map((task): Node => {
    if (isDown(task)) return { ...task, task: task.id, status: "failed", detail: words.span.down };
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
    nodes.push({ ...own, id: "answer", after, status, title: words.answer, detail: words.state[status] });
  }
  const { width, height, nodeWidth, boxes, edges } = layOut(nodes, room - 2 * MARGIN_PX);
  // A graph that is too wide opens on its middle, where the request is.
  useLayoutEffect(() => {
    ref.current?.scrollTo({ left: (width - room) / 2 + MARGIN_PX });
  }, [width, room]);
  const isCritical = ({ from, to }: (typeof edges)[number]): boolean => from.critical && to.critical;

  return (
    <div class="graph" ref={ref} role="group" aria-label={words.graph}>
      <div style={{ width: `${width}px`, margin: `${MARGIN_PX}px` }}>
        <svg width="100%" height={height} aria-hidden="true">
          {edges
            .toSorted((a, b) => Number(isCritical(a)) - Number(isCritical(b)))
            .map((edge) => (
              <path class={isCritical(edge) ? "edge critical" : "edge"} d={edge.path} />
            ))}
        </svg>
        {boxes.map(({ node, x, y }) => (
          <button
            key={node.id}
            class={`node ${toneOf(node.status)} ${nodeWidth < SLIM_BELOW_PX ? "slim" : ""}`}
            style={{
              left: `${x - nodeWidth / 2}px`,
              top: `${y}px`,
              width: `${nodeWidth}px`,
              height: `${NODE_PX.height}px`,
            }}
            title={`${nameOf(node.assignee)}: ${node.title} (${node.detail})`}
            aria-pressed={chosen === node.task}
            onClick={() => choose(node.task)}
          >
            <Avatar name={nameOf(node.assignee)} />
            <span class="title">{node.title}</span>
            <span class="detail">{node.detail}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

function isDown({ status, spans }: TaskView): boolean {
  return (status === "running" || status === "ready") && spans.at(-1)?.kind === "down";
}

function isAsking({ spans }: TaskView): boolean {
  return spans.at(-1)?.kind === "person";
}
