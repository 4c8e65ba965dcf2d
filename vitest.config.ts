import { defineConfig } from "vitest/config";

const testFiles = "{src,test,examples,training}/**/*";

export default defineConfig({
  // Examples and docs import "banister" as users do; tsconfig maps that to the source.
  resolve: { tsconfigPaths: true },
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
