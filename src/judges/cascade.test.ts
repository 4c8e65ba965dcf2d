import { expect, test } from "vitest";
import { about, scriptedYesNo } from "../../test/support/judges.js";
import { cascade } from "./cascade.js";

const says = (text: string) => ({ text, role: "user" as const });
const echo = (hazards?: string[]) => scriptedYesNo(({ text }) => Number(text), hazards);
const band = { passBelow: 0.1, sureAt: 0.95 };

test("escalates only the doubtful, and reports their share", async () => {
  const judge = cascade({ first: echo(), second: scriptedYesNo(() => 0.42), ...band });
  const results = [];
  for (const text of ["0.09", "0.1", "0.94", "0.95"]) results.push((await judge.ask(says(text), about("hate"))).hate);
  expect(results).toMatchObject([0.09, 0.42, 0.42, 0.95].map((probability) => ({ probability })));
  expect(judge.escalation()).toEqual({ asked: 4, escalated: 2, share: 0.5 });
});

test("a hazard that the second judge cannot answer stays with the first", async () => {
  const judge = cascade({ first: echo(["hate", "injection"]), second: scriptedYesNo(() => 0, ["hate"]), ...band });
  expect(await judge.ask(says("0.6"), about("hate", "injection"))).toMatchObject({
    hate: { probability: 0 },
    injection: { probability: 0.6 },
  });
  await expect(judge.ask(says("0"), about("sexual"))).rejects.toMatchObject({ code: "INVALID_OPTION" });
});

test("fails when either judge answers nonsense", async () => {
  const judge = cascade({ first: echo(), second: scriptedYesNo(() => Number.NaN), ...band });
  for (const text of ["0.5", "-1"])
    await expect(judge.ask(says(text), about("hate"))).rejects.toThrow("no valid answer");
});

test.each([
  ["judges with no hazard in common", { first: echo(["hate"]), second: echo(["injection"]) }],
  ["a band out of order", { first: echo(), second: echo(), passBelow: 0.9, sureAt: 0.2 }],
  ["a missing judge", { first: echo() }],
])("refuses %s", (_name, options) => {
  expect(() => cascade(options)).toThrow(expect.objectContaining({ code: "INVALID_OPTION" }));
});
