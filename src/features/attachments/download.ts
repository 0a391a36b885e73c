import { basename } from "node:path";
import { mayUseWorkspace } from "../../config/rights.js";
import { stageTaskOf } from "../../core/state.js";
import { imageOf } from "../../model/images.js";
import type { Image } from "../../model/model.js";
import { cutText, headOf } from "../../protocol/cut.js";
import { marked } from "../../protocol/markup.js";
import type { Resource } from "../../protocol/message.js";
import type { TurnContext } from "../../runtime/feature.js";
import { causeOf, noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { noteUntilRead, textId } from "../../runtime/turn/cuts.js";
import { retryFeishuCall } from "../../runtime/turn/feishu-calls.js";
import { addToInbox, IMAGES_LENGTH_MAX } from "../../runtime/turn/inbox.js";
import { lengthOf, openedImages } from "../../runtime/turn/opened-images.js";
import { introduce, parseFile } from "../../runtime/turn/parsed-files.js";
import { explainInChat } from "../../support/explain-in-chat.js";
import { decodeText } from "../../workspace/files/decode.js";
import { explainFileError } from "../../workspace/files/errors.js";
import { INBOX, putInInbox, safeName } from "../../workspace/files/inbox.js";
import { requireRoom } from "../../workspace/files/room.js";
import { WorkspaceError } from "../../workspace/workspace.js";
import { ATTACHMENT_WORDS } from "./words.js";

const ATTACHMENTS_MAX = 10;
const TEXTS_LENGTH_MAX = 20_000; // Characters, of all the files together.
const PREVIEW_LENGTH = 2000; // Of a longer file, for a model that can work on it with SQL or in the workspace.

export interface Attachment {
  /** The message to download it from. */
  messageId: string;
  resource: Resource;
  /** Where the file came from, for the model. */
  from: string;
  /** The file is inside a forwarded bundle. */
  bundled?: boolean;
}

interface Downloaded {
  lines: string[];
  images: Image[];
}

/** How many characters of images and of text the remaining files may take. */
interface Budget {
  images: number;
  texts: number;
}

/** Downloads each file, puts it in the inbox, and in the workspace if the requester may use that, and describes it for the model. */
export async function downloadAll(all: Attachment[], turn: TurnContext): Promise<Downloaded> {
  const distinct = [...new Map(all.map((each) => [each.resource.key, each])).values()];
  const budget = { images: IMAGES_LENGTH_MAX - lengthOf(openedImages(turn) ?? []), texts: TEXTS_LENGTH_MAX };
  const read: Downloaded[] = [];
  // One at a time, so that only one is in memory.
  for (const attachment of distinct.slice(0, ATTACHMENTS_MAX))
    read.push(await downloadOne(attachment, budget, turn));
  if (distinct.length > ATTACHMENTS_MAX)
    read.push(
      unreadNote(
        ATTACHMENT_WORDS[turn.crew.language].tooMany(ATTACHMENTS_MAX, distinct.length - ATTACHMENTS_MAX),
        turn,
      ),
    );
  return { lines: read.flatMap(({ lines }) => lines), images: read.flatMap(({ images }) => images) };
}

async function downloadOne(
  { messageId, resource, from, bundled }: Attachment,
  budget: Budget,
  turn: TurnContext,
): Promise<Downloaded> {
  const { crew, mask, feishu, profile } = turn;
  const words = ATTACHMENT_WORDS[crew.language];
  const fileName = safeName(mask(resource.name ?? resource.kind));
  const what = resource.kind === "image" ? words.image : words.file(fileName);
  const found = await retryFeishuCall(
    () => feishu.download(messageId, resource, crew.limits.fileBytes),
    turn,
  );
  if (!found.ok) {
    const why = bundled && found.next !== "grant-scope" ? words.inBundle : causeOf(found, turn);
    return unreadNote(words.unread(what, why), turn);
  }
  if (found.value === "too-big")
    return unreadNote(words.unread(what, words.tooBig(crew.limits.fileBytes)), turn);

  const bytes = Buffer.from(found.value.buffer, found.value.byteOffset, found.value.length);
  const image = imageOf(bytes);
  const name = image && resource.name === undefined ? image.mediaType.replace("/", ".") : fileName;
  const savedAt = await saveToWorkspace(name, bytes, what, turn);
  const described = (path: string | undefined, text: string, images: Image[] = []): Downloaded => ({
    lines: [marked("file", { from, name, path, bytes: String(bytes.length) }, text)],
    images,
  });

  if (image && image.data.length <= budget.images) {
    budget.images -= image.data.length;
    const { path } = await addToInbox({ name, savedAt, content: image }, turn);
    return described(path, "[An image. If you are not shown it, call read with its path.]", [image]);
  }
  if (image || resource.kind === "image")
    return described(savedAt, `[${noteInAnswer(words.imageUnfit, turn)}]`);
  const source = savedAt ?? `${INBOX}/${name}`;
  const parsed = await parseFile({ source, name: basename(source), bytes }, turn);
  if (parsed && "cause" in parsed) {
    const { path } = await addToInbox({ name, savedAt, content: undefined, unreadable: parsed.cause }, turn);
    return described(path, `[${noteInAnswer(words.unread(what, parsed.cause), turn)}]`);
  }
  const decoded = parsed?.text ?? (await decodeText(bytes));
  if (decoded === undefined) {
    if (savedAt !== undefined) await addToInbox({ name, savedAt, content: undefined }, turn);
    return savedAt !== undefined && profile.tools.includes("bash")
      ? described(
          savedAt,
          "[It is not text. It is in the workspace, at that path, for a command to work on.]",
        )
      : described(savedAt, `[${noteInAnswer(words.unread(what, words.notText(savedAt)), turn)}]`);
  }
  const text = mask(decoded);
  const { path, key = "" } = await addToInbox({ name, savedAt, content: text, parsed: parsed?.keys }, turn);
  const hasWorkspace = savedAt !== undefined && profile.tools.includes("read");
  const isForTools = parsed ? parsed.isSpreadsheet : hasWorkspace;
  const length =
    text.length > budget.texts && isForTools ? Math.min(budget.texts, PREVIEW_LENGTH) : budget.texts;
  budget.texts -= Math.min(length, text.length);
  const id = textId(turn.run.id, key);
  if (text.length > length && !hasWorkspace)
    noteUntilRead(id, words.textCut(what, headOf(text, length).length), turn);
  const shown = cutText(text, { head: length, path }, id);
  if (parsed === undefined) return described(path, shown);
  const fits = lengthOf(parsed.images) <= budget.images;
  if (fits) budget.images -= lengthOf(parsed.images);
  return described(path, introduce(parsed, path, fits, turn) + shown, fits ? parsed.images : []);
}

/** Gives the file's path in the workspace, or undefined if it could not be saved. */
async function saveToWorkspace(
  name: string,
  bytes: Buffer,
  what: string,
  turn: TurnContext,
): Promise<string | undefined> {
  const { crew, run, task, signal } = turn;
  if (!mayUseWorkspace(crew, run)) return undefined;
  // Outside a stage it goes into the chat's own folder. A change's folder gets a copy when a turn opens it.
  const { workspace } = stageTaskOf(run, task) ? turn : turn.runtime;
  try {
    const { path } = await workspace.folders.open(run.place.chat, signal);
    await requireRoom(path, bytes.length, crew.limits);
    return await putInInbox(path, name, bytes);
  } catch (error) {
    signal.throwIfAborted();
    const failure = explainFileError(error, name);
    if (!(failure instanceof WorkspaceError)) throw error;
    noteInAnswer(
      ATTACHMENT_WORDS[crew.language].unsaved(what, explainInChat(failure, crew)[crew.language]),
      turn,
    );
    return undefined;
  }
}

function unreadNote(words: string, turn: TurnContext): Downloaded {
  return { lines: [`[${noteInAnswer(words, turn)}]`], images: [] };
}
