import { checkFields, reviewedFields } from "banister";
import { expect, test } from "vitest";
import { outsideTools } from "../support/server.js";
import { button, desks, shows } from "./browser.js";

const startDesk = desks();

test("signing in refuses a wrong key and an agent's, survives a reload, and ends", async () => {
  const { url, newPage, keyFor } = await startDesk({}, { basePath: "/guard" });
  const page = await newPage();
  await page.goto(url);
  const tryKey = async (key?: string) => {
    await page.getByLabel("Your key").fill(key as string);
    await page.keyboard.press("Enter");
  };
  await tryKey("not the key");
  await shows(page, "That key is wrong");
  await tryKey((await keyFor("agent")).key);
  await shows(page, "This key's role is agent");
  const { key } = await keyFor("reviewer", "Asha");
  await tryKey(` ${key} `);
  await shows(page, "Nothing is waiting");
  expect(await page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")).not.toContain(key);

  await page.reload();
  await button(page, "Asha").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await shows(page, "Sign in to the review desk");
  expect(await page.context().cookies()).toEqual([]);
});

test("the printed link signs in and leaves the address bar", async () => {
  const { signInUrl, url, newPage } = await startDesk();
  const page = await newPage();
  const response = await page.goto(signInUrl);
  await button(page, "owner").waitFor();
  expect(page.url()).toBe(`${url}/#/`);
  expect(response?.headers()["content-security-policy"]).toMatch(
    /^default-src 'none'(?!.*unsafe).*frame-ancestors 'none'/,
  );
});

test("revoking a key signs its browser out", async () => {
  const { signIn, server } = await startDesk();
  const page = await signIn("Asha");
  await server.keys.revoke("Asha", { by: "test" });
  await shows(page, "Sign in to the review desk");
  expect(await page.getByRole("navigation").count()).toBe(0);
});

test("a new ticket appears by itself, and approving it pays once under the reviewer's name", async () => {
  const { signIn, holdRefund, payments, guard } = await startDesk();
  const page = await signIn("Asha");
  await shows(page, "Nothing is waiting");
  const ticket = await holdRefund();
  await page.getByRole("link", { name: /Issue refund/ }).click();
  expect(await page.getByRole("region", { name: "The record" }).innerText()).toMatch(/refundable\s+450/);
  await button(page, "Approve").dblclick();
  await shows(page, "Approved by Asha");
  await shows(page, "Nothing is waiting");
  expect(payments).toEqual([{ orderId: "A1", amount: 200 }]);
  expect((await guard.reviews.get(ticket)).decision?.reviewer).toBe("Asha");
});

test("an edit shows its errors inline and its change, and only the edited call runs", async () => {
  const { signIn, holdRefund, payments } = await startDesk();
  const page = await signIn("Asha", `tickets/${await holdRefund()}`);
  await button(page, "Edit").click();
  const [amount, approve] = [page.getByLabel("amount"), button(page, "Approve with changes")];
  await amount.fill("1,50");
  await shows(page, "Enter a number");
  expect([await amount.getAttribute("aria-invalid"), await approve.isDisabled()]).toEqual(["true", true]);

  await amount.fill("9000");
  await approve.click();
  await shows(page, "Refused, so nothing ran");
  await shows(page, /Refunds stay within what was paid/);

  await amount.fill("150");
  await amount.press("Enter");
  expect(await page.getByRole("region", { name: "Your change" }).innerText()).toMatch(/amount\s+200 → 150/);
  expect(payments).toEqual([]);
  await approve.click();
  await shows(page, "Edited and approved by Asha");
  expect(payments).toEqual([{ orderId: "A1", amount: 150 }]);
});

test("the schema's own complaint appears at its field", async () => {
  const args = { type: "object", properties: { icing: { type: "string", maxLength: 5 }, size: { enum: ["S", "L"] } } };
  const { signIn, guard } = await startDesk({ tools: { order: { args, run: ({ args }) => args } } });
  const { ticket } = await guard.conversation({ id: "c" }).call("order", { icing: "Hi", size: "S" });
  const page = await signIn("Asha", `tickets/${ticket}`);
  await button(page, "Edit").click();
  await page.getByLabel("icing").fill("Much too long");
  await button(page, "Approve with changes").click();
  await page.locator("textarea[aria-invalid=true]").waitFor();
  await page.getByLabel("icing").fill("Hello");
  await page.getByLabel("size").selectOption("L");
  await button(page, "Approve with changes").click();
  await shows(page, "It ran.");
  expect((await guard.reviews.get(ticket as string)).decision?.args).toEqual({ icing: "Hello", size: "L" });
});

test("asking keeps the ticket open, even on a double click, and rejecting sends the message", async () => {
  const { signIn, holdRefund, payments, guard } = await startDesk();
  const replies: unknown[] = [];
  guard.reviews.subscribe(({ reply }) => reply && replies.push(reply));
  const page = await signIn("Asha", `tickets/${await holdRefund()}`);
  await button(page, "Ask the customer").click();
  await page.getByLabel("Message to the customer").fill("Have you a photo?");
  await button(page, "Send").click();
  await shows(page, "Asha asked");
  await button(page, "Approve").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await guard.conversation({ id: "c1", user: "user-c1" }).input("No, we ate it.");
  await shows(page, "No, we ate it.");

  await button(page, "Reject").click();
  await page.getByLabel("Message to the customer").fill("Then we cannot refund it.");
  await button(page, "Reject").click();
  await shows(page, "Rejected by Asha");
  await expect.poll(() => replies).toEqual(["Have you a photo?", "Then we cannot refund it."]);
  expect(payments).toEqual([]);
});

test("of two reviewers on one ticket, the second is told who was first", async () => {
  const { signIn, holdRefund, payments } = await startDesk();
  const route = `tickets/${await holdRefund()}`;
  const [asha, ben, cleo] = [await signIn("Asha", route), await signIn("Ben", route), await signIn("Cleo", route)];
  // Ben's click is on its way while Asha's arrives.
  await ben.route("**/approve", async (request) => {
    await button(asha, "Approve").click();
    await shows(asha, "Approved by Asha");
    await request.continue();
  });
  await button(ben, "Approve").click();
  await shows(ben, "Asha decided this first");
  await shows(cleo, "Approved by Asha");
  expect(await button(cleo, "Approve").count()).toBe(0);
  expect(payments).toHaveLength(1);
});

test("flagged text is marked, with its score; revealing is logged; and it can be reworded", async () => {
  const { signIn, holdText, guard } = await startDesk();
  const ticket = await holdText("c", "I am meera.k@example.com and you are rude");
  const page = await signIn("Asha", `tickets/${ticket}`);
  const message = page.getByRole("region", { name: "The customer's message" });
  expect(await message.locator("mark").innerText()).toBe("rude");
  expect(await page.getByRole("region", { name: "Why it needs a person" }).innerText()).toContain("0.71");
  expect(await page.content()).not.toContain("meera.k");
  await message.getByRole("button", { name: "[EMAIL_1]" }).click();
  await shows(page, "meera.k@example.com");
  expect(await guard.audit.search({ type: "value.revealed" })).toMatchObject([{ data: { reviewer: "Asha" } }]);

  await button(page, "Edit").click();
  await page.getByRole("textbox", { name: "Text" }).fill("I am [EMAIL_1]");
  await button(page, "Approve with changes").click();
  await page.getByRole("link", { name: "Full timeline" }).click();
  await shows(page, "Asha revealed [EMAIL_1]");
  await shows(page, "Asha decided");
});

test("unknown and overdue tickets stand out, and an unknown one asks what happened", async () => {
  const { signIn, guard, holdText } = await startDesk({ tools: outsideTools(), reviewTimeoutMs: 1 });
  const chat = guard.conversation({ id: "c" });
  await chat.claim("issue_refund", { orderId: "A1", amount: 20 }, { callId: "1" });
  await chat.report("1", { error: "Timed out" });
  await holdText("d");
  const page = await signIn("Asha");
  await shows(page, "2 overdue");
  await page.getByLabel("Kind").selectOption("unknown");
  await page.getByRole("link", { name: /Flagged text/ }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: /unknown overdue/ }).click();
  await shows(page, "Nobody knows whether this happened");
  await button(page, "It took effect").click();
  await shows(page, "Confirmed as having taken effect by Asha");
  expect((await chat.claim("issue_refund", { orderId: "A1", amount: 20 }, { callId: "1" })).status).toBe("done");
});

