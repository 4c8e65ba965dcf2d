import { expect, test } from "vitest";
import { topicMatcher } from "./topics.js";

const match = topicMatcher({
  greeting: ["hello", "hi there"],
  hours: ["When do you open?", "दुकान कधी उघडते"],
  politics: ["Who should I vote for?"],
  health: ["Which medicine should I take?"],
});

test.each([
  ["Hey!", "greeting"],
  ["What are your opening hours?", "hours"],
  ["Which party will win the election?", "politics"],
  ["Is this drug safe with other medication?", "health"],
  ["दुकान उद्या कधी उघडते?", "hours"],
])("%s is about %s", (text, label) => {
  expect(match(text)?.label).toBe(label);
});

test("scores an example highest and unrelated text low", () => {
  expect(match("WHO SHOULD I VOTE FOR")?.score).toBeCloseTo(1);
  expect(match("Sort this list in Python")?.score ?? 0).toBeLessThan(0.3);
  expect(match("12 + 34")).toBeUndefined();
});

test("names a topic that has no examples", () => {
  expect(() => topicMatcher({ weather: [] })).toThrow(/`weather`/);
});
