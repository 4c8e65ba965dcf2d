import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../classifier/random.js";
import { DIMENSIONS, encodeTable, Table } from "./table.js";
import { dot, toUnit } from "./vectors.js";

const random = seededRandom(1);
const entries = ["cake", "cakes", "bake", "##s", "##ry"].map((piece) => ({
  piece,
  vector: toUnit(new Float32Array(DIMENSIONS).map(() => random() - 0.5)),
  english: 1,
}));
const bytes = encodeTable(entries);

function share(word: string, piece: number): number {
  return dot(new Table(bytes).lookUp(word)?.vector ?? new Float32Array(), entries[piece]?.vector ?? new Float32Array());
}

test("keeps a vector through rounding, and prefers the longest piece", () => {
  expect(share("cakes", 1)).toBeCloseTo(1, 1);
  expect(Math.abs(share("cakes", 0))).toBeLessThan(0.3);
});

test("sums the pieces of a word, and takes only an inflection for English", () => {
  expect(Math.min(share("bakery", 2), share("bakery", 4))).toBeGreaterThan(0.7);
  expect(["bakes", "bakery", "bread"].map((word) => new Table(bytes).lookUp(word)?.english)).toEqual([
    1,
    -1,
    undefined,
  ]);
});

test("refuses a file cut anywhere", () => {
  const property = fc.property(fc.nat(bytes.length - 1), (length) => {
    expect(() => new Table(bytes.subarray(0, length))).toThrow(/damaged/);
  });
  fc.assert(property, { seed: 1 });
});
