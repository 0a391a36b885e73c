import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { EvalDraft, RunVotes } from "../../../runtime/extensions/console-types.js";
import type { ChatLine, RunView } from "../../api-types.js";
import { type ApiError, call, pathOf, useApi } from "../api.js";
import { useCrew } from "../context.js";
import { Icon } from "./icon.js";
import { errorText, Loaded } from "./states.js";

const POLL_MS = 5000;

const THUMBS = ["up", "down"] as const;

export function Votes(votes: RunVotes): VNode {
  const words = useCrew().words.feedback;
  return (
    <span class="votes">
      {THUMBS.filter((thumb) => votes[thumb] > 0).map((thumb) => (
        <span
          class={thumb === "down" ? "short" : undefined}
          role="img"
          aria-label={`${words.react[thumb]}: ${votes[thumb]}`}
        >
          <Icon name={`thumb-${thumb}`} /> {votes[thumb]}
        </span>
      ))}
    </span>
  );
}

/** A run's votes and its eval job, for the run's page. Nothing if the server lacks the feature. */
export function RunFeedback({ run }: { run: RunView }): VNode | null {
  const { words, routes } = useCrew();
  const { data } = useApi<RunVotes>(
    routes.includes("votes") ? pathOf("votes", { run: run.id }) : undefined,
    POLL_MS,
  );
  if (!routes.includes("votes")) return null;
  return (
    <div class="row feedback">
      {data &&
        (data.up + data.down > 0 ? <Votes {...data} /> : <span class="hint">{words.feedback.noVotes}</span>)}
      {data?.ofRequester && (
        <span class="hint">{words.feedback.ofRequester[data.ofRequester](run.requester)}</span>
      )}
      <span class="grow" />
      <DraftButton run={run.id} />
    </div>
  );
}

/** The playground's 👍 and 👎 under a bot's message. */
export function Reactions({
  message,
  thumbs,
}: {
  message: string;
  thumbs: NonNullable<ChatLine["thumbs"]>;
}): VNode {
  const { words, toast } = useCrew();
  const react = (thumb: string): void =>
    void call("POST", "playground/react", { message, thumb }).catch((error: ApiError) =>
      toast(errorText(error, words)),
    );
  return (
    <div class="reactions">
      {THUMBS.map((thumb) => (
        <button
          aria-label={words.feedback.react[thumb]}
          aria-pressed={thumbs[thumb]}
          onClick={() => react(thumb)}
        >
          <Icon name={`thumb-${thumb}`} />
        </button>
      ))}
    </div>
  );
}

/** Opens a dialog with the start of an eval job for the run. */
export function DraftButton({ run }: { run: string }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button onClick={() => setOpen(true)}>{useCrew().words.feedback.draft}</button>
      {open && <DraftDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

function DraftDialog({ run, onClose }: { run: string; onClose: () => void }): VNode {
  const words = useCrew().words.feedback;
  const answer = useApi<EvalDraft>(pathOf("eval-draft", { run }));
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="panel draft" aria-label={words.draftTitle} onClose={onClose}>
      <header class="row">
        <h2 class="grow">
          {words.draftTitle} <span class="hint">{words.draftHint}</span>
        </h2>
        <button class="quiet" aria-label={words.close} onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </header>
      <Loaded answer={answer}>{({ yaml }) => <Draft yaml={yaml} />}</Loaded>
    </dialog>
  );
}

function Draft({ yaml }: EvalDraft): VNode {
  const words = useCrew().words.feedback;
  const [status, setStatus] = useState("");
  const text = useRef<HTMLPreElement>(null);
  const url = useMemo(() => URL.createObjectURL(new Blob([yaml], { type: "application/yaml" })), [yaml]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(yaml);
      setStatus(words.copied);
    } catch {
      // Over plain HTTP, only a page on localhost has a clipboard.
      if (text.current) getSelection()?.selectAllChildren(text.current);
      setStatus(words.copyByHand);
    }
  };
  const download = (): void =>
    Object.assign(document.createElement("a"), { href: url, download: "job.yaml" }).click();
  return (
    <>
      <pre ref={text} tabIndex={0}>
        {yaml}
      </pre>
      <footer class="row">
        <span class="hint grow" role="status">
          {status}
        </span>
        <button onClick={() => void copy()}>{words.copy}</button>
        <button class="primary" onClick={download}>
          {words.download}
        </button>
      </footer>
    </>
  );
}
