import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { ChatList } from "../../api-types.js";
import { useApi } from "../api.js";
import { useCrew } from "../context.js";
import { updateQuery } from "../route.js";

const POLL_MS = 30_000;
const ID_LENGTH_MAX = 12;

const ChatsContext = createContext<ChatList["chats"]>([]);

/** Loads the chats once for all the components inside it. */
export function ChatsProvider({ children }: { children: ComponentChildren }): VNode {
  const { data } = useApi<ChatList>("chats", POLL_MS);
  return <ChatsContext.Provider value={data?.chats ?? []}>{children}</ChatsContext.Provider>;
}

/** Gives a chat's name, or a short form of its id if the name is not known. */
export function useChatName(): (chat: string) => string {
  const chats = useContext(ChatsContext);
  return (chat) =>
    chats.find(({ id }) => id === chat)?.name ??
    (chat.length > ID_LENGTH_MAX ? `${chat.slice(0, 3)}…${chat.slice(-6)}` : chat);
}

function showOnly(chat: string): void {
  updateQuery({ chat, cursor: undefined, offset: undefined });
}

/** Picks the chat that the page shows, and keeps it in the address, as `chat`. */
export function ChatPicker({ chat = "" }: { chat?: string }): VNode {
  const { words } = useCrew();
  const nameOf = useChatName();
  const known = useContext(ChatsContext).map(({ id }) => id);
  const ids = chat === "" || known.includes(chat) ? known : [chat, ...known];
  return (
    <select
      class="chats"
      aria-label={words.chat}
      value={chat}
      onChange={(event) => showOnly(event.currentTarget.value)}
    >
      <option value="">{words.allChats}</option>
      {ids.map((id) => (
        <option key={id} value={id}>
          {nameOf(id)}
        </option>
      ))}
    </select>
  );
}

/** A chat's name, which narrows the list to that chat. */
export function ChatLink({ chat }: { chat: string }): VNode {
  const name = useChatName()(chat);
  return (
    <button
      class="link chat-name"
      title={`${useCrew().words.onlyChat}: ${name} (${chat})`}
      onClick={() => showOnly(chat)}
    >
      {name}
    </button>
  );
}
