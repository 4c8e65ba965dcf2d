import { claims, createGuard, NUMBER_PATTERN } from "banister";
import { expect, test } from "vitest";

const stock = { Emma: 1200, Kim: 21, Dracula: 0 };
const options = {
  pattern: new RegExp(`(?<copies>${NUMBER_PATTERN}) copies of (?<title>\\w+)`, "i"),
  truth: async ({ groups }) => ({ copies: stock[groups.title] }),
};
const check = (text: string, more = {}) =>
  createGuard({ output: [claims({ ...options, ...more })] }).check("output", text);

test.each(["1,200 copies of Emma", "Twenty-one copies of Kim", "no copies of Dracula"])("passes %s", async (text) => {
  expect((await check(text)).action).toBe("pass");
});

test("corrects the value, or the whole sentence", async () => {
  const text = "Hi. Hurry, 50 copies of Dracula and 3 copies of Kim! Bye.";
  expect((await check(text)).text).toBe("Hi. Hurry, 0 copies of Dracula and 21 copies of Kim! Bye.");
  expect((await check(text, { correction: "{title}: {copies} left." })).text).toBe(
    "Hi. Dracula: 0 left. Kim: 21 left. Bye.",
  );
});

test("can withhold the reply, giving the true value as the reason", async () => {
  expect(await check("50 copies of Dracula", { action: "block" })).toMatchObject({
    action: "block",
    findings: [{ hazard: "false-claim", reason: "The true value of `copies` is 0.", start: 0, end: 2 }],
  });
});

test.each([
  ["knows nothing", options.truth, "review"],
  ["gives NaN", () => ({ copies: Number.NaN }), "review"],
  ["is down", () => Promise.reject(new Error("down")), "block"],
])("a source of truth that %s is no pass", async (_name, truth, action) => {
  expect((await check("3 copies of Beowulf", { truth })).action).toBe(action);
});

test("a pattern needs named groups", () => {
  expect(() => claims({ ...options, pattern: /\d+ copies/ })).toThrow("named groups");
});
