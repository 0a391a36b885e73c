import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { costText } from "../../../core/cost.js";
import type { RunView, TaskView } from "../../api-types.js";
import { type ApiResult, call, useApi } from "../api.js";
import { useChatName } from "../components/chats.js";
import { ActionButton, Badge, Facts } from "../components/controls.js";
import { RunFeedback } from "../components/feedback.js";
import { Graph } from "../components/graph.js";
import { Icon } from "../components/icon.js";
import { Markdown, TypedText } from "../components/markdown.js";
import { Message } from "../components/message.js";
import { Rules } from "../components/rules.js";
import { Loaded } from "../components/states.js";
import { lengthOf, Timeline } from "../components/timeline.js";
import { Turn } from "../components/turn.js";
import { useCrew } from "../context.js";
import { clockText, countText, durationText, NONE, percentText, timeText } from "../format.js";
import { hrefOf, updateQuery, type Route } from "../route.js";
import { useFigureWords } from "../words/figures.js";

const POLL_MS = 1000;

/** Follows a run until it is archived. */
export function useRun(id: string, everyMs: number): ApiResult<RunView> {
  return useApi<RunView>(`runs/${encodeURIComponent(id)}`, ({ live }) => (live ? everyMs : undefined));
}

export function StopButton({ run, reload }: { run: RunView; reload: () => void }): VNode {
  return (
    <ActionButton key={run.id} class="danger" act={() => call("POST", `runs/${run.id}/stop`).then(reload)}>
      <Icon name="stop" /> {useCrew().words.stop}
    </ActionButton>
  );
}

export function RunPage({ id, query }: { id: string; query: Route["query"] }): VNode {
  const { words } = useCrew();
  const answer = useRun(id, POLL_MS);
  const turn = useRef<HTMLElement>(null);
  const choose = (task: string): void => {
    updateQuery({ task });
    turn.current?.focus({ preventScroll: true });
    turn.current?.scrollIntoView({ block: "nearest" });
  };
  return (
    <>
      <a class="back" href={hrefOf("runs")}>
        ← {words.pages.runs}
      </a>
      <Loaded answer={answer}>
        {(run) => {
          const task = run.tasks.find((known) => known.id === query["task"]) ?? run.tasks[0];
          return (
            <>
              <Head run={run} reload={() => answer.reload()} />
              <RunFeedback run={run} />
              <Rules run={run} choose={choose} />
              <div class="columns">
                <div>
                  <section class="panel">
                    <h2>{words.timeline}</h2>
                    <Timeline run={run} chosen={task?.id} choose={choose} />
                  </section>
                  <section class="panel" ref={turn} tabIndex={-1}>
                    <h2>
                      {words.turn} <span class="hint">{words.pickTask}</span>
                    </h2>
                    {task && <Turn key={task.id} run={run} task={task} />}
                  </section>
                  <Log run={run} />
                </div>
                <div>
                  <section class="panel">
                    <h2>{words.graph}</h2>
                    <Graph run={run} chosen={task?.id} choose={choose} />
                  </section>
                  <Messages run={run} />
                </div>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function Head({ run, reload }: { run: RunView; reload: () => void }): VNode {
  const { words, nameOf, titleOf } = useCrew();
  const chatName = useChatName();
  const retry = async (): Promise<void> => {
    const { id } = await call<{ id: string }>("POST", `runs/${run.id}/retry`);
    location.assign(hrefOf(`runs/${id}`));
  };
  const tookMs = run.until - run.createdAt;
  // On the critical path, a task's waits for others are those others' own time.
  const [longest] = run.tasks
    .filter(({ critical }) => critical)
    .flatMap(({ assignee, spans }) =>
      (["working", "down", "queued", "person"] as const).map((kind) => ({
        text: `${nameOf(assignee)} · ${words.span[kind]}`,
        ms: lengthOf(spans.filter((span) => span.kind === kind)),
      })),
    )
    .toSorted((a, b) => b.ms - a.ms);
  const largest = (of: (spender: RunView | TaskView) => number): string | undefined => {
    const [task] = run.tasks.toSorted((a, b) => of(b) - of(a));
    if (task === undefined || of(run) === 0 || run.tasks.length === 1) return undefined;
    return words.most(`${nameOf(task.assignee)} (${task.id}) ${percentText(of(task) / of(run))}`);
  };
  const handedOut = run.tasks.filter(({ via }) => via !== "request" && via !== "notice").length;
  const { unknown, whyUnknown } = useFigureWords();
  const tile = (value: string, note: string | false | undefined): VNode => (
    <>
      {value} <small>{note}</small>
    </>
  );
  return (
    <>
      <header class="row head">
        <h1>{titleOf(run)}</h1>
        <Badge state={run.outcome ?? run.status} />
        <span class="grow" />
        {run.status === "running" && <StopButton run={run} reload={reload} />}
        {run.retriedBy && <a href={hrefOf(`runs/${run.retriedBy}`)}>{words.retriedBy}</a>}
        {run.canRetry && (
          <ActionButton class="primary" act={retry} conflict={words.retried}>
            <Icon name="retry" /> {words.retry}
          </ActionButton>
        )}
      </header>
      <p class="hint origin">
        {run.schedule === undefined ? run.requester : words.scheduleOf(run.schedule, run.requester)} →{" "}
        {nameOf(run.owner)} · {timeText(run.createdAt, words.locale)} ·{" "}
        <a title={run.place.chat} href={hrefOf("runs", { chat: run.place.chat })}>
          {chatName(run.place.chat)}
        </a>{" "}
        · <span class="mono">{run.id}</span>
        {run.retries && (
          <>
            {" "}
            · <a href={hrefOf(`runs/${run.retries}`)}>{words.retryOf}</a>
          </>
        )}
      </p>
      <Facts
        class="tiles"
        facts={[
          [
            words.took,
            tile(durationText(tookMs), longest && words.most(`${longest.text} ${durationText(longest.ms)}`)),
          ],
          [
            words.tasksDone,
            tile(handedOut === 0 ? NONE : `${run.tasksDone}/${handedOut}`, handedOut === 0 && words.alone),
          ],
          [
            words.tokens,
            tile(
              countText(run.tokens),
              largest(({ tokens }) => tokens),
            ),
          ],
          [
            words.cost,
            tile(
              costText(run.cost, unknown),
              run.cost === null ? whyUnknown(run.unpriced) : largest(({ cost }) => cost ?? 0),
            ),
          ],
        ]}
      />
    </>
  );
}

function Messages({ run }: { run: RunView }): VNode {
  return (
    <section class="panel transcript">
      <h2>{useCrew().words.messages}</h2>
      {run.messages.map(({ at, from, to, text, typed }) => (
        <Message from={from} at={at}>
          <div class="bubble">
            {to && <span class="mention">@{to}</span>}
            {typed ? <TypedText text={text} /> : <Markdown text={text} />}
          </div>
        </Message>
      ))}
    </section>
  );
}

function Log({ run }: { run: RunView }): VNode {
  return (
    <details class="panel log">
      <summary>
        <h2>
          {useCrew().words.log} <span class="hint">{run.log.length}</span>
        </h2>
      </summary>
      <table class="mono">
        <tbody>
          {run.log.map(({ at, task, kind, text }) => (
            <tr class={kind === "rule" ? "short" : undefined}>
              <td class="tight">{clockText(at)}</td>
              <td class="tight">{task}</td>
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
