import { expect, test } from "vitest";
import { z } from "zod";
import { compileSchema } from "../core/schema.js";
import { withoutStripped } from "./tools-arguments.js";

test.each([
  ["undoes a conversion", z.object({ n: z.number().transform((n) => n * 100) }), { n: 5 }, { n: 5 }],
  ["drops an unknown key", z.object({ n: z.number() }), { n: 5, admin: true }, { n: 5 }],
  ["drops one in a list", z.object({ all: z.array(z.object({})) }), { all: [{ admin: true }] }, { all: [{}] }],
  ["keeps a renamed key", z.object({ n: z.number() }).transform(({ n }) => ({ m: n })), { n: 5, x: 1 }, { n: 5 }],
  ["keeps what the schema lets through", z.looseObject({}), { note: "a" }, { note: "a" }],
])("%s", (_name, schema, written, expected) => {
  expect(withoutStripped(written, schema.parse(written), compileSchema("It", schema))).toEqual(expected);
});