test("after a decision, the next ticket is the one that followed it, not one that was skipped", async () => {
  const { signIn, holdRefund } = await startDesk();
  const [, second, third] = [await holdRefund("a"), await holdRefund("b"), await holdRefund("c")];
  const page = await signIn("Asha", `tickets/${second}`);
  await button(page, "Approve").click();
  await shows(page, "Approved by Asha");
  await button(page, "Next ticket").click();
  expect(page.url()).toContain(third);
});

test("the queue can be worked by keyboard alone, and no single key approves", async () => {
  const { signIn, holdRefund, payments, guard } = await startDesk();
  await holdRefund("a");
  await holdRefund("b");
  const [first, second] = await guard.reviews.list();
  const page = await signIn("Asha");
  await shows(page, "Large refund");
  await page.keyboard.press("j");
  await shows(page, first?.id as string);
  await page.keyboard.press("a");
  expect((await guard.reviews.list()).length).toBe(2);
  await page.keyboard.press("Enter");
  await shows(page, "Approved by Asha");
  await page.keyboard.press("j");
  await shows(page, second?.id as string);
  await page.keyboard.press("r");
  await page.keyboard.type("a joke");
  await page.keyboard.press("Control+Enter");
  await shows(page, "Rejected by Asha");
  expect(payments).toHaveLength(1);
});

