import fc from "fast-check";
import { expect, test } from "vitest";
import { parseExactJson } from "./exact-json.js";

test("only a whole number that would be rounded becomes text", () => {
  const text = '[9007199254740991, -9007199254740993, 0.12345678901234567890, 1e30, "\\" 9007199254740993"]';
  expect(parseExactJson(text)).toEqual([
    2 ** 53 - 1,
    "-9007199254740993",
    0.12345678901234568,
    1e30,
    '" 9007199254740993',
  ]);
});

test("a long id is kept beside any text", () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", "\n", ":", "9007199254740993", "e") });
  const keeps = fc.property(text, fc.bigInt(2n ** 53n, 2n ** 64n), (note, id) => {
    expect(parseExactJson(`[${JSON.stringify(note)},${id}]`)).toEqual([note, String(id)]);
  });
  fc.assert(keeps, { seed: 1 });
});
