import type { LogLine, Task } from "../run/state.js";
import type { Ms } from "../support/clock.js";
import type { Span } from "./shapes.js";

/** What a line of the run's log starts. */
const TURNING_POINTS: [RegExp, Span["kind"]][] = [
  [/^(?:started|resumed)/, "working"],
  [/^(?:its dependencies are done|put back)/, "queued"],
  [/^waits for the /, "person"],
  [/^waits for /, "tasks"],
];

/** Where a task's time went, from when it was made until it ended. */
export function spansOf(task: Task, log: readonly LogLine[], now: Ms): Span[] {
  const starts: Omit<Span, "to">[] = [
    { kind: task.needs.length > 0 ? "blocked" : "queued", from: task.createdAt },
  ];
  for (const line of log) {
    if (line.task !== task.id) continue;
    // Another team's bot makes no claim: it is at work once it has the message.
    if (task.foreign && line.post?.content.kind === "task") starts.push({ kind: "working", from: line.at });
    const kind = line.kind === "task" && TURNING_POINTS.find(([words]) => words.test(line.text))?.[1];
    if (kind) starts.push({ kind, from: line.at });
  }
  const end = task.endedAt ?? now;
  // The hosts' clocks may differ.
  return starts.map((span, at) => ({ ...span, to: Math.max(starts[at + 1]?.from ?? end, span.from) }));
}
