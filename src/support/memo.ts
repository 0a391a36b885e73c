/** Computes once for each frozen argument, and each time for any other. The result is shared: do not change it. */
export function memoized<K extends object, T extends {}>(compute: (key: K) => T): (key: K) => T {
  const results = new WeakMap<K, T>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const result = compute(key);
    if (Object.isFrozen(key)) results.set(key, result);
    return result;
  };
}
