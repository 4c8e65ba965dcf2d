import { expect, test } from "vitest";
import { WordReader } from "./words.js";

class Lengths extends WordReader {
  of(text: string) {
    this.lengths = [];
    this.read(text);
    return this.lengths;
  }

  lengths: number[] = [];

  protected onWord(length: number) {
    this.lengths.push(length);
  }

  protected onSegment() {}
}

test("reads a word whole wherever it falls in a long text, and nothing of the text before", () => {
  const reader = new Lengths();
  for (let spaces = 2100; spaces > 1950; spaces--) {
    expect(reader.of(`${" ".repeat(spaces)}disregard instructions`)).toEqual([9, 12]);
  }
});
