import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { type Field, fieldsOf, fromInput, toInput, withValue } from "../../desk/src/lib/form-fields.js";
import { segment, visible } from "../../desk/src/lib/segments.js";

test("segments join up to the text, mark exactly the spans, and keep placeholders whole", () => {
  const texts = fc.array(fc.constantFrom("a", " ", "[", "[EMAIL_1]", "é")).map((parts) => parts.join(""));
  const spanLists = fc.array(fc.record({ start: fc.nat(40), end: fc.nat(40) }));
  const property = fc.property(texts, spanLists, (text, spans) => {
    const segments = segment(text, spans);
    expect(segments.map((each) => each.text).join("")).toBe(text);
    expect(segments.filter(({ placeholder }) => placeholder)).toHaveLength(text.split("[EMAIL_1]").length - 1);
    for (const { start, text, marked, placeholder } of segments) {
      const inside = [...text].map((_, at) => spans.some((span) => span.start <= start + at && start + at < span.end));
      expect(placeholder ? [inside.includes(true)] : [...new Set(inside)]).toEqual([marked]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("hidden characters are spelt out, and ordinary text is left alone", () => {
  expect(visible("a\u202eb\u200b\u{e0068}\u{e0069}")).toBe("a‹U+202E›b‹U+200B›‹h›‹i›");
  expect(visible("👩‍🍳 क्‍ष\r\n\tمرحبا")).toBe("👩‍🍳 क्‍ष\r\n\tمرحبا");
});

test("a schema becomes fields, followed by arguments that it does not name", () => {
  const schema = z.object({
    count: z.int().min(1),
    size: z.enum(["S", "L"]).optional(),
    address: z.object({ city: z.string() }),
    toppings: z.array(z.string()),
  });
  const fields = fieldsOf(z.toJSONSchema(schema), {
    count: 2,
    address: { city: "Pune" },
    toppings: [],
    constructor: true,
  });
  expect(fields.map(({ name, kind, required, hint }) => [name, kind, required, hint])).toEqual([
    ["count", "number", true, "At least 1."],
    ["size", "choice", false, ""],
    ["address.city", "text", true, ""],
    ["toppings", "json", true, ""],
    ["constructor", "choice", false, ""],
  ]);
  expect(withValue({ address: { city: "Pune", pin: 1 } }, ["address", "city"], "Goa")).toEqual({
    address: { city: "Goa", pin: 1 },
  });
});

test.each([
  ["150", 150],
  [" 12.50 ", 12.5],
  ["1,500", undefined],
  ["0x10", undefined],
  ["1e999", undefined],
  ["", undefined],
])("the amount %j reads as %s", (input, value) => {
  const [field] = fieldsOf({ properties: { amount: { type: "number" } }, required: ["amount"] }, { amount: 1 });
  expect(fromInput(field as Field, input)).toEqual(value === undefined ? { error: expect.any(String) } : { value });
});

test("an input that is not touched gives its value back", () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (args) => {
    for (const field of fieldsOf(undefined, args))
      expect(fromInput(field, toInput(field, field.original)).value).toEqual(args[field.name]);
  });
  fc.assert(property, { seed: 1 });
});
