import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Tests and examples import "banister" as users do; tsconfig maps that to the source.
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path = ""]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path, import.meta.url)),
}));

const testFiles = "{src,test,examples,training}/**/*";

export default defineConfig({
  resolve: { alias },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: { name: "offline", include: [`${testFiles}.test.ts`], exclude: ["**/*.service.test.ts"] },
      },
      {
        // These need PostgreSQL, Chromium, Python or hub models, which .ci/run provides.
        extends: true,
        test: { name: "services", include: [`${testFiles}.service.test.ts`], fileParallelism: false },
      },
    ],
  },
});
