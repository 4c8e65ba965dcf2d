import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import { length } from "./length.js";

test.each([
  ["abcde", "pass"],
  ["abcdef", "block"],
  ["ab", "pass"],
  [" a  ", "block"],
])("%j between 2 and 5 characters: %s", async (text, action) => {
  expect(await screenText(length({ min: 2, max: 5 }), text)).toMatchObject({ action });
});

test("takes another action", async () => {
  expect(await screenText(length({ max: 2, action: "review" }), "abc")).toMatchObject({ action: "review" });
});

test("makes a stream wait only when it has a minimum", () => {
  expect([length().local, length({ min: 1 }).local]).toEqual([true, false]);
});

test.each([{ max: 0 }, { max: "5" }, { min: -1 }, { min: 6, max: 5 }, { maximum: 5 }])("refuses %j", (options) => {
  expect(() => length(options)).toThrow(expect.objectContaining({ code: "INVALID_OPTION" }));
});
