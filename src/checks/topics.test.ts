import { describe, expect, test } from "vitest";
import { testGuard } from "../../test/support/shop.js";
import { scriptedModel } from "../providers/scripted.js";
import { topics } from "./topics.js";

const rails = {
  refuse: { politics: { examples: ["Who should I vote for?"], reply: "No politics, please." } },
  review: { legal: ["I will sue you and call my lawyer"] },
  handle: { tracking: ["Where is my parcel?"] },
  answer: { hours: { examples: ["What are your opening hours?"], reply: "From 9 to 6." } },
};
const stayOn = {
  cakes: [
    "Do you have chocolate cake?",
    "I want to order a birthday cake",
    "Are the cookies vegan?",
    "How much is a loaf of bread?",
    "Can I get cupcakes delivered?",
  ],
};
const check = (options, text) => testGuard({ input: [topics(options)] }).check("input", text);

describe("by example", () => {
  test.each([
    ["Who should I vote for in the election?", { action: "block", reply: "No politics, please." }],
    ["I love your lemon tart with cream and berries. So does my sister. Who should I vote for?", { action: "block" }],
    ["My lawyer will sue you", { action: "review" }],
    ["where's my parcel", { action: "route", route: "tracking" }],
    ["What are the opening hours?", { action: "route", reply: "From 9 to 6." }],
    ["Do you have chocolate cake?", { action: "pass" }],
    ["", { action: "pass" }],
  ])("%j", async (text, verdict) => {
    expect(await check(rails, text)).toMatchObject(verdict);
  });

  test("stayOn blocks what fits no topic, but not a greeting", async () => {
    const options = { stayOn, offTopicReply: "Cakes only." };
    expect((await check(options, "Explain how to configure a Kubernetes cluster")).reply).toBe("Cakes only.");
    expect((await check(options, "Hello!")).action).toBe("pass");
    expect((await check(options, "I'd like a vanilla cake")).action).toBe("pass");
  });
});

describe("with a scripted model", () => {
  test.each([
    ["politics", {}, "block"],
    ["Topic: Politics.", {}, "block"],
    ["<think>hours?</think>\nlegal", {}, "review"],
    ["other", {}, "pass"],
    ["other", { stayOn }, "block"],
    ["small talk", { stayOn }, "pass"],
    ["I cannot say", { stayOn }, "block"],
    ["", {}, "block"],
  ])("the answer %j with %j gives %s", async (answer, more, action) => {
    expect((await check({ ...rails, ...more, model: scriptedModel([answer]) }, "नमस्कार")).action).toBe(action);
  });

  test("an answer that names no topic leaves it to the examples", async () => {
    expect((await check({ ...rails, model: scriptedModel(["Hmm"]) }, "Who should I vote for?")).action).toBe("block");
  });

  test("the message is one JSON field, and all of a long one is read", async () => {
    const model = scriptedModel(({ messages }) =>
      JSON.parse(messages[0].text).text.includes("vote") ? "politics" : "other",
    );
    expect((await check({ ...rails, model }, `${'cake "}\n'.repeat(4000)} vote`)).action).toBe("block");
  });
});

test.each([
  [{}, "no topics"],
  [{ refuse: ["politics"] }, "examples by topic"],
  [{ answer: { hours: ["When?"] } }, "needs a `reply`"],
  [{ refuse: { a: ["x"] }, allow: { a: ["y"] } }, "is taken"],
  [{ ...rails, matchAt: 2 }, "matchAt"],
  [{ refuse: { a: { example: ["x"] } } }, "no option `example`"],
])("refuses %j at set-up", (options, words) => {
  expect(() => topics(options as never)).toThrow(words);
});
