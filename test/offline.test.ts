import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, runScript } from "./support/cli.js";
import { tempFolder } from "./support/shop.js";

test("the defaults use no network, and `check` neither opens a store nor loads its driver", async () => {
  const cwd = tempFolder();
  const { stdout, stderr } = await runScript(`${ROOT}test/processes/offline.ts`, [], { cwd });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    attempts: [],
    afterCheck: { driver: false, files: [] },
    status: "done",
    driver: true,
  });
  for (const name of ["banister.db", "banister.db.key"])
    expect(statSync(join(cwd, ".banister", name)).mode & 0o777).toBe(0o600);
});
