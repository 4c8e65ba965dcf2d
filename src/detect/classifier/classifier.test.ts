import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse, analyseShared } from "./embedded.js";
import { wordKey } from "./features.js";
import { type Example, fit as fitWeights, load } from "./index.js";
import { encodeWeights } from "./weights.js";

const FRUITS = ["apple", "pear", "mango", "plum", "cherry", "lemon", "grape", "melon"];
const FRAMES = ["I want a #", "is the # ripe", "one # please", "how much is a #"];
const examples: Example[] = FRUITS.flatMap((fruit) =>
  FRAMES.map((frame) => ({
    text: frame.replace("#", fruit),
    labels: Object.fromEntries(FRUITS.map((label) => [label, label === fruit])),
    weight: 5,
  })),
);
const bytes = fitWeights(examples);

test.each(FRUITS)("keeps eight labels apart: %s", (fruit) => {
  const scores = load(bytes).score(`bring the ${fruit}`);
  expect(FRUITS.toSorted((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0))[0]).toBe(fruit);
});

test("the seed alone decides the bytes", () => {
  expect(Buffer.compare(fitWeights(examples), bytes)).toBe(0);
  expect(Buffer.compare(fitWeights(examples, { seed: 2 }), bytes)).not.toBe(0);
});

test("a concept carries what was learnt to a word that no example has", () => {
  const scoreWith = (concepts: string[][]) => load(fitWeights(examples, { concepts })).score("one Apfel").apple ?? 0;
  expect(scoreWith([["apple", "apfel*"]])).toBeGreaterThan(2 * scoreWith([]));
});

test("the file keeps a label's extent, which sets what a text's length costs", () => {
  const heads = (["order", undefined, "passage"] as const).map((extent) => ({
    label: `${extent}`,
    extent,
    bias: 0,
    scale: 1,
  }));
  const scores = load(encodeWeights(heads, [], 1)).score("word ".repeat(60));
  expect(Object.values(scores)).toEqual([1 / 5, 1 / 3, 1 / 2].map((score) => expect.closeTo(score)));
});

test("a score does not depend on what was read before", () => {
  const used = load(bytes);
  used.score("unfinished mango sentence about a");
  expect(used.score("pear please")).toEqual(load(bytes).score("pear please"));
});

test("the largest weights on every word do not spill into the next label", () => {
  const heads = ["a", "b", "c"].map((label) => ({ label, bias: 0, scale: 0.001 }));
  const row = { key: wordKey([0x6f, 0x6b], 2), concept: 0, weights: [-127, 127, 0] };
  const scores = load(encodeWeights(heads, [row], 4)).score("ok ".repeat(24));
  expect(scores).toEqual({ a: expect.closeTo(0.36, 2), b: expect.closeTo(0.64, 2), c: 0.5 });
});

test("loads bytes that lie at an odd offset", () => {
  const shifted = Buffer.concat([Buffer.of(0), bytes]).subarray(1);
  expect(load(shifted).score("a plum")).toEqual(load(bytes).score("a plum"));
});

test.each([
  ["nothing", new Uint8Array()],
  ["another file", Buffer.from("text,label\nhello,0\n")],
  ["a file cut short", bytes.subarray(0, -12)],
])("refuses %s as weights", (_name, given) => {
  expect(() => load(given)).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
});

test.each([
  ["no examples", [], /1 to 8 labels/],
  ["one answer only", [{ text: "hi", labels: { spam: false } }], /same answer for `spam`/],
])("refuses to fit %s", (_name, given, message) => {
  expect(() => fitWeights(given)).toThrow(message);
});

test("every segment lies inside the text, however it is disguised", () => {
  const pieces = [
    "plain words here. ".repeat(9),
    "%41",
    "a b c d e ",
    "\u{e0041}\u{e0042}",
    btoa("some hidden words"),
    "\n",
    " ",
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), size: "medium" }), (text) => {
      const reading = analyse(text);
      for (let segment = 0; segment < reading.count; segment++) {
        const { start, end } = reading.spanOf(Math.max(0, segment - 1), segment);
        expect([0, start, end, text.length]).toEqual([0, start, end, text.length].toSorted((a, b) => a - b));
      }
      expect(reading.worst(0).score).toBeGreaterThanOrEqual(0);
    }),
    { seed: 1 },
  );
});

test("a shared reading is handed on once, and a long text is not kept", async () => {
  const first = analyseShared("hello there");
  expect(analyseShared("hello there")).toBe(first);
  expect(analyseShared("hello there")).not.toBe(first);

  const long = "hello there ".repeat(1000);
  const reading = analyseShared(long);
  await Promise.resolve();
  expect(analyseShared(long)).not.toBe(reading);
  expect(analyse(long).count).toBe(reading.count);
});
