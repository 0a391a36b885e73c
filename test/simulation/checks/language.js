import { englishIn } from "../../support/language.js";

/** The crew, its people and its model write Chinese, so any English sentence in the chat is code's. */
export function languageChecks(_, { fail }) {
  function check(id, text = "") {
    for (const sentence of englishIn(text)) fail("language", `${id} says "${sentence}"`);
  }
  const drawn = ({ message, shows }) => check(message?.id, [shows.title, shows.body].join("\n"));
  return { drawn, posted: ({ id, text, card }) => (card ? drawn(card) : check(id, text)) };
}
