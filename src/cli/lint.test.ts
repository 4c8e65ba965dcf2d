import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { banister, ROOT } from "../../test/support/cli.js";
import { folderOf } from "../../test/support/policy-folder.js";

test("init writes a starter that lints clean, and never overwrites", async () => {
  const cwd = folderOf({ "mine.yaml": "mine" });
  expect((await banister(["init"], { cwd })).code).toBe(0);
  const { code, stdout } = await banister(["lint", "--strict"], { cwd });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/issue_refund +high +write, irreversible, pays money, 1 rule/),
  ]);
  expect(await banister(["init", "--out", "mine.yaml"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already exists"),
  });
  expect(readFileSync(join(cwd, "mine.yaml"), "utf8")).toBe("mine");
});

test("lint names the trifecta and the capability that is cheapest to remove", async () => {
  const cwd = folderOf({
    "p.yaml": `tools:
  payroll: { effect: read, trusted: true }
  contacts: { effect: read, trusted: true }
  web: { effect: read, private: false }
  mail: { private: false, trusted: true }
  post: { private: false, trusted: true, risk: low }`,
  });
  const { code, stdout } = await banister(["lint", "--policy", "p.yaml", "--json", "--strict"], { cwd });
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    trifecta: {
      privateData: ["payroll", "contacts"],
      wayOut: ["mail", "post"],
      remove: { capability: "untrustedContent", tools: ["web"] },
    },
    notes: [expect.stringContaining("`post` is rated low")],
  });
});

test("a mistake is misuse, with its file and line", async () => {
  const { code, stderr } = await banister(["lint", "p.yaml"], { cwd: folderOf({ "p.yaml": "\ninput: [pi]" }) });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/p\.yaml:2: .* Did you mean `pii`\?/)]);
});

test("--policy takes a module whose default export is the options", async () => {
  const cwd = folderOf({ "p.mjs": 'export default { input: [() => [{ action: "block", reason: "No." }]] };' });
  expect((await banister(["check", "--policy", "p.mjs"], { cwd, input: "Hello" })).code).toBe(1);
});

test("init lists the tools of the published filesystem server, each needing a person", async () => {
  const cwd = folderOf({});
  const server = `${ROOT}node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`;
  expect((await banister(["init", "--", process.execPath, server, cwd], { cwd })).code).toBe(0);
  const { tools } = JSON.parse((await banister(["lint", "--json"], { cwd })).stdout);
  expect(tools.map(({ name }) => name)).toContain("write_file");
  expect(new Set(tools.map(({ risk }) => risk))).toEqual(new Set(["high"]));
});
