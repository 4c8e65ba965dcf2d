import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { tool } from "banister";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { ROOT } from "../../test/support/cli.js";
import { tempFolder, testGuard } from "../../test/support/shop.js";

async function usedStore() {
  const store = join(tempFolder(), "guard.db");
  const first = testGuard({ store });
  await first.conversation({ id: "c1" }).input("I am ann@example.com");
  await first.close();
  const run = vi.fn();
  const reopen = (more = {}) =>
    testGuard({ store, worker: false, tools: { act: tool({ risk: "low", run }) }, ...more }).conversation({ id: "c1" });
  return { store, run, reopen };
}

test("a lost key file is an error and is not replaced; its content works as the key", async () => {
  const { store, reopen } = await usedStore();
  renameSync(`${store}.key`, `${store}.moved`);
  for (const _ of [1, 2])
    await expect(reopen().history()).rejects.toMatchObject({
      code: "KEY_MISSING",
      message: expect.stringContaining(`${store}.key`),
    });
  expect((await reopen({ key: readFileSync(`${store}.moved`, "utf8") }).output("Hello [EMAIL_1]")).text).toBe(
    "Hello ann@example.com",
  );
});

test.each([
  ["not a database", (bytes: Buffer) => bytes.fill("text")],
  ["overwritten in the middle", (bytes: Buffer) => bytes.fill(0xff, 8192)],
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 6000)],
])("a file that is %s is a clear error, runs nothing and is left as it is", async (_name, damage) => {
  const { store, run, reopen } = await usedStore();
  const damaged = damage(readFileSync(store));
  writeFileSync(store, damaged);
  await expect(reopen().call("act", {})).rejects.toMatchObject({
    code: "STORE_UNAVAILABLE",
    message: expect.stringMatching(/malformed|not a database/),
  });
  expect([run.mock.calls, readFileSync(store).equals(damaged)]).toEqual([[], true]);
});

test("a locked file is waited for, then is an error, and works once it is free", async () => {
  const { store, run, reopen } = await usedStore();
  const chat = reopen();
  await chat.history();
  const other = new Database(store).exec("begin immediate");
  await expect(chat.call("act", {})).rejects.toMatchObject({
    code: "STORE_UNAVAILABLE",
    message: expect.stringContaining("locked"),
  });
  expect(run).not.toHaveBeenCalled();
  setTimeout(() => other.close(), 50);
  expect((await chat.call("act", {})).status).toBe("done");
});

test("when the disk fills, calls fail, and every one that ran has its record", async () => {
  const store = join(tempFolder(), "guard.db");
  const script = [process.execPath, "--import", "tsx", "test/processes/full-disk.ts", store];
  const { stdout } = await promisify(execFile)("sh", ["-c", 'ulimit -f 3000; exec "$@"', "sh", ...script], {
    cwd: ROOT,
  });
  const { paid, errors } = JSON.parse(stdout);
  expect(paid).toBeGreaterThan(0);
  expect(errors).toEqual(Array(5).fill("STORE_UNAVAILABLE"));
  const { audit } = testGuard({ store });
  expect(await audit.search({ action: "run" })).toHaveLength(paid);
  expect((await audit.verify()).ok).toBe(true);
});

test("one write that fails does not take down those committed with it", async () => {
  const guard = testGuard();
  await guard.conversation({ id: "taken", user: "asha" }).input("Hello");
  const writes = ["a", "taken", "b"].map((id) => guard.conversation({ id, user: "rohan" }).escalate("Help"));
  expect((await Promise.allSettled(writes)).map(({ status }) => status)).toEqual([
    "fulfilled",
    "rejected",
    "fulfilled",
  ]);
  expect(await guard.reviews.list()).toHaveLength(2);
});

test("PostgreSQL needs a key, and an error about reaching it does not show its password", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const store = `postgres://app:hunter2@127.0.0.1:${(server.address() as AddressInfo).port}/app`;
  await expect(testGuard({ store, worker: false }).reviews.list()).rejects.toMatchObject({ code: "KEY_MISSING" });
  const error = await testGuard({ store, key: "k", worker: false })
    .reviews.list()
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "STORE_UNAVAILABLE", message: expect.not.stringContaining("hunter2") });
});
