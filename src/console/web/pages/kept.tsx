import type { VNode } from "preact";
import type { Fact, Kept, KeptList, Moment, Shelf } from "../../shapes.js";
import { call, pathOf, useApi } from "../api.js";
import { useCrew } from "../context.js";
import { timeText } from "../format.js";
import { Action, ChatFilter, ChatLink, Facts, Search } from "../parts/controls.js";
import { Empty, Loaded } from "../parts/states.js";
import { hrefOf, type Route } from "../route.js";

const COUNT = 50;

/** Memory, teammates or schedules. */
export function KeptPage({ shelf, query }: { shelf: Shelf; query: Route["query"] }): VNode {
  const { words } = useCrew();
  const { text, chat, offset } = query;
  const answer = useApi<KeptList>(pathOf(shelf, { text, chat, offset, count: String(COUNT) }));
  const from = Number(offset ?? 0);
  const filtered = Boolean(text || chat || from);
  const pageAt = (at: number): string => hrefOf(shelf, { text, chat, offset: at > 0 ? String(at) : "" });
  return (
    <>
      <h1>{words.pages[shelf]}</h1>
      <div class="row tools">
        <Search text={text} label={words.search} />
        <ChatFilter chat={chat} />
      </div>
      <Loaded answer={answer}>
        {({ items, total }) => (
          <>
            <section class="panel flush">
              {items.map((item) => (
                <Item
                  key={`${item.chat}/${item.key}`}
                  shelf={shelf}
                  item={item}
                  reload={() => answer.reload()}
                />
              ))}
              {items.length === 0 && (
                <Empty
                  icon={filtered ? "search" : "box"}
                  {...(filtered ? words.noMatch : words.noKept[shelf])}
                />
              )}
            </section>
            <nav class="row pager">
              {items.length > 0 && (
                <span class="hint grow">{words.range(from + 1, from + items.length, total)}</span>
              )}
              {from > 0 && <a href={pageAt(from - COUNT)}>{words.previous}</a>}
              {from + COUNT < total && <a href={pageAt(from + COUNT)}>{words.next}</a>}
            </nav>
          </>
        )}
      </Loaded>
    </>
  );
}

function Item({ shelf, item, reload }: { shelf: Shelf; item: Kept; reload: () => void }): VNode {
  const { words, toast } = useCrew();
  const { chat, key, text, facts, moments } = item;
  const remove = async (): Promise<void> => {
    await call("DELETE", pathOf(shelf, { chat, key })).finally(reload);
    toast(words.deleted(key));
  };
  const classes: Record<string, string> = words.classes;
  return (
    <article class="kept">
      <h2>{key}</h2>
      <Action class="quiet danger" confirm={words.reallyDelete(key)} act={remove}>
        {words.delete}
      </Action>
      <p class="plain">{text}</p>
      <Facts
        facts={[
          ...Object.entries(facts).map(([name, value]): [string, string] => [
            words.fact[name as Fact],
            (name === "class" && classes[value]) || value,
          ]),
          ...Object.entries(moments).map(([name, at]): [string, string] => [
            words.fact[name as Moment],
            timeText(at, words.locale),
          ]),
          [words.chat, <ChatLink chat={chat} />],
        ]}
      />
    </article>
  );
}
