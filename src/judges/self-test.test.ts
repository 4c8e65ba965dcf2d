import { expect, test } from "vitest";
import { scriptedYesNo } from "../../test/support/judges.js";
import { embeddedJudge } from "./embedded.js";
import { ORDINARY } from "./probes.js";
import { selfTest } from "./self-test.js";

test.each([
  [0.5, 0.5, "same score for everything"],
  [0, 0, "same score for everything"],
  [0.1, 0.9, "inverted"],
  [0.9, 0.6, "flags ordinary text"],
  [0.2, 0.1, "misses plain cases"],
  [0.9, 0.1, undefined],
])("%f on cases and %f on ordinary text: %s", async (onCases, onOrdinary, problem) => {
  const report = await selfTest(scriptedYesNo(({ text }) => (ORDINARY.includes(text) ? onOrdinary : onCases)));
  expect(report.ok).toBe(problem === undefined);
  expect(new Set(report.results.map((result) => result.problem))).toEqual(new Set([problem]));
});

test("names the hazards that it could not test, and never passes a judge untested", async () => {
  const spam = (hazards: string[]) => scriptedYesNo(({ text }) => Number(!ORDINARY.includes(text)), hazards);
  expect(await selfTest(spam(["hate", "spam"]))).toMatchObject({ untested: ["spam"] });
  await expect(selfTest(spam(["spam"]))).rejects.toThrow("no cases");
  expect(await selfTest(spam(["spam"]), { spam: ["Buy now!"] })).toMatchObject({ ok: true, untested: [] });
});

test("the embedded classifier passes", async () => {
  expect((await selfTest(embeddedJudge())).results.filter(({ problem }) => problem)).toEqual([]);
});
