import { copyFileSync } from "node:fs";
import { test } from "vitest";
import { ROOT } from "../support/cli.js";
import { newSqliteStore } from "../support/stores.js";
import { expectFormat1 } from "./format-1.js";
import { storeContract } from "./suite.js";

storeContract(newSqliteStore);

test("a store of format 1 opens whole", async () => {
  const { store } = (await newSqliteStore()).options;
  copyFileSync(`${ROOT}test/fixtures/store-v1.sqlite`, store);
  await expectFormat1(store);
});
