import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Outcome } from "../../../core/summary.js";
import type { Connection, TaskView } from "../../api-types.js";
import type { ApiError } from "../api.js";
import { useCrew } from "../context.js";
import { updateQuery } from "../route.js";
import { Icon } from "./icon.js";
import { rememberClick, useSettled } from "./settled.js";
import { errorText } from "./states.js";

const TYPING_MS = 250;
const HUES = 6;

type State = TaskView["status"] | Outcome | Connection;

const TONES: Partial<Record<State, string>> = {
  done: "good",
  connected: "good",
  running: "busy",
  awaited: "busy",
  connecting: "busy",
  waiting: "warn",
  partial: "warn",
  reconnecting: "warn",
  "timed-out": "bad",
  failed: "bad",
  stopped: "bad",
  unresponsive: "bad",
};

export function toneOf(state: State): string {
  return TONES[state] ?? "idle";
}

export function Badge({ state }: { state: State }): VNode {
  return <span class={`badge ${toneOf(state)}`}>{useCrew().words.state[state]}</span>;
}

/** A crew bot has a colour of its own. Anyone else is grey. */
export function Avatar({ name }: { name: string }): VNode {
  const at = Object.values(useCrew().names).indexOf(name);
  return (
    <span class={at < 0 ? "avatar" : `avatar hue-${at % HUES}`} aria-hidden="true">
      {/[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase()}
    </span>
  );
}

interface ActionButtonProps {
  act: () => Promise<unknown>;
  class?: string;
  disabled?: boolean;
  /** A question to confirm first. */
  confirm?: string;
  /** Shown if the server answers 409. */
  conflict?: string;
  children: ComponentChildren;
}

/** A button that calls the server: once at a time, only for a click that was meant for it, and with any failure shown. */
export function ActionButton({
  act,
  confirm: question,
  conflict,
  children,
  ...rest
}: ActionButtonProps): VNode {
  const { words, toast } = useCrew();
  const [busy, setBusy] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const settled = useSettled(button);
  const press = (click: MouseEvent): void => {
    // `detail` counts the clicks of a double click. It is 0 for a key, which only reaches the focused button.
    if (busy || click.detail > 1) return;
    if (click.detail > 0 && !settled) return toast(words.unsettled);
    rememberClick(click);
    if (question !== undefined && !confirm(question)) return;
    setBusy(true);
    void act()
      .catch((error: ApiError) => toast((error.status === 409 && conflict) || errorText(error, words)))
      .finally(() => setBusy(false));
  };
  return (
    <button {...rest} ref={button} aria-busy={busy} aria-disabled={!settled} onClick={press}>
      {children}
    </button>
  );
}

/** A search box that keeps its value in the address, as `text`. */
export function Search({ text = "", label }: { text?: string; label: string }): VNode {
  const [typed, setTyped] = useState(text);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(text);
  }, [text]);
  useEffect(() => {
    if (typed.trim() === text) return undefined;
    const timer = setTimeout(
      () => updateQuery({ text: typed.trim(), cursor: undefined, offset: undefined }),
      TYPING_MS,
    );
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        maxLength={200}
        aria-label={label}
        placeholder={label}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
}

export function Facts({
  facts,
  class: kind = "facts",
}: {
  facts: [string, ComponentChildren][];
  class?: string;
}): VNode {
  return (
    <dl class={kind}>
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
