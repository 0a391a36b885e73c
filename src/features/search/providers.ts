import { z } from "zod";
import type { Bilingual } from "../../support/language.js";

export const RECENCIES = ["day", "week", "month", "year"] as const;
export type Recency = (typeof RECENCIES)[number];

export const RESULTS_MAX = 8;

export interface Hit {
  title: string;
  url: string;
  excerpt: string;
  date: string;
}

export interface Provider {
  label: string;
  needs: "apiKey" | "baseUrl";
  baseUrl?: string;
  queryLengthMax?: number;
  /** Without a body it is a GET. */
  request(query: string, recency: Recency | undefined): { path: string; body?: object };
  /** Refuses an error that comes with HTTP 200. */
  hits: z.ZodType<Hit[]>;
  /** What its HTTP 403 usually means. */
  forbidden?: Bilingual;
}

const FRESHNESS = { day: "oneDay", week: "oneWeek", month: "oneMonth", year: "oneYear", any: "noLimit" };

const text = z.string().catch("");

/** Rows under a provider's own names. The first of the `excerpt` fields that has text counts. */
function rows(names: { title: string; url: string; excerpt: string[]; date: string }): z.ZodType<Hit[]> {
  const row = z
    .record(z.string(), text)
    .catch({})
    .transform((fields) => ({
      title: fields[names.title] ?? "",
      url: fields[names.url] ?? "",
      excerpt: names.excerpt.map((name) => fields[name]).find(Boolean) ?? "",
      date: fields[names.date] ?? "",
    }));
  return z.array(row);
}

const bochaRows = rows({ title: "name", url: "url", excerpt: ["summary", "snippet"], date: "datePublished" });
const zhipuRows = rows({ title: "title", url: "link", excerpt: ["content"], date: "publish_date" });
const tavilyRows = rows({ title: "title", url: "url", excerpt: ["content"], date: "published_date" });
const searxngRows = rows({ title: "title", url: "url", excerpt: ["content"], date: "publishedDate" });

export const PROVIDER_NAMES = ["bocha", "zhipu", "tavily", "searxng"] as const;

export const PROVIDERS: Record<(typeof PROVIDER_NAMES)[number], Provider> = {
  bocha: {
    label: "Bocha 博查",
    needs: "apiKey",
    baseUrl: "https://api.bochaai.com/v1",
    request: (query, recency) => ({
      path: "/web-search",
      body: { query, count: RESULTS_MAX, summary: true, freshness: FRESHNESS[recency ?? "any"] },
    }),
    hits: z
      .object({
        code: z.literal([200, "200"]),
        data: z.object({ webPages: z.object({ value: bochaRows.nullish() }).nullish() }),
      })
      .transform(({ data }) => data.webPages?.value ?? []),
    forbidden: { zh: "账户余额可能不足", en: "The account's balance may be empty" },
  },
  zhipu: {
    label: "Zhipu 智谱",
    needs: "apiKey",
    baseUrl: "https://open.bigmodel.cn/api/paas/v4",
    queryLengthMax: 70,
    request: (query, recency) => ({
      path: "/web_search",
      body: {
        search_query: query,
        search_engine: "search_std",
        search_intent: false,
        count: RESULTS_MAX,
        search_recency_filter: FRESHNESS[recency ?? "any"],
      },
    }),
    hits: z.object({ search_result: zhipuRows }).transform((body) => body.search_result),
  },
  tavily: {
    label: "Tavily",
    needs: "apiKey",
    baseUrl: "https://api.tavily.com",
    request: (query, recency) => ({
      path: "/search",
      body: { query, max_results: RESULTS_MAX, time_range: recency },
    }),
    hits: z.object({ results: tavilyRows }).transform((body) => body.results),
  },
  searxng: {
    label: "SearXNG",
    needs: "baseUrl",
    request(query, recency) {
      // A word that starts with ! would send the query to a site of the model's choice.
      const q = query.replace(/(?<=^|\s)!+/g, "");
      const parameters = new URLSearchParams({ q, format: "json", ...(recency && { time_range: recency }) });
      return { path: `/search?${parameters.toString()}` };
    },
    hits: z.object({ results: searxngRows }).transform((body) => body.results),
    forbidden: {
      zh: "请在它的 settings.yml 里把 json 加入 search.formats",
      en: "Add json to search.formats in its settings.yml",
    },
  },
};
