import type { VNode } from "preact";
import type { ItemField, ListItem, ItemPage, ItemTime } from "../../../runtime/extensions/console-types.js";
import { call, pathOf, useApi } from "../api.js";
import { ChatLink, ChatPicker } from "../components/chats.js";
import { ActionButton, Facts, Search } from "../components/controls.js";
import { Empty, Loaded } from "../components/states.js";
import { useCrew } from "../context.js";
import { timeText } from "../format.js";
import { hrefOf, type Route } from "../route.js";

const COUNT = 50;

export const LIST_NAMES = ["memory", "teammates", "schedules"] as const;
type ListName = (typeof LIST_NAMES)[number];

/** Memory, teammates or schedules. */
export function ItemsPage({ list, query }: { list: ListName; query: Route["query"] }): VNode {
  const { words } = useCrew();
  const { text, chat, offset } = query;
  const answer = useApi<ItemPage>(pathOf(list, { text, chat, offset, count: String(COUNT) }));
  const from = Number(offset ?? 0);
  const filtered = Boolean(text || chat || from);
  const pageAt = (at: number): string => hrefOf(list, { text, chat, offset: at > 0 ? String(at) : "" });
  return (
    <>
      <h1>{words.pages[list]}</h1>
      <div class="row tools">
        <Search text={text} label={words.search} />
        <ChatPicker chat={chat} />
      </div>
      <Loaded answer={answer}>
        {({ items, total }) => (
          <>
            <section class="panel flush">
              {items.map((item) => (
                <Item
                  key={`${item.chat}/${item.key}`}
                  list={list}
                  item={item}
                  reload={() => answer.reload()}
                />
              ))}
              {items.length === 0 && (
                <Empty
                  icon={filtered ? "search" : "box"}
                  {...(filtered ? words.noMatch : words.noItems[list])}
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

function Item({ list, item, reload }: { list: ListName; item: ListItem; reload: () => void }): VNode {
  const { words, toast } = useCrew();
  const { chat, key, text, facts, moments } = item;
  const remove = async (): Promise<void> => {
    await call("DELETE", pathOf(list, { chat, key })).finally(reload);
    toast(words.deleted(key));
  };
  const classes: Record<string, string> = words.classes;
  return (
    <article class="item">
      <h2>{key}</h2>
      <ActionButton class="quiet danger" confirm={words.reallyDelete(key)} act={remove}>
        {words.delete}
      </ActionButton>
      <p class="plain">{text}</p>
      <Facts
        facts={[
          ...Object.entries(facts).map(([name, value]): [string, string] => [
            words.fact[name as ItemField],
            (name === "class" && classes[value]) || value,
          ]),
          ...Object.entries(moments).map(([name, at]): [string, string] => [
            words.fact[name as ItemTime],
            timeText(at, words.locale),
          ]),
          [words.chat, <ChatLink chat={chat} />],
        ]}
      />
    </article>
  );
}
