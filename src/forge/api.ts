import { LRUCache } from "lru-cache";
import { z } from "zod";
import { proxiedFetch } from "../config/proxy.js";
import { parseJson } from "../support/json.js";
import { type Bilingual, quoted, sentences } from "../support/language.js";
import type { Mask } from "../support/secrets.js";
import { messageOf, oneLine } from "../support/text.js";
import { ForgeError } from "./forge.js";

const TIMEOUT_MS = 30_000;
const BODY_BYTES_MAX = 8 * 1024 * 1024;
const LOG_BYTES_MAX = 256 * 1024;
const CACHE_LENGTH_MAX = 4_000_000;
const PAGES_MAX = 20;
const DETAIL_LENGTH_MAX = 300;
const RATE_LIMIT_PAUSE_MS = { min: 60_000, max: 3_600_000 };

type Query = Record<string, string | number>;

interface Answer {
  text: string;
  etag: string | null;
  /** How many items a list has on all of its pages, where a header says so. */
  total: number;
}

/** The last answer for each address, for conditional requests. */
export type AnswerCache = LRUCache<string, Answer>;

export function newAnswerCache(): AnswerCache {
  return new LRUCache({ maxSize: CACHE_LENGTH_MAX, sizeCalculation: ({ text }) => text.length + 1 });
}

export interface ApiOptions {
  /** Without a trailing slash. */
  base: string;
  token: string;
  headers?: Record<string, string>;
  /** The query parameter that sets a page's size, and the largest size. */
  page: [parameter: string, size: number];
  cache: AnswerCache;
  mask: Mask;
  signal: AbortSignal;
}

/** A forge's REST API. A path starts with a slash, or is a whole address. */
export class Api {
  constructor(private readonly options: ApiOptions) {}

  get base(): string {
    return this.options.base;
  }

  async get<T>(schema: z.ZodType<T>, path: string, query: Query = {}): Promise<T> {
    return this.#parse(schema, path, (await this.#getAnswer(path, query)).text);
  }

  /** All pages of a list. `schema` gives the items of one page. */
  async list<T>(schema: z.ZodType<T[]>, path: string, query: Query = {}): Promise<T[]> {
    const [parameter, size] = this.options.page;
    const all: T[] = [];
    for (let page = 1; page <= PAGES_MAX; page++) {
      const { text, total } = await this.#getAnswer(path, { ...query, [parameter]: size, page });
      const items = this.#parse(schema, path, text);
      all.push(...items);
      // A server may be set to give smaller pages than were asked for.
      if (items.length === 0 || (items.length < size && all.length >= total)) return all;
    }
    throw new ForgeError(
      {
        zh: `${this.#nameOf(path)} 的条目超过了 ${all.length} 条的上限。`,
        en: `${this.#nameOf(path)} lists more than ${all.length} items, which is the limit.`,
      },
      413,
    );
  }

