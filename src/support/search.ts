/** The form in which text is searched: case and width do not count, and it has no line breaks or tabs. */
export function foldText(text: string): string {
  // A Greek sigma has a second lower case at the end of a word, and a search may be for part of one.
  return text.normalize("NFKC").toLowerCase().replaceAll("ς", "σ").replace(/\s+/g, " ");
}

/** What is typed in a search box, as folded words. Chinese commas separate words, as spaces do. */
export function searchWords(search: string): string[] {
  return [...new Set(foldText(search.replace(/[，、]/g, " ")).split(" "))].filter(Boolean);
}

/** Whether each word of the search is a part of one of the texts, in any order. */
export function hasAllWords(texts: readonly string[], search: string): boolean {
  const folded = foldText(texts.join(" "));
  return searchWords(search).every((word) => folded.includes(word));
}
