import type { VNode } from "preact";
import { costText } from "../../../core/cost.js";
import { parseJson } from "../../../support/json.js";
import type { RunView, TaskView, TurnEntry, TurnView } from "../../api-types.js";
import { useApi } from "../api.js";
import { useCrew } from "../context.js";
import { countText } from "../format.js";
import { useFigureWords } from "../words/figures.js";
import { Avatar, Badge, Facts } from "./controls.js";
import { Markdown, TypedText } from "./markdown.js";
import { Loaded } from "./states.js";

const ENDS = ["done", "failed", "timed-out", "cancelled"];

/** One task's turn: what its model was told, what it called, and what that cost. */
export function Turn({ run, task }: { run: RunView; task: TaskView }): VNode {
  const { words, nameOf, titleOf } = useCrew();
  const { unknown } = useFigureWords();
  const turn = useApi<TurnView>(`runs/${run.id}/tasks/${task.id}`, undefined, `${task.steps}/${task.status}`);
  const models = Object.entries(task.usage).map(([model, { input, output, cached }]): [string, string] => [
    model || words.model,
    words.usage(countText(input), countText(cached), countText(output)),
  ]);
  const spent: [string, string][] = [
    [words.tokens, countText(task.tokens)],
    [words.cost, costText(task.cost, unknown)],
    ...models,
  ];
  const awaitsSteps = task.elsewhere === undefined && !ENDS.includes(task.status);
  return (
    <div class="turn">
      <header>
        <Avatar name={nameOf(task.assignee)} />
        <h3>
          {nameOf(task.assignee)} · {titleOf(task)}
        </h3>
        <Badge state={task.status} />
      </header>
      <Facts facts={[[task.id, words.via[task.via]], ...(task.elsewhere ? [] : spent)]} />
      {task.elsewhere && <p class="banner">{words.elsewhere[task.elsewhere]}</p>}
      <Loaded answer={turn}>
        {({ input, report, system, entries, lost }) => (
          <>
            {lost > 0 && <p class="banner">{words.pruned(lost)}</p>}
            {system !== undefined && (
              <CollapsedEntry label={words.system} hint={words.systemIsTodays} text={system} />
            )}
            {system === undefined && input !== "" && (
              <TextEntry label={words.input} text={input} typed={task.typed === "input"} />
            )}
            {entries.map((entry) => (
              <Entry entry={entry} />
            ))}
            {awaitsSteps && entries.length === 0 && <p class="entry hint">{words.noSteps}</p>}
            {report !== undefined && !endsWith(entries, report) && (
              <TextEntry label={words.report} text={report} typed={task.typed === "report"} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function endsWith(entries: TurnEntry[], report: string): boolean {
  const last = entries.at(-1);
  return last?.kind === "reply" && last.text.trim() === report;
}

function Entry({ entry }: { entry: TurnEntry }): VNode {
  const { words } = useCrew();
  if (entry.kind === "reply") return <TextEntry label={words.entry.reply} text={entry.text} />;
  if (entry.kind !== "call")
    return <CollapsedEntry label={entry.name ?? words.entry[entry.kind]} text={entry.text} />;
  const args = parseJson(entry.arguments);
  return (
    <details class={entry.result?.startsWith("Error: ") ? "entry call bad" : "entry call"}>
      <summary>
        <b class="mono">{entry.name}</b>
        <span>{entry.arguments.slice(0, 200)}</span>
      </summary>
      <pre>{args === undefined ? entry.arguments : JSON.stringify(args, undefined, 2)}</pre>
      <h4>{words.result}</h4>
      <pre>{entry.result ?? words.noResult}</pre>
    </details>
  );
}

function CollapsedEntry({ label, hint, text }: { label: string; hint?: string; text: string }): VNode {
  return (
    <details class="entry">
      <summary>
        <b>{label}</b>
        <span>{hint ?? text.replace(/^<\/?[\w-]+[ >].*$/gm, "").slice(0, 200)}</span>
      </summary>
      <pre>{text}</pre>
    </details>
  );
}

function TextEntry({ label, text, typed }: { label: string; text: string; typed?: boolean }): VNode {
  return (
    <div class="entry said">
      <b>{label}</b>
      {typed ? <TypedText text={text} /> : <Markdown text={text} />}
    </div>
  );
}
