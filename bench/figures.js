export const number = (value) => value.toLocaleString("en-US");
export const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const times = (ratio) => `${ratio.toFixed(2)} ×`;
/** Of 1024 × 1024 bytes, as in `top` and pm2. */
export const mb = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
export const kb = (bytes) => `${number(Math.round(bytes / 1024))} kB`;
