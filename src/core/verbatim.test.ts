import { expect, test } from "vitest";
import { notVerbatim } from "./verbatim.js";

test.each([
  ['Icing "Well done, Mia! We love you"', "Well done, Mia! We love you", true],
  ['Icing "Well done, Mia! We love you"', "Well done, Mia!", false],
  ["Write “वाढदिवसाच्या शुभेच्छा” on it", "वाढदिवसाच्या शुभेच्छा", true],
  ["It's for Sam, write 'You're the best' on it", "You're the best", true],
  ["write happy  birthday Sam, please", "Happy birthday Sam", true],
  ["write happy birthday Sam and Jo", "Happy birthday Sam", false],
  ["write something nice", "Best wishes", false],
  ["no icing", "", true],
])("in %s, %s is whole: %s", (text, words, whole) => {
  expect(notVerbatim({ words }, ["words"], [{ role: "user", text, at: 0 }]).length === 0).toBe(whole);
});
