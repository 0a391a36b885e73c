import type { RequestHandler } from "express";
import { gauge, type Metric } from "../runtime/extensions/metrics.js";
import { fromFeatures } from "../runtime/hooks.js";
import type { Mask } from "../support/secrets.js";
import type { BotView } from "./api-types.js";
import { botsOf } from "./bots.js";
import type { ConsoleContext } from "./context.js";

const PREFIX = "feishu_crew_";

/** Answers a scrape in Prometheus's text format. It reads no archived run. */
export function metricsHandler(context: ConsoleContext, mask: Mask): RequestHandler {
  return async (_, response) => {
    const metrics = await Promise.all([
      botMetrics(context),
      workMetrics(context),
      fromFeatures(context, (feature) => feature.metrics?.(context)),
    ]);
    response
      .set({ "Content-Type": "text/plain; version=0.0.4; charset=utf-8", "Cache-Control": "no-store" })
      .end(mask(metrics.flat().map(textOf).join("")));
  };
}

async function botMetrics(context: ConsoleContext): Promise<Metric[]> {
  const bots = (await botsOf(context)).filter(({ connection }) => connection !== "subagent");
  const perBot = (name: string, help: string, valueOf: (bot: BotView) => number | boolean): Metric =>
    gauge(
      name,
      help,
      bots.map((bot) => ({ labels: { bot: bot.id }, value: Number(valueOf(bot)) })),
    );
  return [
    perBot(
      "bot_up",
      "1 if the bot's process runs and shows signs of life.",
      ({ pid, connection }) => pid !== undefined && connection !== "unresponsive",
    ),
    perBot(
      "bot_connected",
      "1 if the bot is up and connected to Feishu.",
      (bot) => bot.connection === "connected",
    ),
    perBot("bot_running_turns", "Turns that the bot is working on.", ({ turns = 0 }) => turns),
    perBot("bot_queued_tasks", "Tasks that wait for a free turn of the bot.", ({ queued = 0 }) => queued),
  ];
}

async function workMetrics({ store, clock }: ConsoleContext): Promise<Metric[]> {
  const now = clock.now();
  let [runs, posts, oldestPostAt] = [0, 0, now];
  for (const id of await store.liveChats()) {
    const chat = await store.read(id);
    runs += Object.keys(chat.runs).length;
    for (const { createdAt } of Object.values(chat.outbox)) {
      posts++;
      oldestPostAt = Math.min(oldestPostAt, createdAt);
    }
  }
  return [
    gauge("live_runs", "Unfinished runs, also those that wait for a person.", runs),
    gauge("outbox_posts", "Posts that Feishu has not accepted yet.", posts),
    gauge(
      "outbox_oldest_age_seconds",
      "How long the oldest unsent post has waited.",
      (now - oldestPostAt) / 1000,
    ),
  ];
}

function textOf({ name, help, type, samples }: Metric): string {
  const lines = samples.map(({ suffix = "", labels = {}, value }) => {
    const pairs = Object.entries(labels).map(
      ([key, text]) => `${key}="${escaped(text).replaceAll('"', '\\"')}"`,
    );
    return `${PREFIX}${name}${suffix}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
  });
  return `# HELP ${PREFIX}${name} ${escaped(help)}\n# TYPE ${PREFIX}${name} ${type}\n${lines.join("")}`;
}

function escaped(text: string): string {
  return text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
}
