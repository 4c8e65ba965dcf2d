import { readFileSync } from "node:fs";
import { test } from "vitest";
import { ROOT } from "../support/cli.js";
import { postgresStores } from "../support/stores.js";
import { expectFormat1 } from "./format-1.js";
import { storeContract } from "./suite.js";

const newStore = postgresStores();

storeContract(newStore);

test("a store of format 1 opens whole", async () => {
  const { options, query } = await newStore();
  await query(readFileSync(`${ROOT}test/fixtures/store-v1.postgres.sql`, "utf8"));
  await expectFormat1(options.store);
});
