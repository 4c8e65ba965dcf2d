import fc from "fast-check";
import { expect, test } from "vitest";
import { ShortenedText } from "./shortened-text.js";

test("each unit of the new text maps back to what it stands for", () => {
  const becomes = { a: "a", é: "é", "%40": "@", "５": "5", "\u200b": "", "\u{e0041}": "" };
  const property = fc.property(fc.array(fc.constantFrom(...Object.keys(becomes))), (pieces) => {
    const shortened = new ShortenedText(pieces.join(""));
    const origins = [];
    let start = 0;
    for (const piece of pieces) {
      const span = { start, end: start + piece.length };
      if (becomes[piece] !== piece) shortened.apply({ ...span, replacement: becomes[piece] });
      if (becomes[piece] !== "") origins.push(span);
      start = span.end;
    }
    expect(shortened.finish()).toBe(pieces.map((piece) => becomes[piece]).join(""));
    expect(origins.map((_, index) => shortened.toOriginal({ start: index, end: index + 1 }))).toEqual(origins);
  });
  fc.assert(property, { seed: 1 });
});