  async send<T>(
    schema: z.ZodType<T>,
    method: "POST" | "PUT" | "PATCH",
    path: string,
    body: object,
  ): Promise<T> {
    const init = {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body, (_, value: unknown) =>
        typeof value === "string" ? this.options.mask(value) : value,
      ),
      // fetch would repeat a redirected POST as a GET, which looks like success.
      redirect: "manual",
    } as const;
    return this.#parse(schema, path, await this.#request(path, {}, init, textOf));
  }

  /** The end of a log, without colour codes. */
  async log(path: string): Promise<string> {
    const { stripVTControlCharacters } = await import("node:util");
    return this.options.mask(stripVTControlCharacters(await this.#request(path, {}, {}, endOf)));
  }

  async #getAnswer(path: string, query: Query): Promise<Answer> {
    const { cache } = this.options;
    const key = this.#urlOf(path, query);
    const known = cache.get(key);
    const headers: Record<string, string> = known?.etag ? { "if-none-match": known.etag } : {};
    const answer = await this.#request(path, query, { headers }, async (response) =>
      response.status === 304 && known
        ? known
        : {
            text: await textOf(response),
            etag: response.headers.get("etag"),
            total: Number(response.headers.get("x-total-count")) || 0,
          },
    );
    if (answer.etag) cache.set(key, answer);
    return answer;
  }

  async #request<T>(
    path: string,
    query: Query,
    init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const { token, headers, signal, mask } = this.options;
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const response = await proxiedFetch(this.#urlOf(path, query), {
        ...init,
        // fetch drops this header, and no other, on a redirect to another origin.
        headers: {
          authorization: `Bearer ${token}`,
          "user-agent": "feishu-crew",
          ...headers,
          ...init.headers,
        },
        signal: AbortSignal.any([signal, timeout]),
      });
      if (response.ok || response.status === 304) return await read(response);
      throw await this.#refusalOf(response, `${init.method ?? "GET"} ${this.#nameOf(path)}`);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ForgeError) throw error;
      const cause = timeout.aborted
        ? { zh: `${TIMEOUT_MS / 1000} 秒内没有响应`, en: `no answer in ${TIMEOUT_MS / 1000} seconds` }
        : quoted(mask(messageOf((error as Error).cause ?? error)));
      const { host } = new URL(this.base);
      throw new ForgeError({
        zh: `连不上 ${host}：${cause.zh}。`,
        en: `${host} cannot be reached: ${cause.en}.`,
      });
    }
  }

  async #refusalOf(response: Response, call: string): Promise<ForgeError> {
    const { status } = response;
    const detail = oneLine(this.options.mask(detailIn(await textOf(response))), DETAIL_LENGTH_MAX);
    const retryAfterMs = rateLimitPauseOf(response, detail);
    const advice =
      retryAfterMs === undefined
        ? adviceFor(status)
        : { zh: "调用频率已达上限。", en: "The rate limit is reached." };
    const refusal = {
      zh: `${call} 返回了 ${status}${detail && `（「${detail}」）`}。`,
      en: `${call} was answered with ${status}${detail && ` (${detail})`}.`,
    };
    return new ForgeError(sentences(refusal, advice), status, retryAfterMs);
  }

  #parse<T>(schema: z.ZodType<T>, path: string, text: string): T {
    const parsed = schema.safeParse(parseJson(text));
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join(".");
    throw new ForgeError(
      {
        zh: `读不懂 ${this.#nameOf(path)} 的响应${field && `（${field}）`}。请检查 crew.yaml 里项目的 forge 和 api。`,
        en: `${this.#nameOf(path)} gave an answer that cannot be read, at ${field || "the top"}. Check the project's forge and api in crew.yaml.`,
      },
      200,
    );
  }

  #urlOf(path: string, query: Query): string {
    const url = new URL(path.startsWith("/") ? this.base + path : path);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    return url.href;
  }

  #nameOf(path: string): string {
    return this.#urlOf(path, {}).replace(/^https?:\/\//, "");
  }
}

/** Undefined if the forge refuses the call with one of these statuses. A rate limit is still thrown. */
export async function unlessStatus<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ForgeError && !error.isTemporary && statuses.includes(error.status ?? 0))
      return undefined;
    throw error;
  }
}

async function textOf({ body, status }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > BODY_BYTES_MAX)
      throw new ForgeError(
        {
          zh: `代码平台的响应超过了 ${BODY_BYTES_MAX / 1024 / 1024} MB。`,
          en: `The forge's answer has over ${BODY_BYTES_MAX / 1024 / 1024} MB.`,
        },
        status,
      );
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function endOf({ body }: Response): Promise<string> {
  let end = Buffer.alloc(0);
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    end = Buffer.concat([end, chunk]).subarray(-LOG_BYTES_MAX);
  }
  if (bytes === end.length) return end.toString();
  // The first line may hold half of a secret, which masking would not find.
  return `[The first ${bytes - end.length} bytes are left out.]\n${end.toString().replace(/^.*\n?/, "")}`;
}

const errorSchema = z.object({ message: z.unknown().optional(), errors: z.unknown().optional() });

/** Empty for a page of HTML, which a proxy or a login form may give. */
function detailIn(text: string): string {
  const { message, errors } = errorSchema.safeParse(parseJson(text)).data ?? {};
  if (message === undefined) return text.trimStart().startsWith("<") ? "" : text;
  return [message, errors]
    .flat()
    .flatMap((part) => errorSchema.safeParse(part).data?.message ?? part ?? [])
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
    .join(" ");
}

function adviceFor(status: number): Bilingual | undefined {
  if (status === 401 || status === 403)
    return { zh: "请检查项目的 token 及其权限。", en: "Check the project's token, and what it may do." };
  if (status === 404)
    return {
      zh: "它不存在，或项目的 token 无权查看。",
      en: "It is not there, or the project's token may not see it.",
    };
  return status < 400
    ? {
        zh: "如果仓库已迁移，请在 crew.yaml 里改成新地址。",
        en: "If the repository has moved, set its new address in crew.yaml.",
      }
    : undefined;
}

function rateLimitPauseOf({ status, headers }: Response, detail: string): number | undefined {
  const isSpent = headers.get("x-ratelimit-remaining") === "0";
  const isLimit = isSpent || headers.has("retry-after") || /rate limit/i.test(detail);
  if (status !== 429 && !(status === 403 && isLimit)) return undefined;
  const untilResetMs = isSpent ? Number(headers.get("x-ratelimit-reset")) * 1000 - Date.now() : 0;
  const askedMs = Number(headers.get("retry-after")) * 1000 || untilResetMs || 0;
  return Math.min(Math.max(askedMs, RATE_LIMIT_PAUSE_MS.min), RATE_LIMIT_PAUSE_MS.max);
}
