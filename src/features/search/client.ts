import { z } from "zod";
import {
  callService,
  errorOr,
  type ServiceFailure,
  serviceFailure,
  type ServiceResult,
  type ServiceScope,
} from "../../runtime/call-service.js";
import { normalizedUrl, URL_LENGTH_MAX } from "../../support/urls.js";
import { type Hit, type Provider, PROVIDERS, type Recency, RESULTS_MAX } from "./providers.js";
import type { SearchSettings } from "./settings.js";

const TIMEOUT_MS = 20_000;

const codeSchema = z.object({ code: z.coerce.number() });

/** The best results, each with a normalized address. A result without one is left out. */
export async function searchWeb(
  { provider: name, apiKey, baseUrl }: SearchSettings,
  { query, recency }: { query: string; recency?: Recency },
  scope: ServiceScope,
): Promise<ServiceResult<Hit[]>> {
  const provider = PROVIDERS[name];
  const { path, body } = provider.request(query, recency);
  const url = `${baseUrl ?? provider.baseUrl}${path}`;
  const answer = await callService({ url, apiKey, body, timeoutMs: TIMEOUT_MS }, scope);
  if (!answer.ok) return withHint(answer, provider);

  const hits = provider.hits.safeParse(answer.value).data;
  if (hits === undefined) {
    const detail = errorOr(
      { zh: "响应里没有结果列表", en: "Its answer has no list of results" },
      answer.value,
    );
    return withHint(
      serviceFailure(detail, scope.mask, codeSchema.safeParse(answer.value).data?.code),
      provider,
    );
  }
  const linked = hits.flatMap((hit) => {
    const href = normalizedUrl(hit.url) ?? "";
    return /^https?:/.test(href) && href.length <= URL_LENGTH_MAX ? { ...hit, url: href } : [];
  });
  return { ok: true, value: linked.slice(0, RESULTS_MAX) };
}

function withHint(failure: ServiceFailure, { forbidden }: Provider): ServiceFailure {
  const hint =
    failure.status === 401
      ? { zh: "请检查 crew.yaml 里的 search.apiKey", en: "Check search.apiKey in crew.yaml" }
      : failure.status === 403 && forbidden;
  if (!hint) return failure;
  const { zh, en } = failure.detail;
  return { ...failure, detail: { zh: `${zh}（${hint.zh}）`, en: `${en} (${hint.en})` } };
}
