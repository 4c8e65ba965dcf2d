import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { banister } from "../../test/support/cli.js";
import { rudeness } from "../../test/support/server.js";
import { shop, tempFolder, testGuard } from "../../test/support/shop.js";
import { newSqliteStore } from "../../test/support/stores.js";

test("a ticket is listed, shown, edited and approved from the terminal, and the log tells the story", async () => {
  const { options, query } = await newSqliteStore();
  const { payments, ...made } = shop({ A1: 1000 });
  const guard = testGuard({ ...options, ...made.options });
  const chat = guard.conversation({ id: "c1", user: "asha" });
  await chat.input("Refund A1 \u001b[31m please,\nI am ann@example.com");
  const ticket = (await chat.call("issue_refund", { orderId: "A1", amount: 900 })).ticket as string;
  const cli = (...args: string[]) => banister([...args, "--store", options.store]);

  const [list, shown] = await Promise.all([cli("review", "list"), cli("review", "show", ticket.toLowerCase())]);
  expect(list.stdout).toMatch(new RegExp(`^${ticket} +open .*issue_refund +Large refund\n$`));
  expect(shown.stdout).toContain("  user: Refund A1 \\u001b[31m please,\n    I am [EMAIL_1]");
  expect(await cli("review", "edit", ticket, "--args", '{"amount": "all"}')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^refused/),
  });
  const edit = await cli("review", "edit", ticket, "--args", '{"amount": 600}', "--reviewer", "maya", "--json");
  expect(JSON.parse(edit.stdout)).toEqual({ status: "queued", ticket });
  await guard.sweep();
  expect(payments).toEqual([{ orderId: "A1", amount: 600 }]);

  const [again, story, found, exported, verified] = await Promise.all([
    cli("review", "reject", ticket),
    cli("audit", "show", "c1"),
    cli("audit", "search", "MAYA", "--since", "1h", "--json"),
    cli("audit", "export"),
    cli("audit", "verify"),
  ]);
  expect(again).toMatchObject({ code: 1, stdout: expect.stringContaining("already-decided") });
  expect(story.stdout).toMatch(
    /input +redact.*call.decided +held.*ticket.decided +approved.*maya.*call.finished +done/s,
  );
  expect(JSON.parse(found.stdout)).toMatchObject({ type: "ticket.decided", data: { reviewer: "maya" } });
  expect(
    exported.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(await guard.audit.search());
  expect(verified.code).toBe(0);
  await query("delete from banister_audit_events where seq = 2");
  expect(await cli("audit", "verify")).toMatchObject({ code: 1, stdout: expect.stringContaining("damaged") });
});

test("a mistyped store is an error, not a new and empty one", async () => {
  const store = join(tempFolder(), "typo.db");
  expect(await banister(["audit", "verify", "--store", store])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Cannot find"),
  });
  expect(existsSync(store)).toBe(false);
});

test("an edit that would not change what was meant approves nothing", async () => {
  const { options } = await newSqliteStore();
  const args = { type: "object", properties: { amount: { type: "number" }, note: { type: "string" } } };
  const guard = testGuard({ ...options, input: [rudeness], tools: { pay: { args } } });
  const chat = guard.conversation({ id: "c1" });
  const call = (await chat.call("pay", { amount: 700 })).ticket as string;
  const text = (await chat.input("You are rude")).ticket as string;
  const edit = (...args: string[]) => banister(["review", "edit", ...args, "--store", options.store]);

  expect(await edit(call, "--args", '{"ammount": 300}')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean `amount`?"),
  });
  expect(await edit(text, "--text", "")).toMatchObject({ code: 2, stderr: expect.stringContaining("is empty") });
  expect(await guard.reviews.list()).toHaveLength(2);
  expect(await edit(call, "--args", '{"note": "Sorry"}')).toMatchObject({ code: 0 });
});

test.each([
  ["6m", "minutes or months"],
  ["2972-01-01", "in the future"],
  ["2020-02-30", "Give a date"],
])("`audit prune --before %s` is refused", async (before, cause) => {
  expect(await banister(["audit", "prune", "--before", before], { cwd: tempFolder() })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});
