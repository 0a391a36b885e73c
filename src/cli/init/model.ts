import { ENDPOINT_KEYS } from "../../config/endpoints.js";
import { ConfigError } from "../../config/error.js";
import { requireModels } from "../../config/load.js";
import { isLoopback } from "../../config/url.js";
import type { InitOptions } from "./command.js";
import { answerTo, type Dialog, type Question } from "./dialog.js";
import { type Folder, secretFlaw } from "./folder.js";
import { PROVIDERS } from "./providers.js";

const OTHER = "other";
const OPENAI_URL = PROVIDERS["openai"]?.baseUrl;

const flawOf = (key: "baseUrl" | "model") => (answer: string) =>
  ENDPOINT_KEYS[key].safeParse(answer).error?.issues.map(({ message }) => `It ${message}`)[0];

/** Puts a model in `.env`, unless every bot has one. What `.env` says already is kept. */
export async function chooseModel(folder: Folder, options: InitOptions, dialog: Dialog): Promise<void> {
  const saved = folder.saved();
  const flagged = options.baseUrl ?? PROVIDERS[options.provider ?? ""]?.baseUrl;
  for (const [name, wanted] of Object.entries({ OPENAI_BASE_URL: flagged, OPENAI_MODEL: options.model })) {
    if (wanted !== undefined && saved.has(name) && saved.get(name) !== wanted)
      dialog.warn(`${name} is set in ${folder.envFile}, and stays as it is. Change it there.`);
  }
  if (hasModels(folder)) return;

  const baseUrl = saved.get("OPENAI_BASE_URL") ?? (await chooseUrl(folder, flagged, dialog));
  const usual = Object.values(PROVIDERS).find((provider) => provider.baseUrl === baseUrl)?.model;
  const model =
    saved.get("OPENAI_MODEL") ??
    (await answerTo(
      dialog,
      { message: "The model's name", usual, source: "--model", flaw: flawOf("model") },
      options.model ?? folder.exported("OPENAI_MODEL"),
    ));
  const key = saved.get("OPENAI_API_KEY") ?? (await dialog.text(keyQuestion(folder, baseUrl)));
  folder.save({ OPENAI_BASE_URL: baseUrl, OPENAI_MODEL: model, OPENAI_API_KEY: key });
}

function hasModels(folder: Folder): boolean {
  try {
    requireModels(folder.load());
    return true;
  } catch (error) {
    // A model mends no other mistake, and nobody should answer questions only to hear of one.
    const lines = error instanceof ConfigError ? error.message.split("\n") : [""];
    if (lines.every((line) => line.includes(": OPENAI_"))) return false;
    throw error;
  }
}

async function chooseUrl(folder: Folder, flagged: string | undefined, dialog: Dialog): Promise<string> {
  const question = {
    message: "The model's base URL",
    source: "--provider or --base-url",
    flaw: flawOf("baseUrl"),
  };
  const given = flagged ?? folder.exported("OPENAI_BASE_URL");
  if (given !== undefined) return answerTo(dialog, question, given);
  // A key and a model without a URL mean OpenAI, as they do to a bot.
  const saved = folder.saved();
  const has = (name: string): boolean => saved.has(name) || (!dialog.asks && Boolean(folder.exported(name)));
  if (has("OPENAI_API_KEY") && has("OPENAI_MODEL") && OPENAI_URL) return OPENAI_URL;
  const choices = Object.entries(PROVIDERS).map(([value, { label, baseUrl }]) => ({
    value,
    label,
    hint: baseUrl,
  }));
  const chosen = await dialog.one(
    "Which provider serves the model?",
    [...choices, { value: OTHER, label: "Another", hint: "any Chat Completions endpoint" }],
    dialog.asks ? "deepseek" : OTHER,
  );
  return PROVIDERS[chosen]?.baseUrl ?? dialog.text(question);
}

function keyQuestion(folder: Folder, baseUrl: string): Question {
  const exported = folder.exported("OPENAI_API_KEY");
  const local = URL.canParse(baseUrl) && isLoopback(new URL(baseUrl));
  const hint = exported
    ? " (Enter takes OPENAI_API_KEY from the environment)"
    : local
      ? " (Enter for none)"
      : "";
  return {
    message: `The model's API key${hint}`,
    usual: exported ?? (local ? "" : undefined),
    source: "OPENAI_API_KEY in the environment",
    secret: true,
    flaw: (key) => (local && key === "" ? undefined : secretFlaw(key)),
  };
}
