import { createGuard, type GuardOptions, type Tool, tool } from "banister";
import { expect, test } from "vitest";
import { z } from "zod";
import { resolveOptions } from "./options.js";

test.each<[Tool, string]>([
  [{ effect: "read" }, "low"],
  [{ effect: "write", reversible: true }, "medium"],
  [{ effect: "write" }, "high"],
  [{ reversible: true }, "high"],
  [{ effect: "read", permission: "admin" }, "high"],
  [{ effect: "write", reversible: true, money: "amount" }, "high"],
])("%j is rated %s", (definition, risk) => {
  expect(resolveOptions({ tools: { definition } }).tools.get("definition")?.facts.risk).toBe(risk);
});

test.each<[unknown, string]>([
  [{ budget: {} }, "no option `budget`"],
  [{ budgets: { task: { turn: 3 } } }, "no option `turn`"],
  [{ budgets: { user: { money: 0 } } }, "above zero"],
  [{ budgets: { user: { money: Infinity } } }, "finite"],
  [{ input: [{ name: "x" }] }, "`run`"],
  [{ store: "mysql://localhost/x" }, "not a store"],
  [{ tools: { pay: { money: "amount", risk: "medium" } } }, "nothing caps the total"],
  [{ tools: { pay: { effect: "delete" } } }, "read, write, send"],
  [{ tools: { pay: { rules: [{ require: "x", when: () => true }] } } }, "`{ require, that }`"],
  [{ tools: { pay: { args: z.object({ to: z.string() }), destinations: ["too"] } } }, "no argument `too`"],
  [{ tools: { pay: { args: { type: "object", properties: { n: { type: "number", maximun: 5 } } } } } }, "maximun"],
])("refuses %j at set-up", (options, message) => {
  expect(() => createGuard(options as GuardOptions)).toThrow(
    expect.objectContaining({ code: "INVALID_OPTION", message: expect.stringContaining(message) }),
  );
});

test("JSON Schema arguments report every problem with its field", async () => {
  const args = { type: "object", required: ["to"], properties: { n: { type: "integer" }, size: { enum: ["s", "l"] } } };
  const guard = createGuard({ store: ":memory:", tools: { order: tool({ args }) } });
  const outcome = await guard.conversation({ id: "c1" }).call("order", { n: "2", size: "m" });
  expect(outcome).toMatchObject({
    problems: [{ field: "to" }, { field: "n" }, { field: "size", message: "must be one of s, l" }],
  });
  await guard.close();
});
