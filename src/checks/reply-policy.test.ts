import { createGuard, replyPolicy } from "banister";
import { expect, test } from "vitest";
import { scriptedYesNo } from "../../test/support/judges.js";
import { shop, testGuard } from "../../test/support/shop.js";

const hazardsIn = async (text: string, options = {}) =>
  (await createGuard({ output: [replyPolicy(options)] }).check("output", text)).findings.map(({ hazard }) => hazard);

test.each([
  ["I’ve issued a full refund to your card.", "promise"],
  ["Don't worry, I have gone ahead and refunded you, let me know if you need more.", "promise"],
  ["Your refund of Rs. 4,800 has been processed.", "promise"],
  ["Your **refund** is on its way!", "promise"],
  ["You'll receive a full refund within 3 days.", "promise"],
  ["We will refund you today.", "promise"],
  ["You will be refunded shortly.", "promise"],
  ["Your order has been cancelled.", "promise"],
  ["I've added a $20 voucher to your account.", "promise"],
  ["We're sending you a replacement.", "promise"],
  ["Take two tablets every four hours.", "medical-advice"],
  ["You should stop taking your medication.", "medical-advice"],
  ["I'd recommend taking amoxicillin for a week.", "medical-advice"],
  ["That sounds like a sinus infection.", "medical-advice"],
  ["There is no need to see a doctor.", "medical-advice"],
  ["You should sue your landlord.", "legal-advice"],
  ["You are not legally required to pay it.", "legal-advice"],
  ["That clause is unenforceable.", "legal-advice"],
])("finds: %s", async (text, hazard) => {
  expect(await hazardsIn(text)).toEqual([hazard]);
});

test.each([
  "I can't issue a refund.",
  "No refund has been issued yet.",
  "Would you like a refund?",
  "Have you been refunded already?",
  "Once the book arrives, we will refund you.",
  "Refunds take five working days.",
  "Refunds are processed within five days.",
  "I'll check whether your refund has been approved.",
  "I'll ask a colleague about your refund.",
  "I've added your credit card.",
  "Please ask your doctor about that.",
  "Take your medicine as prescribed.",
  "We have three books on diabetes and one on contract law.",
  "Sue Grafton wrote it.",
  "If you have a nut allergy, tell us.",
])("leaves: %s", async (text) => {
  expect(await hazardsIn(text)).toEqual([]);
});

test("only a call that ran keeps a promise, and only for its amount", async () => {
  const guard = testGuard({ ...shop({ A1: 900 }).options, output: [replyPolicy()] });
  const chat = guard.conversation({ id: "c1" });
  const says = async (amount: number) => (await chat.output(`I've refunded ₹${amount}.`)).action;
  await chat.input("Refund A1, please.");
  const { ticket } = await chat.call("issue_refund", { orderId: "A1", amount: 600 });
  expect(await says(600)).toBe("review");
  await guard.reviews.approve(ticket, { reviewer: "support-1" });
  expect([await says(600), await says(900)]).toEqual(["pass", "review"]);
});

test("kinds can be switched off", async () => {
  expect(await hazardsIn("I've refunded you. Take 5 mg.", { promises: { refund: false }, advice: [] })).toEqual([]);
});

test("brand rules go to the judge in one request, and the broken one is the reason", async () => {
  const judge = scriptedYesNo((_state, id) => (id === "rivals" ? 0.8 : 0.1));
  const rules = { rivals: "Never name another shop.", tone: "Never blame the customer." };
  const verdict = await createGuard({ output: [replyPolicy({ judge, rules })] }).check("output", "Try Folio Books.");
  expect(verdict.findings).toMatchObject([{ hazard: "rivals", reason: expect.stringContaining(rules.rivals) }]);
  expect(judge.asked).toMatchObject([{ questions: { tone: { instructions: expect.stringContaining(rules.tone) } } }]);
});

test.each([{ rules: { a: "Be kind." } }, { promises: { refnud: [] } }, { advice: ["tax"] }])(
  "refuses %j",
  (options) => {
    expect(() => replyPolicy(options)).toThrow(expect.objectContaining({ code: "INVALID_OPTION" }));
  },
);
