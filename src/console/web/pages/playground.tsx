import type { VNode } from "preact";
import type { ChatView } from "../../api-types.js";
import { type ApiError, call, useApi } from "../api.js";
import { Chat } from "../components/chat.js";
import { Composer } from "../components/composer.js";
import { ActionButton, Avatar, Badge } from "../components/controls.js";
import { Graph } from "../components/graph.js";
import { Icon } from "../components/icon.js";
import { Markdown } from "../components/markdown.js";
import { Empty, errorText, Loaded } from "../components/states.js";
import { Timeline } from "../components/timeline.js";
import { useCrew } from "../context.js";
import { hrefOf } from "../route.js";
import { StopButton, useRun } from "./run.js";

const POLL_MS = 400;

export function PlaygroundPage(): VNode {
  const { words, names, toast } = useCrew();
  const chat = useApi<ChatView>("playground", POLL_MS);
  const examples = "analyst" in names && "writer" in names ? words.officeExamples : words.examples;
  const say = async (text: string): Promise<boolean> => {
    try {
      const { taken } = await call<{ taken: boolean }>("POST", "playground/say", { text });
      if (!taken) toast(words.notTaken);
      chat.reload();
      return true;
    } catch (error) {
      toast(errorText(error as ApiError, words));
      return false;
    }
  };
  const press = async (card: string, label: string): Promise<void> => {
    const answer = await call<{ toast?: string }>("POST", "playground/press", { card, label });
    if (answer.toast) toast(answer.toast);
    chat.reload();
  };

  return (
    <Loaded answer={chat}>
      {(view) => (
        <div class="playground">
          <section class="panel room">
            <header>
              <div>
                <h1>{words.group}</h1>
                <p class="hint">{view.scripted ? words.scripted : words.realModel}</p>
              </div>
              <span class="avatars" title={Object.values(names).join(", ")}>
                {Object.values(names).map((name) => (
                  <Avatar name={name} />
                ))}
              </span>
            </header>
            <Chat lines={view.lines} press={press}>
              <div class="welcome">
                <h2>{words.welcome.title}</h2>
                <Markdown text={view.ready ? words.welcome.next : words.starting} />
                {examples.map(({ text, shows }) => (
                  <ActionButton key={text} class="example" disabled={!view.ready} act={() => say(text)}>
                    <b>{text}</b>
                    <span class="hint">{shows}</span>
                  </ActionButton>
                ))}
              </div>
            </Chat>
            {view.lines.length > 0 && (
              <div class="examples">
                {examples.map(({ text }) => (
                  <ActionButton key={text} class="chip" act={() => say(text)}>
                    {text}
                  </ActionButton>
                ))}
              </div>
            )}
            <Composer say={say} disabled={!view.ready} />
          </section>
          <aside class="panel beside">
            {view.run === undefined ? <Empty icon="graph" {...words.noGraph} /> : <LatestRun id={view.run} />}
            <KillWorker view={view} reload={() => chat.reload()} />
          </aside>
        </div>
      )}
    </Loaded>
  );
}

function LatestRun({ id }: { id: string }): VNode {
  const { words } = useCrew();
  const answer = useRun(id, POLL_MS);
  const open = (task: string): void => location.assign(hrefOf(`runs/${id}`, { task }));
  return (
    <div class="latest">
      <Loaded answer={answer}>
        {(run) => (
          <>
            <header class="row">
              <h2>{words.graph}</h2>
              <Badge state={run.status} />
              <span class="grow" />
              {run.status === "running" && <StopButton run={run} reload={() => answer.reload()} />}
              <a href={hrefOf(`runs/${id}`)}>{words.details}</a>
            </header>
            <Graph run={run} choose={open} />
            <Timeline run={run} choose={open} brief />
          </>
        )}
      </Loaded>
    </div>
  );
}

function KillWorker({ view: { killable, killed }, reload }: { view: ChatView; reload: () => void }): VNode {
  const { words, nameOf } = useCrew();
  const hints = [
    killed && (killed.back ? words.revived : words.killed)(nameOf(killed.bot)),
    killable && words.killReady(nameOf(killable)),
  ];
  return (
    <footer class="kill-worker">
      <ActionButton
        class="danger"
        disabled={killable === undefined}
        act={() => call("POST", "playground/kill").then(reload)}
      >
        <Icon name="bolt" /> {words.kill}
      </ActionButton>
      <p class="hint" role="status">
        {hints.filter(Boolean).join(" ") || words.killIdle}
      </p>
    </footer>
  );
}
