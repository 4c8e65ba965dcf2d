import { expect, test } from "vitest";
import { testModel } from "../../test/support/judges.js";
import { screenText } from "../../test/support/screen-text.js";
import { names } from "./names.js";

const model = testModel("bert-base-NER");

test.each([
  ["🎂 I am Priya Deshmukh-Rao from Viman Nagar.", {}, "🎂 I am [NAME_1] from [PLACE_1]."],
  ["hi, my name is john smith and i live in london", {}, "hi, my name is [NAME_1] and i live in [PLACE_1]"],
  ["Maria Lopez moved from Pune to Madrid.", { allow: ["Pune"] }, "[NAME_1] moved from Pune to [PLACE_1]."],
  ["Maria Lopez moved to Madrid.", { kinds: ["name"] }, "[NAME_1] moved to Madrid."],
  ["Write to [NAME_1] at [EMAIL_1].", {}, "Write to [NAME_1] at [EMAIL_1]."],
  ["Two chocolate cakes for Friday, please.", {}, "Two chocolate cakes for Friday, please."],
])("%s", async (text, options, masked) => {
  expect((await screenText(names({ model, ...options }), text)).text).toBe(masked);
});

test("finds a name after more text than the model can hold", async () => {
  const filler = "1,2;3.4 ".repeat(400);
  const verdict = await screenText(names({ model }), `${filler}Please call Maria Lopez today.`);
  expect(verdict.text).toBe(`${filler}Please call [NAME_1] today.`);
});
