import { z } from "zod";
import type { Upload } from "../core/state.js";
import type { Bilingual } from "../support/language.js";
import type { Api } from "./api/client.js";
import { id } from "./api/schemas.js";
import { messagePath, post } from "./outgoing/send.js";
import type { Failure, Feishu, Outcome } from "./port.js";

const MB = 1_000_000;
const IMAGE_BYTES_MAX = 10 * MB; // A larger one goes up as a file.
const FILE_BYTES_MAX = 30 * MB;
const IMAGE_NAME = /\.(?:png|jpe?g|gif|webp|bmp)$/i;
const TOO_BIG_TO_DOWNLOAD = 234037;

const KEYS = {
  image: z.object({ data: z.object({ image_key: id }) }).transform(({ data }) => data.image_key),
  file: z.object({ data: z.object({ file_key: id }) }).transform(({ data }) => data.file_key),
};
const downloaded = z.union([z.instanceof(Uint8Array), z.literal("too-big")]);

export function fileCalls(api: Api): Pick<Feishu, "upload" | "sendUpload" | "download"> {
  async function uploadAs(kind: Upload["kind"], name: string, bytes: Uint8Array): Promise<Outcome<Upload>> {
    const form = new FormData();
    form.set(`${kind}_type`, kind === "image" ? "message" : "stream");
    // Feishu shows this field as it stands, so it must not be percent-encoded.
    if (kind === "file") form.set("file_name", name);
    form.set(kind, new Blob([bytes]), kind);
    const sent = await api({ route: "upload", path: `/im/v1/${kind}s`, form, answer: KEYS[kind] });
    return sent.ok ? { ok: true, value: { kind, key: sent.value, name } } : sent;
  }

  return {
    async upload(name, bytes) {
      if (bytes.length === 0)
        return contentFailure({
          zh: `${name} 是空文件，飞书不接收空文件。`,
          en: `${name} is empty, and Feishu takes no empty file.`,
        });
      if (bytes.length > FILE_BYTES_MAX) {
        const size = Math.ceil((10 * bytes.length) / MB) / 10;
        return contentFailure({
          zh: `${name} 有 ${size} MB，而飞书最多接收 ${FILE_BYTES_MAX / MB} MB。请压缩或拆分。`,
          en: `${name} has ${size} MB, and Feishu takes ${FILE_BYTES_MAX / MB} MB at most. Compress or split it.`,
        });
      }
      if (IMAGE_NAME.test(name) && bytes.length <= IMAGE_BYTES_MAX) {
        // Feishu checks an image's format and dimensions. One that it rejects is sent as a file.
        const image = await uploadAs("image", name, bytes);
        if (image.ok || image.next !== "change-content") return image;
      }
      return uploadAs("file", name, bytes);
    },
    sendUpload: (to, upload) => post(api, to, upload.kind, { [`${upload.kind}_key`]: upload.key }),
    async download(messageId, resource, bytesMax) {
      const reply = await api({
        route: "download",
        path: `${messagePath(messageId)}/resources/${encodeURIComponent(resource.key)}`,
        query: { type: resource.kind },
        bytesMax,
        answer: downloaded,
      });
      return reply.code === TOO_BIG_TO_DOWNLOAD ? { ok: true, value: "too-big" } : reply;
    },
  };
}

function contentFailure(detail: Bilingual): Failure {
  return { ok: false, next: "change-content", audit: false, detail };
}
