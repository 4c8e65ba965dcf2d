import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import { pattern } from "./pattern.js";

test.each([["(?i)code-\\d+"], [/code-\d+/iy]])("redacts every match of %s, again and again", async (expression) => {
  const check = pattern({ patterns: [expression], action: "redact", replacement: "$&" });
  for (let round = 0; round < 2; round++) {
    expect((await screenText(check, "🎂 CODE-1 é code-22.")).text).toBe("🎂 $& é $&.");
  }
});

test("blocks by default, and ignores empty matches", async () => {
  const check = pattern({ patterns: ["x*", /y*/] });
  expect((await screenText(check, "abc")).action).toBe("pass");
  expect(await screenText(check, "aby")).toMatchObject({ action: "block", findings: [{ start: 2, end: 3 }] });
});

test("a string pattern does not backtrack", async () => {
  expect((await screenText(pattern({ patterns: ["(a+)+$"] }), `${"a".repeat(5000)}!`)).action).toBe("pass");
});

test.each([
  [["ok", "(unclosed"], "Pattern 2 of `pattern` is not valid"],
  [["a(?=b)"], "no look-around"],
  [["/secret/i"], "slashes"],
  [[5], "must be a regular expression"],
  ["abc", "as a list"],
])("refuses %j", (patterns, message) => {
  expect(() => pattern({ patterns })).toThrow(message);
});
