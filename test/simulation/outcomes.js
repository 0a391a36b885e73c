export const ok = (value) => ({ ok: true, value });
/** The English is a sentence, so that the check of language finds it if it reaches a chat. */
export const detailOf = (kind) => ({ zh: `模拟的故障 ${kind}`, en: `a simulated fault of the kind ${kind}` });
export const failure = (next, more = {}) => ({ ok: false, next, detail: detailOf(next), ...more });
