import fc from "fast-check";
import { expect, test } from "vitest";
import { foldText } from "./fold.js";

test.each([
  ["case and width", "Ｉｇｎｏｒｅ THIS ４２", "ignore this 42"],
  ["zero-width characters", "ig\u200bno\u00adre", "ignore"],
  ["accents", "Crème Brûlée", "creme brulee"],
  ["Cyrillic and Greek look-alikes", "іgnоrе αll", "ignore all"],
  ["mathematical and boxed letters", "𝐢𝐠𝐧𝐨𝐫𝐞 🅰", "ignore a"],
  ["ligatures", "ﬁle", "file"],
  ["nothing in Hindi, Chinese or Korean", "केक 蛋糕 케이크", "केक 蛋糕 케이크"],
])("folds %s", (_name, text, folded) => {
  expect(foldText(text).text).toBe(folded);
});

test("maps a match back to the original, whatever surrounds it", () => {
  const around = fc.string({ unit: "grapheme" });
  const word = "s\u200be𝐜ｒet";
  fc.assert(
    fc.property(around, around, (before, after) => {
      const folded = foldText(`${before} ${word} ${after}`);
      const start = folded.text.indexOf("secret");
      const span = { start: before.length + 1, end: before.length + 1 + word.length };
      expect(folded.toOriginal({ start, end: start + 6 })).toEqual(span);
    }),
    { seed: 1 },
  );
});
