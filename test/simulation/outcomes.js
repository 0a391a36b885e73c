export const ok = (value) => ({ ok: true, value });
export const failure = (next, more = {}) => ({ ok: false, next, detail: next, ...more });
