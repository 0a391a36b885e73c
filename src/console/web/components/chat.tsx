import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { oneLine } from "../../../support/text.js";
import type { ChatLine } from "../../api-types.js";
import { useCrew } from "../context.js";
import { CardChart } from "./card-chart.js";
import { ActionButton } from "./controls.js";
import { Reactions } from "./feedback.js";
import { Icon } from "./icon.js";
import { Markdown, TypedText } from "./markdown.js";
import { Message } from "./message.js";

const FOLLOW_PX = 80; // New messages scroll the list only within this distance of its end.
const QUOTE_LENGTH_MAX = 48;
const TONES = { working: "busy", waiting: "warn", good: "good", bad: "bad", over: "idle" };

type Press = (card: string, label: string) => Promise<unknown>;

/** `children` are shown while the chat is empty. */
export function Chat({
  lines,
  press,
  children,
}: {
  lines: ChatLine[];
  press: Press;
  children: ComponentChildren;
}): VNode {
  const { words } = useCrew();
  const list = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const own = lines.findLast(({ fromBot }) => !fromBot)?.id;
  useLayoutEffect(() => void (following.current = true), [own]);
  // A pressed example or card button is removed, and the keyboard focus would be lost with it.
  const keepFocus = ({ target }: MouseEvent): void => {
    if (target instanceof Element && target.closest("button")) list.current?.focus({ preventScroll: true });
  };
  useLayoutEffect(() => {
    if (following.current && lines.length > 0) list.current?.scrollTo(0, list.current.scrollHeight);
  });

  return (
    <div
      class="lines"
      ref={list}
      role="log"
      tabIndex={0}
      aria-label={words.messages}
      onClick={keepFocus}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
      }}
    >
      {lines.length === 0 && children}
      {lines.map(({ id, at, sender, fromBot, text, mentions, parent, seen, thumbs, preview, card }) => {
        const quoted = lines.find((line) => line.id === parent);
        const Text = fromBot ? Markdown : TypedText;
        return (
          <Message key={id} from={sender} at={at} mine={!fromBot}>
            {card ? (
              <Card card={card} text={text} press={(label) => press(id, label)} />
            ) : (
              <div class="bubble">
                {quoted && (
                  <p class="quote">
                    {quoted.sender}: {excerptOf(quoted)}
                  </p>
                )}
                <Text text={text} mentions={mentions} />
                {preview && <pre class="preview">{preview}</pre>}
                {thumbs && <Reactions message={id} thumbs={thumbs} />}
                {seen && (
                  <span class="seen">
                    <Icon name="check" /> {words.seen}
                  </span>
                )}
              </div>
            )}
          </Message>
        );
      })}
    </div>
  );
}

function excerptOf({ text, fromBot }: ChatLine): string {
  return oneLine(fromBot ? text.replace(/[*`]/g, "") : text, QUOTE_LENGTH_MAX);
}

function Card({
  card,
  text,
  press,
}: {
  card: NonNullable<ChatLine["card"]>;
  text: string;
  press: (label: string) => Promise<unknown>;
}): VNode {
  return (
    <div class={`bubble card ${TONES[card.tone]}`}>
      {card.title && <h3>{card.title}</h3>}
      {text && <Markdown text={text} />}
      {card.charts.map((chart) => (
        <CardChart chart={chart} />
      ))}
      {card.buttons.length > 0 && (
        <div class="row">
          {card.buttons.map((label) => (
            <ActionButton key={label} act={() => press(label)}>
              {label}
            </ActionButton>
          ))}
        </div>
      )}
    </div>
  );
}