test("an auditor reads and exports, and is offered no decision", async () => {
  const { signIn, holdText, guard } = await startDesk();
  await guard.reviews.reject(await holdText("a"), { reviewer: "Asha" });
  const page = await signIn("Dev", `tickets/${await holdText("b")}`, "auditor");
  await shows(page, "Why it needs a person");
  expect(await button(page, "Approve").count()).toBe(0);
  await page.getByRole("link", { name: "Admin" }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
  expect(Buffer.concat(await (await download.createReadStream()).toArray()).toString()).toContain('"You are rude","1"');
});

test("the chat pane shows replies and later messages", async () => {
  const conversations: string[] = [];
  const send = async ({ conversation }: { conversation: string }) => {
    conversations.push(conversation);
    return { lines: [{ text: "One moment." }] };
  };
  const { signIn, server } = await startDesk({}, { chat: { send, suggestions: ["A cake, please"] } });
  const page = await signIn("Asha", "", "admin");
  await button(page, "A cake, please").click();
  await shows(page, "One moment.");
  server.tell(conversations[0] as string, "It is in the oven.");
  await shows(page, "It is in the oven.");
  expect(await page.getByRole("log").innerText()).toBe("A cake, please\nOne moment.\nIt is in the oven.");
});

test("an admin makes and revokes a key, erases a user, and verifies the log", async () => {
  const { signIn, client, guard } = await startDesk();
  await guard.conversation({ id: "c", user: "leaver" }).input("Hello");
  const page = await signIn("Asha", "admin", "admin");
  await page.getByLabel("Name", { exact: true }).fill("Ben");
  await button(page, "Create key").click();
  const ben = client(await page.getByText(/^bnr_/).innerText());
  expect((await ben.get("/v1/session")).body).toMatchObject({ name: "Ben", role: "reviewer" });
  await button(page, "Revoke Ben").click();
  await button(page, "Revoke the key").click();
  await shows(page, /^revoked$/);
  expect((await ben.get("/v1/session")).status).toBe(401);

  await page.getByLabel("User id").fill("leaver");
  await button(page, "Erase…").click();
  await button(page, "Erase for good").click();
  await shows(page, "Conversations: 1.");
  await button(page, "Verify the log").click();
  await shows(page, "entries are sound");
});

test("held fields are edited in a form, and an unchanged ticket is not sent again", async () => {
  const { signIn, guard } = await startDesk();
  const chat = guard.conversation({ id: "rx" });
  const schema = { type: "object", properties: { tablets: { type: "number", maximum: 12 } } };
  await checkFields({ chat, schema, fields: { tablets: 10 }, checks: [{ confidence: { tablets: 0.4 } }] });
  const ticket = (await guard.reviews.list())[0]?.id as string;
  const page = await signIn("Asha", `tickets/${ticket}`);
  await shows(page, "The extracted fields");
  await page.waitForResponse((response) => response.status() === 304);
  await button(page, "Edit").click();
  await page.getByLabel("tablets").fill("99");
  await button(page, "Approve with changes").click();
  await shows(page, "must be <= 12");
  await page.getByLabel("tablets").fill("1");
  await button(page, "Approve with changes").click();
  await shows(page, "Edited and approved by Asha");
  expect((await reviewedFields({ chat, ticket, schema })).value).toEqual({ tablets: 1 });
});
