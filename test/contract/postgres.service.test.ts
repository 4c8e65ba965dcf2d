import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";
import { behindPooler } from "../support/postgres.js";
import { shop, testGuard } from "../support/shop.js";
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

test("behind a transaction pooler, thirty refunds at once pay each order once", async () => {
  const { options } = await newStore();
  const orders = ["A1", "A2", "A3", "A4", "A5"];
  const { options: tools, payments } = shop(Object.fromEntries(orders.map((id) => [id, 45])), 100);
  const settings = { ...options, ...tools, store: await behindPooler(options.store) };
  const guards = [testGuard(settings), testGuard(settings)];
  const outcomes = await Promise.all(
    Array.from({ length: 30 }, async (_, n) => {
      const chat = guards[n % 2].conversation({ id: `c${n}`, user: "asha" });
      await chat.input(`Refund ${orders[n % 5]}, and write to asha@example.com.`);
      return chat.call("issue_refund", { orderId: orders[n % 5], amount: 45 });
    }),
  );
  expect(outcomes.filter(({ status }) => status === "blocked")).toHaveLength(25);
  expect(payments).toHaveLength(5);
  expect((await guards[0].audit.verify()).ok).toBe(true);
});

test("a write that nothing waits for still fails its whole transaction, and names the cause", async () => {
  const { options, query } = await newStore();
  const chat = testGuard(options).conversation({ id: "c1" });
  await chat.input("First.");
  await query("alter table banister_journal add constraint no_more check (seq < 2)");
  await expect(chat.input("Second.")).rejects.toMatchObject({
    code: "STORE_UNAVAILABLE",
    message: expect.stringContaining("no_more"),
  });
  expect(await query("select type from banister_audit_events")).toHaveLength(1);
  await query("alter table banister_journal drop constraint no_more");
  await chat.input("Third.");
  expect((await chat.history()).map(({ text }) => text)).toEqual(["First.", "Third."]);
});

test("a database whose default isolation is stricter takes concurrent work all the same", async () => {
  const { options, query } = await newStore();
  await query(
    `alter database ${new URL(options.store).pathname.slice(1)} set default_transaction_isolation = 'serializable'`,
  );
  const guard = testGuard({ ...options, budgets: { day: { turns: 100 } } });
  const turns = Array.from({ length: 20 }, (_, n) => guard.conversation({ id: `c${n}` }).turn(() => "Hello."));
  expect(await Promise.all(turns)).toHaveLength(20);
});
