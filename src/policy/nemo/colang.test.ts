import fc from "fast-check";
import { expect, test } from "vitest";
import { PolicyError } from "../problems.js";
import { parseColang } from "./colang.js";

const parse = (text) => parseColang([{ file: "a.co", text }]);

test("reads definitions around comments, docstrings and replies of several lines", () => {
  const { user, bot, flows } = parse(
    '# top\ndefine user ask  price\n\t"Is it #1?" # why\n\ndefine bot price\n  "One\n  two"\ndefine flow\n  """Doc\nstring"""\n  user ask price',
  );
  expect(user.get("ask price")).toEqual(["Is it #1?"]);
  expect(bot.get("price")?.[0]?.text).toBe("One\ntwo");
  expect(flows[0]?.body).toMatchObject([{ text: "user ask price", place: { line: 11 } }]);
});

test("any quoted example comes back as it was written", () => {
  const examples = fc.string({ minLength: 1 }).filter((text) => text.trim() !== "");
  fc.assert(
    fc.property(examples, (text) => {
      expect(parse(`define user a\n  ${JSON.stringify(text)}`).user.get("a")).toEqual([text]);
    }),
    { seed: 1 },
  );
});

test("any script is read, or refused at a line", () => {
  const pieces = fc.constantFrom("define ", "user ", "bot ", "flow", "a", "\n", "  ", '"', '"""', "#", "\\");
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      try {
        parse(parts.join(""));
      } catch (error) {
        expect(error instanceof PolicyError && error.line).toBeGreaterThan(0);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
