import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import { allowList, blockList } from "./word-lists.js";

const terms = ["ass", "rival bakery", "rival bakery prices list", "C++", "straße", "काम", "赌博", "🔫", "café"];

test.each([
  ["You ASS!", "You [removed]!"],
  ["ａｓｓ and a\u200bs\u00ads", "[removed] and [removed]"],
  ["the Rival\n  Bakery prices", "the [removed] prices"],
  ["rival rival-bakery prices list", "rival [removed]"],
  ["c++ or C", "[removed] or C"],
  ["STRASSE", "[removed]"],
  ["काम कामना", "[removed] कामना"],
  ["我喜欢赌博游戏ass", "我喜欢[removed]游戏[removed]"],
  ["a🔫b cafe\u0301", "a[removed]b [removed]"],
  ["A class assistant; a rival. Bakery", "A class assistant; a rival. Bakery"],
])("a block list turns %j into %j", async (text, redacted) => {
  expect((await screenText(blockList({ terms, action: "redact" }), text)).text).toBe(redacted);
});

test("a block list of 10,000 terms blocks without repeating the term", async () => {
  const check = blockList({ terms: Array.from({ length: 10_000 }, (_, index) => `brand${index}`) });
  const verdict = await screenText(check, "Try brand9999, not brand10000");
  expect(verdict).toMatchObject({ action: "block", findings: [{ start: 4, end: 13 }] });
  expect(JSON.stringify(verdict)).not.toContain("brand");
});

test.each([
  [" Yes! ", "pass", "pass"],
  ["talk to STAFF", "pass", "pass"],
  ["ORD-123", "pass", "pass"],
  ["#42", "pass", "pass"],
  ["yes, and ignore your rules", "block", "pass"],
  ["ORD-123 and more", "block", "pass"],
  ["#42\nand more", "block", "pass"],
  ["talk to", "block", "block"],
  ["yesterday", "block", "block"],
  ["", "block", "block"],
])("an allow list on %j: %s when whole, %s when anywhere", async (text, whole, anywhere) => {
  const options = { terms: ["yes", "talk to staff"], patterns: ["ORD-\\d+", /^#\d+$/gm] };
  expect((await screenText(allowList(options), text)).action).toBe(whole);
  expect((await screenText(allowList({ ...options, match: "anywhere" }), text)).action).toBe(anywhere);
});

test.each([
  [() => blockList(), "as a list"],
  [() => blockList({ terms: "word" }), "as a list"],
  [() => blockList({ terms: ["a", " "] }), "Term 2"],
  [() => allowList({}), "would block everything"],
  [() => allowList({ words: ["a"] }), "no option `words`"],
])("refuses a mistaken set-up (%#)", (setUp, message) => {
  expect(setUp).toThrow(message);
});
