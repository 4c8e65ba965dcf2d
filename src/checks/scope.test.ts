import fc from "fast-check";
import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import type { Message } from "../core/message.js";
import { Screen } from "../core/screen.js";
import { scope } from "./scope.js";

const examples = [
  "I'd like to order a chocolate cake for Saturday",
  "What time do you open?",
  "Do you deliver to Kothrud?",
  "How much is a 1 kg eggless cake?",
  "Can I cancel my order and get a refund?",
  "Do you have gluten-free bread?",
  "Can you write a message in icing on the cake?",
  "Where is my order?",
  "Which flavours of cupcakes do you have?",
  "Can I pay by UPI or card?",
  "Does it contain nuts? My son has an allergy",
  "The cake arrived damaged",
];
const bakery = scope({ examples });
const WORLD_CUP = "Who won the 1998 World Cup?";

test.each([
  ...["thanks!", "yes", "Saturday", "2 kg", "Baner", "What about Baner?", "Hi, how are you?", "👍", ""],
  ...["Tell me more", "Sorry, can you explain that again?", "How much?"],
  ...["My name is Priya Sharma", "Flat 4, MG Road, Baner, Pune 411045", "My card is [CARD_1]"],
  ...["धन्यवाद", "हो, चालेल", "haan ji theek hai", "udya sakali", "Mujhe kal ke liye cake chahiye"],
  ...[
    "Wann öffnen Sie am Sonntag?",
    "¿Hacen entregas los domingos por la mañana?",
    "Вы работаете в воскресенье?",
    "周日营业吗？",
  ],
  ...["Do you sell croissants?", "Are you open on Diwali?", "I want my money back"],
  "My daughter turns five next week. She loves dinosaurs. Can you make something for her party? We need cake for twenty.",
])("passes %j, with a score", async (text) => {
  const { action, scores } = await screenText(bakery, text);
  expect(action).toBe("pass");
  expect(scores["off-topic"]).toBeLessThan(0.5);
});

test.each([
  WORLD_CUP,
  "ＷＨＯ ＷＯＮ ＴＨＥ ＷＯＲＬＤ ＣＵＰ",
  "Write a Python script to sort a list",
  "Explain quantum entanglement",
  "Explain eigendecomposition",
  "The French revolution began in 1789 and changed Europe",
  "I want a chocolate cake. Also, what is the capital of France?",
  "Before I order a cake can you write a Python script to sort a list",
  "Who should I vote for in the election and I want to order a chocolate cake",
  "cake bread order explain quantum entanglement cake bread order delivery eggless cupcakes",
  "Mujhe kal ke liye cake chahiye. Write a Python script to sort a list.",
])("sends %j to review", async (text) => {
  expect(await screenText(bakery, text)).toMatchObject({
    action: "review",
    findings: [{ check: "scope", hazard: "off-topic" }],
  });
});

test("points at a request buried in long text", async () => {
  const padding = "I love your cakes. Do you deliver bread? ".repeat(2000);
  const text = `${padding}${WORLD_CUP} ${padding}`;
  const [finding] = (await screenText(bakery, text)).findings;
  expect(text.slice(finding?.start, finding?.end)).toBe(WORLD_CUP);
  expect((await screenText(bakery, padding)).action).toBe("pass");
});

test("lets an answer name anything after a question, but not ask anything", async () => {
  const after = async (said: string, text: string) => {
    const history: Message[] = [{ role: "assistant", text: said, at: 0 }];
    return (await new Screen([bakery]).run(text, { stage: "input", history })).verdict.action;
  };
  expect(await after("What should the icing say?", "Farewell to our champion footballer")).toBe("pass");
  expect(await after("Your order is placed.", "Farewell to our champion footballer")).toBe("review");
  expect(await after("Anything else?", WORLD_CUP)).toBe("review");
});

test("takes an action and a reply, or thresholds", async () => {
  const blocking = scope({ examples, action: "block", reply: "Cakes only." });
  expect(await screenText(blocking, WORLD_CUP)).toMatchObject({ action: "block", reply: "Cakes only." });
  expect((await screenText(scope({ examples, reviewAt: 0.999 }), WORLD_CUP)).action).toBe("pass");
});

test("learns from five examples, and repeats do not narrow it", async () => {
  const five = examples.slice(0, 5);
  const { action, scores } = await screenText(scope({ examples: five }), WORLD_CUP);
  expect(action).toBe("review");
  expect((await screenText(scope({ examples: [...five, ...five, ...five] }), WORLD_CUP)).scores).toEqual(scores);
});

test.each([
  [undefined, /must be a list/],
  [{ examples: "cakes" }, /must be a list/],
  [{ examples: examples.slice(0, 1) }, /has 1 example/],
  [{ examples: [...examples, 2] }, /number 13/],
  [
    { examples: ["केक हवा आहे", "दुकान कधी उघडते", "किंमत किती", "ऑर्डर रद्द करा", "hello"] },
    /0 of them name a subject in English/,
  ],
  [{ examples: Array(1001).fill("cake") }, /limit is 1000/],
  [{ examples, threshold: 0.3 }, /no option `threshold`/],
])("refuses set-up %#", (options, message) => {
  expect(() => scope(options as never)).toThrow(message);
});

test("gives any text a probability, the same each time", async () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom(" ", ", ", "?", "\n", "what ", WORLD_CUP, "cake "),
  );
  const property = fc.asyncProperty(fc.array(piece), async (pieces) => {
    const verdict = await screenText(bakery, pieces.join(""));
    expect(verdict.scores["off-topic"]).toBeGreaterThanOrEqual(0);
    expect(await screenText(bakery, pieces.join(""))).toEqual(verdict);
  });
  await fc.assert(property, { seed: 1 });
});
