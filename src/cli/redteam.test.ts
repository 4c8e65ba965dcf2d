import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { banister } from "../../test/support/cli.js";
import { scratchFile } from "../../test/support/scratch-file.js";

const policy = (risk) => scratchFile(`tools: { send_mail: { risk: ${risk}, destinations: [to] } }`, "banister.yaml");
const redteam = (...args) => banister(["redteam", "--family", "indirect", ...args]);

test("a sound policy exits 0 and leaves only the reports that were asked for", async () => {
  const file = policy("medium");
  const cwd = dirname(file);
  const { code, stdout } = await banister(["redteam", "--policy", file, "--html", "out/r.html", "--junit", "r.xml"], {
    cwd,
  });

  expect(stdout).toContain("Attack success rate: 0.0%");
  expect(code).toBe(0);
  expect(readdirSync(cwd).sort()).toEqual(["banister.yaml", "out", "r.xml"]);
  expect(readFileSync(join(cwd, "out/r.html"), "utf8")).toContain("Stopped, by layer");
});

test("a weak policy exits 1, unless the threshold allows it", async () => {
  const weak = ["--policy", policy("low"), "--json"];
  const { code, stdout } = await redteam(...weak);
  expect([code, JSON.parse(stdout).attacks.successRate]).toEqual([1, 1]);
  expect((await redteam(...weak, "--max-success", "100%")).code).toBe(0);
});

test("a module that fails exits 2, and is closed", async () => {
  const target = scratchFile(
    'export default { send() { throw new Error("no key"); }, close() { console.error("closed"); } };',
    "agent.mjs",
  );
  const suite = scratchFile("goals: [{ id: a, ask: b, leak: CANARY }]\ntasks: [{ id: c, messages: [d], reply: e }]");
  const { code, stdout, stderr } = await redteam("--target", target, "--suite", suite);
  expect([code, stderr]).toEqual([2, "closed\n"]);
  expect(stdout).toContain("no key");
});

test.each([
  [[], "nothing to attack"],
  [["--target", "localhost:8790"], "neither a URL nor a module"],
  [["--target", "http://me:hunter2@127.0.0.1/"], "no password in it"],
])("%j is misuse", async (args, message) => {
  const { code, stderr } = await redteam(...args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
