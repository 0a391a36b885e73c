import fc from "fast-check";
import { expect, test } from "vitest";
import { diffOf } from "../../src/support/diff.js";

const entry = fc.tuple(
  fc.constantFrom("a", "b", "c", "d", "7", "constructor", "__proto__"),
  fc.constantFrom(1, 2, undefined),
);
const record = fc
  .tuple(fc.array(entry, { maxLength: 6 }), fc.boolean())
  .map(([entries, isFrozen]) => (isFrozen ? Object.freeze : Object)(Object.fromEntries(entries)));

function naiveDiff(old, next) {
  const [was, is] = [old, next].map((each) => new Map(Object.entries(each)));
  const [keys, staying] = [[...is.keys()], [...was.keys()].filter((key) => is.has(key))];
  return {
    changed: [...new Set([...was.keys(), ...keys])].filter((key) => was.get(key) !== is.get(key)),
    keepsOrder: staying.every((key, at) => key === keys[at]),
  };
}

test("diffOf agrees with a comparison of every key", () => {
  fc.assert(
    fc.property(record, record, (old, next) => {
      expect([diffOf(old, next), diffOf(next, old)]).toEqual([naiveDiff(old, next), naiveDiff(next, old)]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
