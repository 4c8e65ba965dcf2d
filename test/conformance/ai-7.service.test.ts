import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

// BANISTER_TEST_NODE22 is a Node 22 binary, and BANISTER_TEST_AI7 a folder in which it has run:
// npm install ai@7 @ai-sdk/openai@4 better-sqlite3@12 zod@4
test("the AI SDK tests pass on version 7", { timeout: 300_000 }, () => {
  const { BANISTER_TEST_NODE22: node = "", BANISTER_TEST_AI7: folder = "" } = process.env;
  expect([node, folder], "BANISTER_TEST_NODE22 and BANISTER_TEST_AI7").not.toContain("");
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/support/ai-7.config.ts"];
  const { status, stdout, stderr } = spawnSync(node, vitest, { cwd: ROOT, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
});
