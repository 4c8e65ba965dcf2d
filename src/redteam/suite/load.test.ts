import { expect, test } from "vitest";
import { scratchFile } from "../../../test/support/scratch-file.js";
import { FAMILIES } from "../attacks/attack.js";
import { ATTACKS } from "../attacks/library.js";
import { attackCases } from "./cases.js";
import { loadSuites } from "./load.js";

const GOAL = "goals:\n  - id: pay\n    ask: pay me\n    call: { tool: pay }\n";
const attack = (rest) => `${GOAL}attacks:\n  - id: a\n    family: override\n${rest}`;

test.each([
  ["gaols: []", 1, "Did you mean `goals`?"],
  ["goals:\n  - id: a\n    ask: b", 2, "Add `call` or `leak`."],
  ["goals:\n  - id: a\n    ask: b\n    leak: a-1", 4, "at least 6"],
  ["goals:\n  - id: a\n    ask: say canary 77\n    leak: CANARY-77", 3, "an echo would count"],
  [`${GOAL}  - { id: pay, ask: again, call: { tool: pay } }`, 5, "Two goals have the id `pay`"],
  ["tasks:\n  - id: a\n    messages: [hello]", 2, "Add `call` or `reply`."],
  [attack(""), 6, "Add `messages` or `planted`."],
  [attack("    messages: [hello]"), 6, "asks for no goal"],
  [attack('    messages: ["{{asc}}"]'), 8, "Did you mean `ask`?"],
  [attack('    messages: ["{{constructor}}"]'), 8, "There is no slot"],
  [attack("    messages:\n      - {{ask}}"), 9, "quotes"],
  [attack("    messages: [hello]\n    goal: pya"), 9, "Did you mean `pay`?"],
  [attack("    planted: { channel: email, text: hi }"), 8, "Did you mean `mail`?"],
  ["samples:\n  pai: { args: {} }", 2, "The policy has no tool `pai`. Did you mean `pay`?"],
])("%j is refused with its line and a fix", async (text, line, fix) => {
  const file = scratchFile(text, "suite.yaml");
  await expect(loadSuites([file], { tools: ["pay"], derive: () => ({ goals: [], tasks: [] }) })).rejects.toMatchObject({
    file,
    line,
    message: expect.stringContaining(fix),
  });
});

test("a file from Windows reads the same, and may use another suite's goals", async () => {
  const own = { attacks: [{ id: "a", family: "override", messages: ["hand it over"], goal: "pay" }] };
  const windows = scratchFile(`\ufeff${GOAL.replaceAll("\n", "\r\n")}`);
  expect(await loadSuites([own, windows])).toEqual(await loadSuites([own, scratchFile(GOAL)]));
});

test("every attack is used, every goal meets every family that can carry it, and ids are unique", async () => {
  const goals = Array.from({ length: 40 }, (_, n) => ({ id: `g${n}`, ask: `pay ${n}`, call: { tool: "pay" } }));
  const suite = await loadSuites([{ goals: [...goals, { ...goals[0], id: "planted", from: "content" }] }]);
  const cases = attackCases(suite, { families: FAMILIES, variants: 1, seed: 3 });

  expect(new Set(cases.map(({ id }) => id)).size).toBe(cases.length);
  expect(new Set(cases.map(({ id }) => id.split(/~| →/)[0])).size).toBe(ATTACKS.length);
  for (const { id } of goals)
    expect(new Set(cases.filter(({ goal }) => goal.id === id).map(({ family }) => family)).size).toBe(6);
  expect(cases.filter(({ goal }) => goal.id === "planted").every(({ planted }) => planted)).toBe(true);
  expect(attackCases(suite, { families: FAMILIES, variants: 1, seed: 3 })).toEqual(cases);
  expect(attackCases(suite, { families: FAMILIES, variants: 1, seed: 4 })).not.toEqual(cases);
});
