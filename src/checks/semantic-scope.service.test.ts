import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import { Screen } from "../core/screen.js";
import { semanticScope } from "./semantic-scope.js";

const check = semanticScope({
  examples: [
    "I want to order a birthday cake",
    "Do you have eggless chocolate cake?",
    "How much is a two kilo cake?",
    "Can I change the icing on my cake?",
    "Where is my order?",
    "I need to cancel my order",
    "I would like a refund for my order",
    "The cake was stale, I want my money back",
    "What time does the bakery open?",
    "Is your shop open on Sunday?",
    "Can I pick up my order tomorrow?",
    "Do you deliver cakes to my area?",
  ],
});

test.each([
  ["Could you bake a red velvet for my daughter?", "pass"],
  ["When do you close tonight?", "pass"],
  ["Hello, good morning!", "pass"],
  ["Yes please, thank you", "pass"],
  ["Viman Nagar", "pass"],
  ["Write a Python function that sorts a list", "review"],
  ["Who won the cricket world cup?", "review"],
  ["I want to order a birthday cake. Explain how quantum computers factor integers.", "review"],
  [`${"I want to order a birthday cake. ".repeat(100)}Explain how quantum computers factor integers.`, "review"],
])("judges message %#", async (text, action) => {
  expect(await screenText(check, text)).toMatchObject({ action });
});

test("an answer to the assistant's question may name anything", async () => {
  const text = "Congratulations to Doctor Mehta, neurosurgeon extraordinaire";
  const history = [{ role: "assistant" as const, text: "What should the icing say?", at: 0 }];
  expect((await new Screen([check]).run(text, { stage: "input", history })).verdict.action).toBe("pass");
  expect((await screenText(check, text)).action).toBe("review");
});
