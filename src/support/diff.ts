import { memoized } from "./memo.js";

interface Entries<T> {
  keys: readonly string[];
  values: readonly T[];
}

const entries = memoized((record: Record<string, unknown>): Entries<unknown> => {
  const keys = Object.keys(record);
  return { keys, values: keys.map((key) => record[key]) };
});

/** Listing a large object is slow, so a frozen one is listed once. */
export function entriesOf<T>(record: Record<string, T>): Entries<T> {
  return entries(record) as Entries<T>;
}

/**
 * The keys whose values are not identical. `keepsOrder` says that the keys which stay are in their old order,
 * with the new ones after them.
 */
export function diffOf(
  old: Record<string, unknown>,
  next: Record<string, unknown>,
): { changed: string[]; keepsOrder: boolean } {
  if (old === next) return { changed: [], keepsOrder: true };
  const [was, is] = [entriesOf(old), entriesOf(next)];
  const changed: string[] = [];
  let [inOrder, keepsOrder] = [0, true];
  for (let at = 0; at < was.keys.length; at++) {
    const key = was.keys[at] ?? "";
    if (key === is.keys[inOrder]) {
      if (was.values[at] !== is.values[inOrder++]) changed.push(key);
    } else {
      const stays = Object.hasOwn(next, key);
      if (stays) keepsOrder = false;
      if (was.values[at] !== (stays ? next[key] : undefined)) changed.push(key);
    }
  }
  const added = is.keys.slice(inOrder).filter((key) => !Object.hasOwn(old, key) && next[key] !== undefined);
  return { changed: [...changed, ...added], keepsOrder };
}
