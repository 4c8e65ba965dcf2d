import fc from "fast-check";
import { expect, test } from "vitest";
import { sentenceEnds, sentenceSpans } from "./sentences.js";

const cut = (text: string) => sentenceSpans(text).map(({ start, end }) => text.slice(start, end));

test.each([
  ["Hello there. How are you? Fine", ["Hello there. ", "How are you? ", "Fine"]],
  ['She said "no." Then left.', ['She said "no." ', "Then left."]],
  ["Pay 45.50 at example.org today", ["Pay 45.50 at example.org today"]],
  ["one\ntwo\n", ["one\n", "two\n"]],
  ["नमस्ते। ठीक है", ["नमस्ते। ", "ठीक है"]],
  ["你好。再见", ["你好。", "再见"]],
  ["", []],
])("cuts %j", (text, sentences) => {
  expect(cut(text)).toEqual(sentences);
});

test("later text never moves a boundary, and a sentence alone stays whole", () => {
  const piece = fc.string({ unit: fc.constantFrom(...'ab .!?"\n。)') });
  fc.assert(
    fc.property(piece, piece, (first, second) => {
      expect(sentenceEnds(first + second).filter((end) => end <= first.length)).toEqual(sentenceEnds(first));
      expect(cut(first).join("")).toBe(first);
      expect(cut(first).flatMap(cut)).toEqual(cut(first));
    }),
    { seed: 1 },
  );
});
