import { dirname } from "node:path";
import { expect, test } from "vitest";
import { scratchFile } from "../../test/support/scratch-file.js";
import { screenText } from "../../test/support/screen-text.js";
import { findNames, names } from "./names.js";

function namesIn(text: string, labels: string) {
  const words = [...text.matchAll(/\p{L}+|\S/gu)].map(({ 0: word, index }, at) => ({
    start: index,
    end: index + word.length,
    label: labels.split(" ")[at],
  }));
  // Twice over, as where windows overlap.
  return findNames(text, [...words, ...words]).map(({ start, end, kind }) => `${kind}: ${text.slice(start, end)}`);
}

test.each([
  ["Ask J. O'Neil-Rao", "O B-PER O I-PER O I-PER O B-PER", ["name: J. O'Neil-Rao"]],
  ["Ask Asha. Ravi left", "O B-PER O B-PER O", ["name: Asha", "name: Ravi"]],
  ["Asha, Ravi Pune", "B-PER O B-PER B-LOC", ["name: Asha", "name: Ravi", "place: Pune"]],
  ["Asha says hello from Asha", "B-PER O O O O", ["name: Asha", "name: Asha"]],
])("joins the words of %j", (text, labels, expected) => {
  expect(namesIn(text, labels)).toEqual(expected);
});

test("a model that cannot load blocks the text, with or without the optional package", async () => {
  const folder = dirname(scratchFile("{}", "config.json"));
  expect(await screenText(names({ model: folder }), "I am Asha.")).toMatchObject({
    action: "block",
    findings: [{ hazard: "error", reason: expect.stringMatching(/did not load|is not installed/) }],
  });
});

test.each([
  [{ model: "./no-such-folder" }, "no config.json"],
  [{ kinds: ["person"] }, "name, place, organisation"],
  [{ kinds: [] }, "at least one"],
  [{ file: "model.bin" }, ".onnx"],
])("refuses %j at set-up", (options, message) => {
  expect(() => names(options)).toThrow(message);
});
