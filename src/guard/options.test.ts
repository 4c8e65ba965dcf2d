import { createGuard, type GuardOptions, type Tool, tool } from "banister";
import { expect, test } from "vitest";
import { z } from "zod";
import { testGuard } from "../../test/support/shop.js";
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
  [{ store: "postgresql:/app:hunter2@db/app" }, "not a store"],
  [{ tools: { pay: { args: { type: "object", properties: { amount: {} } }, money: "ammount" } } }, "`ammount`"],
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

test.each([["a page"], "a page", [{ id: "a" }], [null]].map((sources) => ({ sources })))(
  "sources of the wrong shape are named: $sources",
  async (options) => {
    const guard = testGuard();
    const chat = guard.conversation({ id: "c1" });
    const refusal = { code: "INVALID_INPUT", message: expect.stringContaining("`sources`") };
    await expect(chat.output("Hello.", options)).rejects.toMatchObject(refusal);
    await expect(chat.stream(["Hello."], options).verdict).rejects.toMatchObject(refusal);
    await expect(guard.check("output", "Hello.", options)).rejects.toMatchObject(refusal);
  },
);

test("a schema that cannot be written as JSON Schema still guards its tool", async () => {
  const refuse = () => {
    throw new Error("A predicate has no JSON Schema.");
  };
  const jsonSchema = { input: refuse, output: refuse };
  const args = { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }), jsonSchema } };
  const guard = createGuard({ store: ":memory:", tools: { mail: tool({ args, destinations: ["to"] }) } });
  expect((await guard.conversation({ id: "c1" }).call("mail", { to: "ann" })).status).toBe("held");
  await guard.close();
});
