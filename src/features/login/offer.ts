import { loginBotOf } from "../../config/login-bot.js";
import { CREW_CHAT, ROOT, taskOf } from "../../core/state.js";
import type { Failure } from "../../feishu/port.js";
import { loginScopesOf } from "../../feishu/setup/grants.js";
import { Login } from "../../runtime/access/login.js";
import { executorOf } from "../../runtime/commands.js";
import type { TurnContext } from "../../runtime/feature.js";
import { runIdOf } from "../../runtime/run-id.js";
import { retryFeishuCall } from "../../runtime/turn/feishu-calls.js";
import { findRun } from "../../store/runs.js";
import { scoped } from "../../support/scoped.js";
import { type PendingLogin, pendingSchema, waitCommand } from "./wait.js";
import { LOGIN_WORDS } from "./words.js";

const USABLE_MS_MIN = 60_000; // A link with less time left is replaced.
const DAY_MS = 24 * 3_600_000;

/** Sends the requester a link in their direct chat, and gives the line that tells them so. A turn does it once. */
export const offerLogin = scoped(async (turn: TurnContext): Promise<string> => {
  const isSchedule = turn.run.origin.kind === "trigger";
  const failure = (await loginUnderWay(turn))
    ? undefined
    : await beginLogin(isSchedule ? "schedule" : "request", turn);
  return offerText(failure, turn);
});

export function offerText(failure: Failure | undefined, { crew, wording }: TurnContext): string {
  const words = LOGIN_WORDS[crew.language];
  const bot = wording.nameOf(loginBotOf(crew).id);
  return failure
    ? words.notStarted(failure.detail[crew.language], bot, loginScopesOf(crew))
    : words.offered(bot);
}

/** The requester's login whose link can still be used. */
export async function loginUnderWay({
  store,
  run,
  clock,
  runtime,
}: TurnContext): Promise<PendingLogin | undefined> {
  const { unionId } = run.requester;
  const { version } = await new Login(unionId, runtime).read();
  const { runs } = await store.read(CREW_CHAT);
  return Object.values(runs)
    .filter(({ requester }) => requester.unionId === unionId)
    .map((each) => taskOf(each, ROOT))
    .flatMap(({ executor, state }) =>
      executor.kind === "command" && state !== "ended"
        ? (pendingSchema.safeParse(executor.args).data ?? [])
        : [],
    )
    .find((pending) => pending.version === version && pending.expiresAt - clock.now() > USABLE_MS_MIN);
}

/**
 * Starts a run that posts the link and waits for the person, so that both survive a restart. A request gets one
 * link, however many of its tasks need it, and a person's schedules get one a day.
 */
export async function beginLogin(
  cause: PendingLogin["cause"],
  turn: TurnContext,
): Promise<Failure | undefined> {
  const { crew, store, feishu, run, clock } = turn;
  const { requester } = run;
  const bot = loginBotOf(crew);
  const place = { chat: CREW_CHAT, direct: true };
  const occasion = cause === "schedule" ? `${requester.unionId}/${Math.floor(clock.now() / DAY_MS)}` : run.id;
  const id = runIdOf(store.storedIdOf(bot.id), `login/${occasion}`);
  if (await findRun(store, await store.read(place.chat), id)) return undefined;

  const login = new Login(requester.unionId, turn.runtime);
  const { version } = await login.read();
  const started = await retryFeishuCall(() => feishu.forApp(bot.app).oauth.start(loginScopesOf(crew)), turn);
  if (!started.ok) return started;
  const { deviceCode, link, lifeMs, intervalMs } = started.value;
  const sentAt = clock.now();
  const args = {
    cause,
    version,
    intervalMs,
    expiresAt: sentAt + lifeMs,
    sealed: login.seal({ deviceCode, link }),
  };
  await turn.record(
    {
      type: "requested",
      request: {
        run: id,
        owner: bot.id,
        requester,
        origin: { kind: "person" },
        place,
        messageId: undefined,
        sentAt,
        title: "/login",
        input: "",
        consent: [],
        executor: executorOf(waitCommand, { args }),
      },
    },
    place.chat,
  );
  return undefined;
}
