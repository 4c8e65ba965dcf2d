import fc from "fast-check";
import { expect, test } from "vitest";
import { KnownValues } from "./known-values.js";

test("finds every whole word that is a known value, wherever it starts", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab7éя"), minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(fc.array(fc.tuple(word, fc.boolean())), (entries) => {
      const values = entries.filter(([, isKnown]) => isKnown).map(([value]) => value);
      const known = new KnownValues();
      for (const value of values) known.add(value);
      const words = entries.map(([value]) => value);
      const text = words.join(" ");
      expect(known.find(text).map(({ start, end }) => text.slice(start, end))).toEqual(
        words.filter((value) => value.length >= 4 && values.includes(value)),
      );
    }),
    { seed: 1 },
  );
});
