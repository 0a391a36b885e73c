import { z } from "zod";
import {
  callService,
  errorOr,
  serviceFailure,
  type ServiceResult,
  type ServiceScope,
} from "../../runtime/call-service.js";
import type { Transcriber } from "./settings.js";

const TIMEOUT_MS = 60_000;

const answerSchema = z.object({ text: z.string() });

/** The words in an Ogg Opus recording. Empty if it has none. */
export async function transcribe(
  audio: Uint8Array,
  { baseUrl, apiKey, model }: Transcriber,
  scope: ServiceScope,
): Promise<ServiceResult<string>> {
  const body = new FormData();
  body.set("model", model);
  // Providers tell the format by the name, and some refuse the same bytes as .opus.
  body.set("file", new Blob([audio], { type: "audio/ogg" }), "voice.ogg");
  const url = `${baseUrl}/audio/transcriptions`;
  const answer = await callService({ url, apiKey, body, timeoutMs: TIMEOUT_MS }, scope);
  if (!answer.ok) return answer;
  const text = answerSchema.safeParse(answer.value).data?.text;
  if (text === undefined)
    return serviceFailure(
      errorOr({ zh: "响应里没有文字", en: "Its answer has no text" }, answer.value),
      scope.mask,
    );
  return { ok: true, value: text.trim() };
}
