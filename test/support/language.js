const QUOTED = /```[^]*?```|`[^`\n]*`|「[^」]*」|https?:\/\/\S+/g;
/** Three words in a row. A name such as `API Key` or `feishu-crew runs` has fewer. */
const SENTENCE = /(?<![\w-])[A-Za-z][a-z']*(?:,? [a-z][a-z']*){2,}(?![\w-])|\[object Object\]/g;

/** The English that a Chinese text holds outside its quotes and code. */
export const englishIn = (text) => text.replace(QUOTED, "「」").match(SENTENCE) ?? [];

/** The Chinese in an English text. */
export const chineseIn = (text) => text.match(/[\p{sc=Han}，。：（）「」]+/gu) ?? [];
