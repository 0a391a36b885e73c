import type { VNode } from "preact";
import { isForOthers } from "../../../protocol/ignored.js";
import type { BotView } from "../../api-types.js";
import { useApi } from "../api.js";
import { useChatName } from "../components/chats.js";
import { Avatar, Badge, Facts } from "../components/controls.js";
import { Markdown } from "../components/markdown.js";
import { Empty, Loaded } from "../components/states.js";
import { useCrew } from "../context.js";
import { NONE, timeText } from "../format.js";

const POLL_MS = 2000;

export function CrewPage(): VNode {
  const { words } = useCrew();
  return (
    <>
      <h1>{words.pages.crew}</h1>
      <Loaded answer={useApi<BotView[]>("crew", POLL_MS)}>
        {(bots) => (
          <>
            {bots.every(({ connection }) => connection === "subagent") && (
              <div class="banner">
                <Markdown text={words.noApps} />
              </div>
            )}
            <div class="bots">
              {bots.map((bot) => (
                <Bot key={bot.id} bot={bot} />
              ))}
            </div>
            <Ignored bots={bots} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Bot({ bot }: { bot: BotView }): VNode {
  const { words, playground } = useCrew();
  const { id, name, connection, detail, lastError } = bot;
  // The playground starts its bots itself.
  const advice = connection === "connected" || playground ? undefined : words.connection[connection](id);
  const ofProcess: [string, string | number][] = [
    [words.turns, bot.turns ?? NONE],
    [words.queued, bot.queued ?? NONE],
    [words.upSince, bot.startedAt ? `${timeText(bot.startedAt, words.locale)} · pid ${bot.pid}` : NONE],
    ...(bot.host === undefined ? [] : [[words.host, bot.host] satisfies [string, string]]),
    [words.lastError, lastError ? timeText(lastError.at, words.locale) : words.none],
  ];
  return (
    <section class="panel bot">
      <header>
        <Avatar name={name} />
        <div>
          <h2>{name}</h2>
          <p class="hint">
            <span class="mono">{id}</span> · {bot.lead ? words.lead : words.worker}
          </p>
        </div>
        <Badge state={connection} />
      </header>
      {bot.description && <p class="about">{bot.description}</p>}
      <Facts
        class="pairs"
        facts={[
          [words.model, bot.models.join(" → ") || words.noModel],
          ...(connection === "subagent" ? [] : ofProcess),
        ]}
      />
      {lastError && <p class="banner bad">{lastError.text}</p>}
      {advice && (
        <div class="banner">
          {detail && <p>{detail}</p>}
          <Markdown text={advice} />
        </div>
      )}
    </section>
  );
}

function Ignored({ bots }: { bots: BotView[] }): VNode {
  const { words } = useCrew();
  const rows = bots
    .flatMap(({ name, ignored }) => ignored.map((message) => ({ name, ...message })))
    .toSorted((a, b) => b.at - a.at);
  const [requests, forOthers] = [rows.filter((row) => !isForOthers(row)), rows.filter(isForOthers)];
  return (
    <>
      <section class="panel ignored">
        <h2>{words.ignored}</h2>
        {requests.length === 0 ? (
          <Empty icon="check" {...words.noIgnored} />
        ) : (
          <IgnoredTable rows={requests} />
        )}
      </section>
      {forOthers.length > 0 && (
        <section class="panel">
          <h2>{words.forOthers}</h2>
          <IgnoredTable rows={forOthers} />
        </section>
      )}
    </>
  );
}

function IgnoredTable({ rows }: { rows: (BotView["ignored"][number] & { name: string })[] }): VNode {
  const { words } = useCrew();
  const chatName = useChatName();
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {[words.time, words.bot, words.reason, words.chat, words.message].map((head) => (
              <th>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ at, name, reason, code = "", subject = "", chat, messageId }) => (
            <tr>
              <td class="tight">{timeText(at, words.locale)}</td>
              <td class="tight">{name}</td>
              <td class="reason">{words.reasons[code]?.(subject) ?? reason}</td>
              <td class="tight" title={chat}>
                {chatName(chat)}
              </td>
              <td class="tight mono hint">{messageId}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
