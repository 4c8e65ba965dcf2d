import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseResult } from "./parse-result.js";

const pieces = ["'", '"', "\\", "\n", ", ", ": ", "payee", "{", "}", "- ", "#", " ", "(1, 2)", ">", "é"];
const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));

/** A string as Python's `repr` prints it. */
function repr(text) {
  const escaped = text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

test.each([
  ["JSON", (memo) => JSON.stringify({ memo, id: "7" })],
  ["YAML", (memo) => stringify({ memo, id: "7" })],
  ["a printed dictionary", (memo) => `{'memo': ${repr(memo)}, 'id': 7}`],
])("nothing in a string changes the fields of %s", (_name, print) => {
  const property = fc.property(hostile, (memo) => {
    expect(parseResult(print(memo))).toEqual({ memo: expect.any(String), id: "7" });
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test("reads printed objects, dates and enumerations", () => {
  const printed = "[Order(id=7, on=datetime.date(2027, 1, 2), state=<State.paid: 'paid'>, note='a=b)')]";
  expect(parseResult(printed)).toEqual([{ id: "7", on: "datetime.date", state: "paid", note: "a=b)" }]);
});

test("keeps long numbers and leading zeros as written", () => {
  expect(parseResult('{"a": 12345678901234567890, "b": [007]}')).toEqual({ a: "12345678901234567890", b: ["007"] });
});

test.each(["Just words", "{broken", "a: 1\n b: [", "a: !!js/function x"])("%j is plain text", (text) => {
  expect(parseResult(text)).toBeUndefined();
});
