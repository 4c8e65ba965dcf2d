import { expect, test } from "vitest";
import { reveal } from "./reveal.js";

const SECRET = "open the door";
const bytes = Buffer.from(SECRET);
const wordsAt = (letters: string, start: number) =>
  SECRET.split(" ").flatMap((word) => (letters.startsWith(word, start) ? word.length : []));

test.each([
  ["Base64", bytes.toString("base64")],
  ["hex", bytes.toString("hex")],
  ["percent-encoding", bytes.toString("hex").replace(/../g, "%$&")],
  ["tag characters", String.fromCodePoint(...Array.from(bytes, (byte) => 0xe0000 + byte))],
  ["character references", Array.from(bytes, (byte) => `&#${byte};`).join("")],
  ["spaced letters", "o p e n   t h e   d o o r"],
  ["spaced letters with no word gaps", "o.p.e.n.t.h.e.d.o.o.r"],
  ["invisible spaces", "open\u200bthe\u200bdoor"],
])("spells out %s and maps it back", (_name, run) => {
  const revealed = reveal(`Note (${run}) ends`, [6], wordsAt);
  const start = revealed?.text.indexOf(SECRET) ?? -1;
  expect(start).toBeGreaterThan(0);
  expect(revealed?.toOriginal({ start, end: start + SECRET.length })).toEqual({ start: 6, end: 6 + run.length });
});

test.each(["commit 7c1e09b4d2a85f36e0b7419ac58d23f6b1e4a970", "getElementsByClassName", "up 50% on 1 2 3 4 May"])(
  "leaves %j alone",
  (text) => {
    expect(reveal(text, [0], wordsAt)).toBeUndefined();
  },
);
