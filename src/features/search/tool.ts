import { z } from "zod";
import { ROOT, taskOf } from "../../core/state.js";
import { ToolError } from "../../model/turn.js";
import { type Approval, defineTool, type TurnContext } from "../../runtime/feature.js";
import { noteBasis, noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { recordFoundUrls } from "../../runtime/turn/known-urls.js";
import { holdsOutsideText, ownText } from "../../runtime/turn/outside-text.js";
import { optional, word } from "../../runtime/turn/tools/parameters.js";
import { readText } from "../../store/texts.js";
import { foldName, oneLine } from "../../support/text.js";
import { searchWeb } from "./client.js";
import { type Hit, PROVIDERS, RECENCIES } from "./providers.js";
import { type SearchSettings, searchSettingsOf } from "./settings.js";
import { SEARCH_WORDS } from "./words.js";

const QUERY_LENGTH_MAX = 200;
const TITLE_LENGTH_MAX = 200;
const EXCERPT_LENGTH_MAX = 700;

export const webSearchTool = defineTool({
  name: "web_search",
  description:
    "Searches the web. Gives titles, addresses and excerpts. Read the pages that you rely on, and cite their addresses.",
  parameters: z.object({
    query: word.describe("A few keywords. The search provider sees them"),
    recency: optional(z.enum(RECENCIES)).describe("Only pages of the last day, week, month or year"),
  }),
  groups: ["web"],
  needs: [],
  isConfigured: (crew) => searchSettingsOf(crew) !== undefined,
  visibility: "on-demand",
  ability: "search",
  purpose: "search the web",
  sideEffects: false,
  approval: { of: ({ query }, turn) => approvalOf(query, turn) },
  returnsOutsideText: true,
  async run(args, turn) {
    const words = SEARCH_WORDS[turn.crew.language];
    const found = await searchWeb(settingsOf(turn), args, turn);
    if (!found.ok) {
      noteInAnswer(words.failed(found.detail[turn.crew.language]), turn);
      throw new ToolError(
        `The search failed: ${found.detail.en}. Do not pass off what you remember as its results.`,
      );
    }
    if (found.value.length === 0) return "Nothing was found. Try other keywords.";
    turn.observe({ kind: "sources", text: `web_search: ${args.query}` });
    noteBasis("search", words.searched, turn);
    await recordFoundUrls(found.value.map(({ url }) => url).join("\n"), args.query, turn);
    return found.value.map((hit, at) => entryOf(hit, at + 1, turn)).join("\n\n");
  },
});

/** A query goes to the operator's own provider, so it needs a yes only where it could carry text further. */
async function approvalOf(query: string, turn: TurnContext): Promise<Approval | undefined> {
  const { crew, run, store } = turn;
  const refusal = (reason: string): ToolError => new ToolError(ownText(reason, turn));
  const { queryLengthMax = QUERY_LENGTH_MAX } = PROVIDERS[settingsOf(turn).provider];
  if (query.length > queryLengthMax) throw refusal(`A query has at most ${queryLengthMax} characters.`);
  if (turn.mask(query) !== query) throw refusal("The query holds a secret, and is not sent.");
  const request = run.origin.kind === "person" ? await readText(store, run.id, taskOf(run, ROOT).input) : "";
  if (foldName(request).includes(foldName(query))) return undefined;
  // A provider may visit an address that it is given, and that site would get whatever the address holds.
  if (holdsOutsideText(turn) && /:\/\/|\.[a-z]{2,63}(?::\d+)?[/?]\S/i.test(query))
    throw refusal("Leave addresses out of a query, apart from site:example.com. web_fetch reads an address.");
  // A project's code reaches the network only with an admin's approval.
  if (!crew.sandbox || !(run.place.chat in crew.projects)) return undefined;
  return { who: "admin", text: `web_search ${query}`, covers: { scope: "task" } };
}

function settingsOf({ crew }: TurnContext): SearchSettings {
  const settings = searchSettingsOf(crew);
  if (settings === undefined) throw new Error("web_search was offered without its setting");
  return settings;
}

function entryOf({ title, url, excerpt, date }: Hit, rank: number, { mask }: TurnContext): string {
  const day = /^\d{4}-\d\d-\d\d/.exec(date)?.[0];
  const heading = `${rank}. ${oneLine(mask(title), TITLE_LENGTH_MAX)}${day ? ` (${day})` : ""}`;
  return [heading, url, oneLine(mask(excerpt), EXCERPT_LENGTH_MAX)].join("\n");
}
