import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { scratchFile } from "../../test/support/scratch-file.js";
import { readLines, readText } from "./read-text.js";

async function linesOf(content: string) {
  const lines = [];
  for await (const line of readLines(scratchFile(content))) lines.push(line);
  return lines;
}

test("drops the byte-order mark and keeps characters that straddle two reads", async () => {
  const text = "नमस्ते 🎂".repeat(20_000);
  expect(await readText(scratchFile(`\ufeff${text}`))).toBe(text);
});

test("numbers lines under any line ending, and skips blank ones", async () => {
  expect(await linesOf("a\r\n\r\nb\rc\n \nd\u2028e")).toEqual([
    { line: 1, text: "a" },
    { line: 3, text: "b" },
    { line: 4, text: "c" },
    { line: 6, text: "d\u2028e" },
  ]);
});

test("counts a CRLF that straddles two reads once", async () => {
  expect((await linesOf(`${"a".repeat(65_535)}\r\nb`))[1]).toEqual({ line: 2, text: "b" });
});

test.each([
  ["a missing file", () => "no-such-file.txt", "no-such-file.txt does not exist"],
  ["a folder", () => tmpdir(), "is a folder"],
  ["Latin-1", () => scratchFile(Buffer.from("café au lait", "latin1")), "is not UTF-8"],
  ["a file cut inside a character", () => scratchFile(Buffer.from("café").subarray(0, 4)), "is not UTF-8"],
  ["UTF-16", () => scratchFile(Buffer.from("hello", "utf16le")), "binary or UTF-16"],
])("refuses %s", async (_name, path, message) => {
  await expect(readText(path())).rejects.toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringContaining(message),
  });
});
