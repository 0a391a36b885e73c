import { type Request, Router } from "express";
import { z } from "zod";
import type { Run } from "../core/state.js";
import { OUTCOMES, RUN_KINDS } from "../core/summary.js";
import { chatNames } from "../runtime/chat-names.js";
import { retryRun, stopRun } from "../runtime/engine/operator-actions.js";
import { countParam, HttpError, idParam, parseInput, searchParam } from "../runtime/extensions/console.js";
import { fromFeatures } from "../runtime/hooks.js";
import { findAnyRun, LISTED_KINDS, listRuns } from "../store/runs.js";
import type { About, ChatList, Language } from "./api-types.js";
import { botsOf } from "./bots.js";
import type { ConsoleContext, Playground } from "./context.js";
import { browserLanguage } from "./language.js";
import { runViewOf } from "./run-view.js";
import { turnOf } from "./turn.js";

/** Who the chat is told has stopped the run. */
const STOPPED_BY = { zh: "控制台", en: "the console" };

const runsQuery = z.strictObject({
  text: searchParam,
  // A stopped run's `status` field is "cancelled", so that finds it too.
  status: z.preprocess(
    (status) => (status === "cancelled" ? "stopped" : status),
    z.enum(OUTCOMES).optional(),
  ),
  kind: z.enum(RUN_KINDS).optional(),
  chat: idParam.optional(),
  cursor: idParam.optional(),
  count: countParam,
});
const sayBody = z.strictObject({ text: z.string().trim().min(1) });
const reactBody = z.strictObject({ message: idParam, thumb: z.enum(["up", "down"]) });
const pressBody = z.strictObject({ card: idParam, label: z.string() });

/** Everything under /api. */
export async function apiRouter(context: ConsoleContext): Promise<Router> {
  const { crew, playground } = context;
  const languageOf = (request: Request): Language => browserLanguage(request, crew.language);
  const featureRoutes = await fromFeatures(context, (feature) => feature.consoleRoutes?.(context));
  const api = Router();

  api.get("/about", (_, response) => {
    const names = Object.fromEntries(crew.bots.map((bot) => [bot.id, bot.name]));
    const routes = featureRoutes.filter(({ method }) => method === "get").map(({ path }) => path);
    response.json({ playground: playground !== undefined, names, routes } satisfies About);
  });
  api.get("/crew", async (request, response) => response.json(await botsOf(context, languageOf(request))));

  api.get("/chats", async (_, response) => {
    const names = await chatNames(context.store);
    const named = [...names]
      .map(([id, name]) => ({ id, name }))
      .sort((a, b) => a.name.localeCompare(b.name, crew.language));
    const unnamed = (await context.store.chats()).filter((id) => !names.has(id)).map((id) => ({ id }));
    response.json({ chats: [...named, ...unnamed] } satisfies ChatList);
  });

  api.get("/runs", async ({ query }, response) => {
    const { kind, ...wanted } = parseInput(runsQuery, query);
    response.json(await listRuns(context.store, { ...wanted, kinds: kind ? [kind] : LISTED_KINDS }));
  });
  api.get("/runs/:run", async (request, response) =>
    response.json(
      await runViewOf(context, await requireRun(context, request.params.run), languageOf(request)),
    ),
  );
  api.get("/runs/:run/tasks/:task", async (request, response) => {
    const { run } = await requireRun(context, request.params.run);
    response.json(await turnOf(context, run, request.params.task, languageOf(request)));
  });
  api.post("/runs/:run/stop", async ({ params }, response) => {
    const { run } = await requireRun(context, params.run);
    if (!(await stopRun(context, run, STOPPED_BY[crew.language])))
      throw new HttpError(409, {
        zh: "这次运行已经结束。",
        en: "The run has ended already.",
      });
    response.json({ id: run.id });
  });
  api.post("/runs/:run/retry", async ({ params }, response) => {
    const retry = await retryRun(context, (await requireRun(context, params.run)).run);
    if (retry === undefined)
      throw new HttpError(409, {
        zh: "这次运行没有可重试的内容，或已经重试过。请查看运行列表。",
        en: "The run has nothing to retry, or has been retried. See the list of runs.",
      });
    response.json({ id: retry });
  });

  for (const route of featureRoutes)
    api[route.method](`/${route.path}`, async (request, response) =>
      response.json(await route.handle(request.query, languageOf(request))),
    );
  return playground ? api.use("/playground", playgroundApi(playground)) : api;
}

function playgroundApi(playground: Playground): Router {
  return Router()
    .get("/", async (_, response) => response.json(await playground.view()))
    .post("/say", async ({ body }, response) =>
      response.json({ taken: await playground.say(parseInput(sayBody, body).text) }),
    )
    .post("/press", async ({ body }, response) => {
      const { card, label } = parseInput(pressBody, body);
      response.json({ toast: await playground.press(card, label) });
    })
    .post("/react", async ({ body }, response) => {
      const { message, thumb } = parseInput(reactBody, body);
      await playground.react(message, thumb);
      response.json({});
    })
    .post("/kill", async (_, response) => {
      if (!(await playground.killWorker()))
        throw new HttpError(409, {
          zh: "没有成员在执行任务。请先发起一次协作。",
          en: "No worker is running a task. Start a collaboration first.",
        });
      response.json({});
    });
}

async function requireRun({ store }: ConsoleContext, id: string): Promise<{ run: Run; live: boolean }> {
  if (!/^[\w-]{1,64}$/.test(id))
    throw new HttpError(400, {
      zh: "这不是运行的 ID。请从运行列表里选一个。",
      en: "That is not a run's id. Take one from the list of runs.",
    });
  const found = await findAnyRun(store, id);
  if (found === undefined)
    throw new HttpError(404, {
      zh: `没有“${id}”这次运行。请从运行列表里选一个。`,
      en: `There is no run "${id}". Take an id from the list of runs.`,
    });
  return found;
}
