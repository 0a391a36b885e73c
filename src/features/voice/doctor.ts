import type { Crew } from "../../config/crew.js";
import { failed, type Finding, ok } from "../../runtime/extensions/doctor.js";
import { systemClock } from "../../support/clock.js";
import { maskOf } from "../../support/secrets.js";
import { transcriberOf } from "./settings.js";
import { transcribe } from "./transcribe.js";

/** One second of silence as Ogg Opus, the format of Feishu's voice messages. */
const SILENCE =
  "T2dnUwACAAAAAAAAAAABAAAAAAAAAFedtgsBE09wdXNIZWFkAQE4AYA+AAAAAABPZ2dTAAAAAAAAAAAAAAEAAAABAAAAh1hgGgEQT3B1c1RhZ3MAAAAAAAAAAE9nZ1MABIC7AAAAAAAAAQAAAAIAAAC++AsaCgwMDAwMDAwMDAz7Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//77Bf/+//7//v/+//4=";

const FIX = "Check transcription in crew.yaml. The provider must take Ogg Opus at /audio/transcriptions.";

/** Transcribes one recording, which the provider bills. */
export async function checkTranscription(crew: Crew): Promise<Finding[]> {
  const transcriber = transcriberOf(crew);
  if (transcriber === undefined) return [];
  const scope = { clock: systemClock, mask: maskOf(crew.secrets) };
  const heard = await transcribe(Buffer.from(SILENCE, "base64"), transcriber, scope);
  const { model } = transcriber;
  return [
    heard.ok
      ? ok("transcription", `${model}: It takes Ogg Opus.`)
      : failed("transcription", `${model}: ${heard.detail.en}`, FIX),
  ];
}
