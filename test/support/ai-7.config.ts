import { createRequire } from "node:module";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

const installed = createRequire(`${process.env.BANISTER_TEST_AI7}/`);
const swapped = ["ai", "ai/test", "@ai-sdk/openai", "better-sqlite3"].map((name) => ({
  find: new RegExp(`^${name}$`),
  replacement: installed.resolve(name),
}));

/** The AI SDK tests, with the packages that need Node 22 taken from another folder. */
export default defineConfig({
  resolve: { alias: [swapped, base.resolve?.alias].flat() as typeof swapped },
  test: { include: ["src/adapters/ai.test.ts", "test/conformance/ai.test.ts"], testTimeout: 60_000, maxWorkers: 1 },
});
