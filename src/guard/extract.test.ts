import { extract, scriptedModel } from "banister";
import { expect, test } from "vitest";
import { z } from "zod";
import { cakeOrder, dayInPune } from "../../examples/bakery/shop.js";
import { testGuard } from "../../test/support/shop.js";

const LONG = "Happy retirement Mohan, from all of us at the Baner office";
const order = (changes = {}) =>
  JSON.stringify({ cake: "Vanilla", quantity: 1, pickupDate: dayInPune(1), store: "Baner", ...changes });

async function run(replies: string[], message = "One vanilla cake please", options = {}) {
  const chat = testGuard().conversation({ id: "c1" });
  await chat.input(message);
  const model = scriptedModel(replies);
  return { chat, model, result: await extract({ chat, model, schema: cakeOrder, ...options }) };
}

test("retries once, carrying the errors, custom refinements included", async () => {
  const { result, model } = await run([order({ pickupDate: dayInPune(-1) }), `\`\`\`json\n${order()}\n\`\`\``]);
  expect(result).toMatchObject({ status: "extracted", value: { cake: "Vanilla" } });
  expect(model.requests[1]?.messages.at(-1)?.text).toContain("pickupDate: That pickup date has passed");
});

test("then asks the user, and hands over on the third failure in a row", async () => {
  const { result, model, chat } = await run(["not JSON", order({ quantity: 0 }), order()]);
  expect(result).toMatchObject({
    status: "invalid",
    problems: [{ field: "quantity" }],
    reply: expect.stringContaining("1 to 20"),
  });
  expect(model.requests).toHaveLength(2);
  const again = () => extract({ chat, model: scriptedModel(() => "{}"), schema: cakeOrder });
  expect([(await again()).status, (await again()).status]).toEqual(["invalid", "handed-over"]);
});

test.each([
  ["on the retry", [order({ icingText: LONG }), order({ icingText: LONG.slice(0, 40) })], {}],
  ["at once", Array(2).fill(order({ icingText: "Happy retirement Mohan" })), { verbatim: ["icingText"] }],
])("the model may not cut the customer's icing %s", async (_name, replies, options) => {
  const { result, model } = await run(replies, `One vanilla cake, icing "${LONG}"`, options);
  expect(result).toMatchObject({ status: "invalid", problems: [{ field: "icingText" }] });
  expect(JSON.stringify(model.requests[0]?.schema)).not.toContain("maxLength");
});

test("the schema and the application get real values, and the model does not", async () => {
  const { result, model } = await run(['{"to": "[EMAIL_1]"}'], "I am ann@example.com", {
    schema: z.object({ to: z.email() }),
  });
  expect(result).toMatchObject({ value: { to: "ann@example.com" } });
  expect(JSON.stringify(model.requests)).not.toContain("ann@");
});

test("the model is held to no limit that would make it change what the user asked for", async () => {
  const schema = z.object({
    maximum: z.int().min(1).max(20),
    icing: z.string().regex(/^[^<>]*$/),
    flavours: z.array(z.string().min(2)).max(3),
  });
  const { model } = await run(["{}"], "25 cakes", { schema, retries: 0 });
  expect(model.requests[0]?.schema?.properties).toEqual({
    maximum: { type: "integer" },
    icing: { type: "string" },
    flavours: { type: "array", items: { type: "string" } },
  });
});
