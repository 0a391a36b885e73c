import { estimateTokens } from "../support/text.js";
import type { Image, ModelFailure, ModelMessage } from "./model.js";
import { type Transcript, trimsIn } from "./transcript.js";

const IMAGE_TOKENS = 1000; // Providers count from a few hundred to a few thousand, whatever the bytes.
const IMAGE_STEPS_MAX = 8; // Each step uploads them anew.

const REFUSED = "[You cannot see the images, which the provider refused. Do not guess what they show.]";
const EXPIRED =
  "[The images were shown in your first steps, and are left out from here on. To see one again, call read with its path.]";

/** The kinds that providers take, by how their files begin. */
const SIGNATURES: [string, RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xFF\xD8\xFF/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

/** Undefined for bytes that are no image that a model could be shown. */
export function imageOf(bytes: Buffer): Image | undefined {
  const start = bytes.toString("latin1", 0, 12);
  const mediaType = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  return mediaType === undefined ? undefined : { mediaType, data: bytes.toString("base64") };
}

/** An estimate for a message or a request's body, in which an image does not count as text. */
export function tokensIn(value: object): number {
  let images = 0;
  const text = JSON.stringify(value, (key, field: unknown) => {
    if (key === "images" && Array.isArray(field)) images += field.length;
    else if (key === "image_url") images++;
    else return field;
    return undefined;
  });
  return estimateTokens(text) + images * IMAGE_TOKENS;
}

/** Whether images may have caused a failure. Providers refuse them in many ways, and local servers with a 500. */
export function mayBeForImages({ fault, detail }: ModelFailure): boolean {
  return ["request", "overflow", "filter"].includes(fault) || /image|vision|multimodal/i.test(detail.en);
}

/** The message without its images, once they have been refused or shown for long enough. */
export function withFreshImages(message: ModelMessage, { opening, steps }: Transcript): ModelMessage {
  if (message.role !== "user" || !message.images?.length) return message;
  const trims = [opening, ...steps.map((step) => step.after)].flatMap(trimsIn);
  const refused = trims.some(({ fault }) => fault === "images");
  if (!refused && steps.length < IMAGE_STEPS_MAX) return message;
  return { role: "user", content: `${message.content}\n\n${refused ? REFUSED : EXPIRED}` };
}
