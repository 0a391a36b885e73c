import type { VNode } from "preact";
import type { RunView } from "../../api-types.js";
import { useCrew } from "../context.js";
import { Icon } from "./icon.js";
import { Markdown } from "./markdown.js";

const KINDS_BY_SEVERITY = [
  "timed-out",
  "reported",
  "cancelled",
  "crash",
  "note",
  "named",
  "subagent",
  "other",
] as const;

/** Lists where a rule applied in a run, grouped by kind, with advice for each kind. */
export function Rules({ run, choose }: { run: RunView; choose: (task: string) => void }): VNode | null {
  const { words, nameOf, titleOf, playground } = useCrew();
  const kinds = KINDS_BY_SEVERITY.filter((kind) => run.rules.some((rule) => rule.kind === kind));
  if (kinds.length === 0) return null;
  return (
    <section class="panel rules">
      <h2>
        <Icon name="alert" /> {words.rules}
      </h2>
      {kinds.map((kind) => (
        <div key={kind} class="rule">
          <h3>{words.rule[kind].title}</h3>
          <ul>
            {run.rules
              .filter((rule) => rule.kind === kind)
              .map(({ task: id, text }) => {
                const task = run.tasks.find((known) => known.id === id);
                return (
                  <li>
                    <button class="link" onClick={() => choose(id)}>
                      {task ? `${nameOf(task.assignee)} · ${titleOf(task)}` : id}
                    </button>
                    <Markdown text={kind === "named" ? words.tagsOf(text) : text} />
                  </li>
                );
              })}
          </ul>
          {(kind !== "cancelled" || run.canRetry) && (
            <div class="hint">
              <Markdown text={kind === "crash" && playground ? words.crashByKill : words.rule[kind].next} />
            </div>
          )}
        </div>
      ))}
    </section>
  );
}
