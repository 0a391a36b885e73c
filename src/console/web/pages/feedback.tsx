import type { VNode } from "preact";
import type { FeedbackList } from "../../../runtime/extensions/console-types.js";
import { pathOf, useApi } from "../api.js";
import { ChatLink, ChatPicker } from "../components/chats.js";
import { Badge } from "../components/controls.js";
import { DraftButton, Votes } from "../components/feedback.js";
import { Empty, Loaded } from "../components/states.js";
import { useCrew } from "../context.js";
import { NONE, timeText } from "../format.js";
import { hrefOf, type Route, updateQuery } from "../route.js";

const POLL_MS = 10_000;

export function FeedbackPage({ query }: { query: Route["query"] }): VNode {
  const { words } = useCrew();
  const { only, chat, cursor } = query;
  const answer = useApi<FeedbackList>(
    pathOf("feedback", { only, chat, cursor }),
    cursor ? undefined : POLL_MS,
  );
  const nothing = only || chat || cursor ? words.feedback.noMatch : words.feedback.none;
  return (
    <>
      <h1>{words.pages.feedback}</h1>
      <div class="row tools">
        <select
          aria-label={words.feedback.show}
          value={only ?? ""}
          onChange={(event) => updateQuery({ only: event.currentTarget.value, cursor: undefined })}
        >
          <option value="">{words.feedback.all}</option>
          <option value="disliked">{words.feedback.disliked}</option>
        </select>
        <ChatPicker chat={chat} />
      </div>
      <Loaded answer={answer}>
        {(list) => (
          <>
            <section class="panel flush">
              {list.runs.length > 0 ? (
                <Table {...list} />
              ) : (
                <Empty icon="check" {...(list.cursor ? words.feedback.noneYet : nothing)} />
              )}
            </section>
            <nav class="row pager">
              {cursor && <a href={hrefOf("feedback", { only, chat })}>{words.newest}</a>}
              {list.cursor && (
                <a href={hrefOf("feedback", { only, chat, cursor: list.cursor })}>{words.older}</a>
              )}
            </nav>
          </>
        )}
      </Loaded>
    </>
  );
}

function Table({ runs }: FeedbackList): VNode {
  const { words, nameOf, titleOf } = useCrew();
  return (
    <table class="runs">
      <thead>
        <tr>
          <th>{words.request}</th>
          <th>{words.feedback.votes}</th>
          <th>{words.status}</th>
          <th class="wide">{words.fromTo}</th>
          <th class="wide">{words.chat}</th>
          <th class="wide number">{words.started}</th>
          <th class="wide" />
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td class="request">
              <a href={hrefOf(`runs/${run.id}`)}>{titleOf(run)}</a>
            </td>
            <td class="tight">{run.up + run.down > 0 ? <Votes {...run} /> : NONE}</td>
            <td class="tight">
              <Badge state={run.outcome} />
            </td>
            <td class="wide tight">
              {run.requester} → {nameOf(run.owner)}
            </td>
            <td class="wide tight">
              <ChatLink chat={run.place.chat} />
            </td>
            <td class="wide number">{timeText(run.createdAt, words.locale)}</td>
            <td class="wide tight action">
              <DraftButton run={run.id} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
