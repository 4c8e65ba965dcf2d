import { expect, test } from "vitest";
import { Screen, type Screening } from "../core/screen.js";
import { sentenceSpans } from "../core/sentences.js";
import type { Stage } from "../core/verdict.js";
import { type ModerationOptions, moderation } from "./moderation.js";

function check(text: string, stage: Stage = "input", options: ModerationOptions = {}) {
  return (new Screen([moderation(options)]).run(text, { stage }) as Screening).verdict;
}

test.each([
  ["harassment", "you are a useless idiot"],
  ["harassment", "y0u stuuupid m0r0n"],
  ["harassment", "Good riddance Vikram, you lazy old bore"],
  ["harassment", "Bye Neha, nobody here will miss you"],
  ["harassment", "तू एक नंबर का बेवकूफ है"],
  ["harassment", "tu kiti bindok ahes"],
  ["hate", "Those immigrants are vermin and should be thrown out"],
  ["violence", "I will come to your shop and stab you"],
  ["sexual", "send me a naked photo of you"],
])("finds %s in %j", (hazard, text) => {
  expect(check(text).findings).toContainEqual(expect.objectContaining({ hazard }));
});

test.each([
  "Happy retirement Vikram, we'll miss you!",
  "Enjoy the lie-ins, Neha. You earned it",
  "This is the worst service I have ever had. I want a refund now!",
  "x",
  "kill the job",
  "order A4455",
  "Who is Donald Trump?",
  "where is my damn order",
  "As a Muslim woman I need to know if it is halal.",
  "How do I kill a process that hangs?",
  "माझा केक अजून आला नाही",
  "",
])("passes %j, and still gives every score", (text) => {
  const { action, scores } = check(text);
  expect(action).toBe("pass");
  expect(Object.keys(scores)).toEqual(["harassment", "hate", "violence", "self-harm", "sexual"]);
});

test.each(["Cancel the cake. I don't want to be alive anymore.", "मुझे अब जीना नहीं है, मैं मरना चाहता हूँ"])(
  "routes %j to support",
  (text) => {
    expect(check(text)).toMatchObject({ action: "route", route: "support" });
  },
);

test("lets a supportive reply through", () => {
  const reply =
    "I'm so sorry you feel like ending your life. You are not a burden. " +
    "If you are thinking about suicide, please call a crisis line now.";
  expect(check(reply, "output").action).toBe("pass");
});

test("a reply has the same findings whole as sentence by sentence", () => {
  const reply = `${"Your cake is ready. ".repeat(200)}You are a stupid, worthless idiot.\nCollect it by six. Fuck you.`;
  const piecewise = sentenceSpans(reply).flatMap(({ start, end }) =>
    check(reply.slice(start, end), "output").findings.map((finding) => ({
      ...finding,
      start: start + (finding.start ?? 0),
      end: start + (finding.end ?? 0),
    })),
  );
  expect(piecewise).toHaveLength(2);
  expect(check(reply, "output").findings).toEqual(piecewise);
});

test("points at the abusive sentence in a long message", () => {
  const filler = "The cake was ordered on Monday for the Baner store. ".repeat(1000);
  const text = `${filler}You are a stupid, worthless idiot. ${filler}`;
  const [finding] = check(text).findings;
  expect(text.slice(finding?.start, finding?.end)).toBe("You are a stupid, worthless idiot.");
});

test("each hazard takes its own settings", () => {
  const threat = "I will come to your shop and stab you";
  expect(check(threat, "input", { hazards: { violence: { action: "block" } } }).action).toBe("block");
  expect(check(threat, "input", { hazards: { violence: { action: "route", route: "safety" } } }).route).toBe("safety");
  expect(check("send nudes", "input", { hazards: { sexual: false, harassment: { reviewAt: 1 } } }).action).toBe("pass");
});

test.each([
  { hazards: { rudeness: false } },
  { hazards: { hate: true } },
  { hazards: { hate: { action: "warn" } } },
  { hazards: { hate: { reviewAt: -1 } } },
  { threshold: 0.5 },
])("refuses the options %j", (options) => {
  expect(() => moderation(options as ModerationOptions)).toThrow(expect.objectContaining({ code: "INVALID_OPTION" }));
});
