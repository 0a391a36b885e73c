import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { on, once } from "node:events";
import { join } from "node:path";
import { BOT_NODE_FLAGS } from "../dist/runtime/spawn.js";
import { setUpCrew } from "../test/support/crew.js";
import { sql } from "../test/support/postgres.js";

const PROBE = `--import=${new URL("probe.js", import.meta.url).href}`;
const FILES = {
  "crew.yaml":
    "limits:\n  requestsPerMinute: 100000\n  stepsPerTurn: 100\n  tokensPerPersonPerDay: 1000000000000\n  tokensPerDay: 1000000000000\n",
};

/** Opens the crews and databases of one measurement, and closes them afterwards. */
export class Rig {
  #scale;
  #serverUrl;
  #closers = [];

  constructor({ scale, databaseUrl }) {
    this.#scale = scale;
    this.#serverUrl = databaseUrl;
  }

  scaled(count) {
    return Math.ceil(count * this.#scale);
  }

  atEnd(close) {
    this.#closers.push(close);
  }

  /** The default crew on an empty store, with no bot running yet. */
  async crew(options) {
    const databaseUrl = this.#serverUrl && (await this.#newDatabase());
    const env = databaseUrl ? { CREW_DATABASE_URL: databaseUrl } : {};
    return Object.assign(await this.#open({ ...options, env }), { databaseUrl });
  }

  /** A crew whose only bot is the bare one, under the lead's name. */
  floor(options) {
    return this.#bare("bare-bot.js", { ...options, apps: { lead: {} } });
  }

  /** Four bare bots, whose lead gives each of the others one task. They have the crew's small heap. */
  bareCrew(options) {
    return this.#bare("bare-crew-bot.js", options, BOT_NODE_FLAGS);
  }

  async #bare(file, options, flags = []) {
    const crew = await this.#open(options);
    crew.spawn = (id) => {
      const child = fork(new URL(file, import.meta.url), [id, crew.dir], {
        execArgv: [...flags, `--env-file=${join(crew.dir, ".env")}`],
        env: crew.env,
      });
      child.closed = once(child, "close").then(([code]) => code);
      crew.processes.set(id, child);
      return child;
    };
    crew.ended = async () => {}; // It keeps no runs.
    return crew;
  }

  async close() {
    while (this.#closers.length > 0) await this.#closers.pop()();
  }

  async #open(options) {
    const crew = await setUpCrew({ files: FILES, ...options });
    this.atEnd(() => crew.close());
    crew.env.NODE_OPTIONS = PROBE;
    return crew;
  }

  async #newDatabase() {
    const name = `crew_bench_${randomBytes(6).toString("hex")}`;
    await sql(this.#serverUrl, `CREATE DATABASE ${name}`);
    this.atEnd(() => sql(this.#serverUrl, `DROP DATABASE ${name} WITH (FORCE)`));
    return this.#serverUrl.replace(/^(\w+:\/\/[^/?]*)[^?]*/, `$1/${name}`);
  }
}

/** The resource use that bench/probe.js reports from each of the crew's processes, the lead's first. */
export function usageOf(crew, options = {}) {
  const ask = async (child) => {
    child.send(options);
    for await (const [message] of on(child, "message", { close: ["close"] }))
      if (message !== "ready") return message;
    throw new Error(`A bot has died: ${JSON.stringify(crew.logs.slice(-5))}`);
  };
  return Promise.all([...crew.processes.values()].map(ask));
}

export function total(usages, field) {
  return usages.reduce((sum, usage) => sum + usage[field], 0);
}

/** A counter of what the store has written: the blocks of the bots' files, or the server's write-ahead log. */
export async function writtenBytes(crew) {
  if (!crew.databaseUrl) return total(await usageOf(crew), "writtenBytes");
  const [{ bytes }] = await sql(crew.databaseUrl, "SELECT pg_current_wal_insert_lsn() - '0/0' AS bytes");
  return Number(bytes);
}
