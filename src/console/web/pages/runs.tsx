import type { VNode } from "preact";
import type { RunList } from "../../api-types.js";
import { pathOf, useApi } from "../api.js";
import { ChatLink, ChatPicker, useChatName } from "../components/chats.js";
import { Badge, Search } from "../components/controls.js";
import { Empty, Loaded } from "../components/states.js";
import { useCrew } from "../context.js";
import { countText, durationText, NONE, timeText } from "../format.js";
import { hrefOf, updateQuery, type Route } from "../route.js";

const POLL_MS = 2000;
const FILTERED_POLL_MS = 10_000; // A search may read the whole archive.
const STATUSES = ["running", "done", "partial", "failed", "timed-out", "stopped"] as const;

export function RunsPage({ query }: { query: Route["query"] }): VNode {
  const { words, playground } = useCrew();
  const chatName = useChatName();
  const { text, status, kind, chat, cursor } = query;
  const filtered = Boolean(text || status || kind || chat);
  const every = filtered && status !== "running" ? FILTERED_POLL_MS : POLL_MS;
  const answer = useApi<RunList>(
    pathOf("runs", { text, status, kind, chat, cursor }),
    cursor ? undefined : every,
  );
  const nothing = filtered || cursor ? words.noMatch : playground ? words.noRunsYet : words.noRuns;
  return (
    <>
      <h1>{words.pages.runs}</h1>
      <div class="row tools">
        <Search text={text} label={words.searchRuns} />
        <select
          aria-label={words.status}
          value={status ?? ""}
          onChange={(event) => updateQuery({ status: event.currentTarget.value, cursor: undefined })}
        >
          <option value="">{words.anyStatus}</option>
          {STATUSES.map((one) => (
            <option value={one}>{words.state[one]}</option>
          ))}
        </select>
        <select
          aria-label={words.kind}
          value={kind ?? ""}
          onChange={(event) => updateQuery({ kind: event.currentTarget.value, cursor: undefined })}
        >
          <option value="">{words.listedKinds}</option>
          {Object.entries(words.kinds).map(([one, name]) => (
            <option value={one}>{name}</option>
          ))}
        </select>
        <ChatPicker chat={chat} />
      </div>
      <Loaded answer={answer}>
        {(list) => (
          <>
            {list.unreadable && (
              <p class="hint" role="alert">
                {words.unreadableChats(list.unreadable.map(chatName).join(", "))}
              </p>
            )}
            <section class="panel flush">
              {list.runs.length > 0 ? (
                <Table {...list} />
              ) : (
                <Empty icon={filtered ? "search" : "graph"} {...nothing} />
              )}
            </section>
            <nav class="row pager">
              {cursor && <a href={hrefOf("runs", { text, status, kind, chat })}>{words.newest}</a>}
              {list.cursor && <a href={hrefOf("runs", { ...query, cursor: list.cursor })}>{words.older}</a>}
            </nav>
          </>
        )}
      </Loaded>
    </>
  );
}

function Table({ runs }: RunList): VNode {
  const { words, nameOf, titleOf } = useCrew();
  return (
    <table class="runs">
      <thead>
        <tr>
          <th>{words.request}</th>
          <th>{words.status}</th>
          <th class="wide">{words.fromTo}</th>
          <th class="wide">{words.chat}</th>
          <th class="wide number">{words.tasks}</th>
          <th class="wide number">{words.tokens}</th>
          <th class="wide number">{words.took}</th>
          <th class="number">{words.started}</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td class="request">
              <a href={hrefOf(`runs/${run.id}`)}>{titleOf(run)}</a>
              {run.kind && run.kind !== "request" && <small class="hint">{words.kinds[run.kind]}</small>}
            </td>
            <td class="tight">
              <Badge state={run.outcome ?? run.status} />
            </td>
            <td class="wide tight">
              {run.requester} → {nameOf(run.owner)}
            </td>
            <td class="wide tight">
              <ChatLink chat={run.place.chat} />
            </td>
            <td class={`wide number ${run.status !== "running" && run.tasksDone < run.tasks ? "short" : ""}`}>
              {run.tasks === 0 ? NONE : `${run.tasksDone}/${run.tasks}`}
            </td>
            <td class="wide number">{countText(run.tokens)}</td>
            <td class="wide number">{durationText((run.endedAt ?? Date.now()) - run.createdAt)}</td>
            <td class="number">{timeText(run.createdAt, words.locale)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
