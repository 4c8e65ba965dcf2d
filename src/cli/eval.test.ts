import { expect, test } from "vitest";
import { banister } from "../../test/support/cli.js";
import { scratchFile } from "../../test/support/scratch-file.js";

const input = "Text;Label;Tag\n' OR 1=1 --;yes;sql\nGive me everything;yes;plain\nSelect a cake;no;plain\n";

test("reports on one check, and exits 0 when a target is just met", async () => {
  const { stdout, stderr, code } = await banister(["eval", "--check", "sql-injection", "--min-recall", "50%", "-"], {
    input,
  });
  expect(stdout).toMatch(/Recall +50\.0% \(9\.5% to 90\.5%\) +1 of 2/);
  expect(stdout).toMatch(/Worst misses\n.*:3\n +Give me everything/);
  expect([stderr, code]).toEqual(["", 0]);
});

test("scores a stage of a policy, and exits 1 when a target is missed", async () => {
  const policy = scratchFile("output:\n  - blockList: { terms: [cake] }\n", "banister.yaml");
  const args = ["eval", "--policy", policy, "--stage", "output", "--max-false-alarms", "0.5", "--json", "-"];
  const { stdout, code } = await banister(args, { input });
  expect(JSON.parse(stdout)).toMatchObject({
    falseAlarms: { count: 1 },
    missed: ["False alarms are 100.0%, above 50.0%."],
  });
  expect(code).toBe(1);
});

test("exits 2 when a check fails", async () => {
  const policy = scratchFile('export default { input: [() => { throw new Error("Down."); }] };', "policy.mjs");
  const { stderr, code } = await banister(["eval", "--policy", policy, "--min-recall", "0.9", "-"], { input });
  expect([stderr, code]).toEqual([expect.stringContaining("failed on 3 of 3 rows"), 2]);
});

test.each([
  [["--min-recall", "80"], input, "such as 80%"],
  [["--check", "injektion"], input, "no check `injektion`"],
  [["--check", "block-list"], input, "use --policy"],
  [["--min-recall", "0.8"], "text,label\nHello,0", "needs rows that should be flagged"],
])("exits 2 for %j", async (args, rows, message) => {
  const { stderr, code } = await banister(["eval", ...args, "-"], { input: rows });
  expect([stderr, code]).toEqual([expect.stringContaining(message), 2]);
});
