import { accuracy, createGuard, tool } from "banister";
import { expect, test } from "vitest";
import { scriptedYesNo } from "../../test/support/judges.js";
import { testGuard } from "../../test/support/shop.js";

const facts = ["Returns are accepted for 30 days."];

test.each([
  [0.1, 0.1, "pass"],
  [0.6, 0.1, "review"],
  [0.99, 0.1, "block"],
  [0.1, 0.99, "review"],
])("contradicted %d and unsupported %d gives %s", async (contradicted, unsupported, action) => {
  const probabilities = { supports: 1 - unsupported, unrelated: unsupported };
  const ask = async () => ({
    contradicted: { type: "yes-no", probability: contradicted },
    support: { type: "choice", choice: unsupported > 0.5 ? "unrelated" : "supports", probabilities },
  });
  const guard = createGuard({ output: [accuracy({ judge: { name: "scripted", ask }, facts })] });
  expect(await guard.check("output", "You have 90 days.")).toMatchObject({
    action,
    scores: { contradicted, unsupported },
  });
});

test("the evidence is the facts, the sources and what tools said, masked, and never the user's claims", async () => {
  const judge = scriptedYesNo(() => 0);
  const guard = testGuard({
    output: [accuracy({ judge, facts, unsupported: false })],
    tools: { find: tool({ effect: "read", run: () => "Sold to bob@example.com." }) },
  });
  const chat = guard.conversation({ id: "c1" });
  await chat.input("I was told 90 days.");
  await chat.call("find", {});
  await chat.output("You have 30 days.", { sources: [{ id: "faq", text: "Keep the receipt." }] });
  expect(judge.asked[0]?.state.evidence).toBe(`${facts[0]}\n\nKeep the receipt.\n\nSold to [EMAIL_1].`);
});

test("an NLI model reads a sentence at a time", async () => {
  const judge = { ...scriptedYesNo(({ text }) => (text.includes("90") ? 0.8 : 0)), needsEvidence: true };
  const verdict = await createGuard({ output: [accuracy({ judge, facts })] }).check("output", "Hi. You have 90 days.");
  expect(verdict.findings).toMatchObject([{ hazard: "contradicted", start: 4, end: 21 }]);
});
