import axe from "axe-core";
import { tool } from "banister";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { button, desks, shows } from "./browser.js";

const startDesk = desks();

/** Markup that would make an element of the class `injected`, were it ever parsed. */
const hostile = (field: string) =>
  `"'></textarea><img class=injected src=x onerror=alert(1)><script class=injected>alert(1)</script>{{${field}}}`;

async function expectOnlyText(page: Page, fields: string[]) {
  for (const field of fields)
    await expect.poll(() => page.locator(".frame").textContent(), { timeout: 20_000 }).toContain(hostile(field));
  expect(await page.locator(".injected, a:not([href^='#/'])").count()).toBe(0);
}

test("hostile markup in every field stays text, on every page", async () => {
  const flag = { hazard: hostile("hazard"), action: "review" as const, reason: hostile("finding"), start: 0, end: 20 };
  const properties = {
    [hostile("key")]: { type: "string", description: hostile("hint") },
    pick: { enum: [hostile("choice")] },
  };
  const link = "https://outside.example/page";
  const act = tool({
    args: { type: "object", properties },
    risk: "medium",
    load: () => ({ [hostile("record key")]: [hostile("record")] }),
    rules: [{ review: hostile("rule"), when: () => true }],
    run: () => Promise.reject(new Error(hostile("error"))),
  });
  const { signIn, guard, server, url } = await startDesk(
    { tools: { act }, input: [], output: [{ name: hostile("check"), run: () => [flag] }] },
    {
      chat: {
        title: hostile("title"),
        suggestions: [hostile("suggestion")],
        send: async () => ({ lines: [{ text: hostile("line") }] }),
      },
    },
  );
  const chat = guard.conversation({ id: hostile("conversation"), user: hostile("user"), system: hostile("system") });
  await chat.input(`${hostile("input")} \u202edesrever`);
  await chat.document(`${hostile("document")} ${link}`, { label: hostile("label") });
  const text = (await chat.output(hostile("output"))).ticket;
  await chat.call(hostile("tool"), {});
  const call = (await chat.call("act", { [hostile("key")]: hostile("value"), pick: hostile("choice"), link }))
    .ticket as string;
  await guard.reviews.ask(call, { reviewer: hostile("asker"), message: hostile("question") });

  const page = await signIn(hostile("reviewer"), `tickets/${call}`, "admin");
  await page.getByRole("button", { name: /suggestion/ }).click();
  const said = ["user", "system", "input", "document", "output", "tool", "key", "value", "hazard", "question", "asker"];
  await expectOnlyText(page, [
    ...said,
    "label",
    "record key",
    "record",
    "rule",
    "reviewer",
    "title",
    "suggestion",
    "line",
  ]);
  await shows(page, "‹U+202E›desrever");
  expect(await page.locator("figure mark").first().innerText()).toBe(link);

  await button(page, "Edit").click();
  await page.getByLabel("{{key}}").fill(hostile("edit"));
  await expectOnlyText(page, ["hint", "choice", "edit"]);
  await button(page, "Approve with changes").click();
  await expectOnlyText(page, ["edit", "error"]);

  await page.goto(`${url}/#/tickets/${text}`);
  await expectOnlyText(page, ["check", "finding"]);
  await button(page, "Reject").click();
  await page.getByLabel("Message to the customer").fill(hostile("refusal"));
  await button(page, "Reject").click();
  await shows(page, "Rejected by");
  await expectOnlyText(page, ["refusal"]);

  await page.getByRole("link", { name: "Full timeline" }).click();
  await shows(page, "Instructions set");
  for (const summary of await page.locator("summary").all()) await summary.click();
  await expectOnlyText(page, [...said, "conversation", "error", "record"]);

  await server.refresh();
  await page.goto(`${url}/#/overview`);
  await shows(page, "{{check}}");
  await expectOnlyText(page, []);
  await page.goto(`${url}/#/admin`);
  await page.getByRole("button", { name: /^Revoke/ }).click();
  await shows(page, "Revoke this key?");
  await expectOnlyText(page, ["reviewer"]);
  await page.goto(`${url}/#/tickets/${encodeURIComponent(`${hostile("address")}%`)}%`);
  await shows(page, "{{address}}");
  await expectOnlyText(page, []);
}, 180_000);

test.each([
  ["light", 1360],
  ["dark", 1360],
  ["light", 360],
] as const)(
  "every page passes axe and fits its window: %s, %i wide",
  async (colorScheme, width) => {
    const chat = { suggestions: ["Hello"], send: async () => ({ lines: [] }) };
    const { signIn, newPage, holdRefund, holdText, guard, server, url } = await startDesk(
      { reviewTimeoutMs: 1 },
      { chat },
    );
    const [call, text, done] = [
      await holdRefund("a"),
      await holdText("b", "rude meera.k@example.com"),
      await holdRefund("c"),
    ];
    await guard.reviews.approve(done, { reviewer: "Ben", args: { orderId: "A1", amount: 150 } });
    await server.refresh();
    const context = { colorScheme, viewport: { width, height: 800 } };

    const expectSound = async (page: Page, text: string) => {
      await page.getByText(text).locator("visible=true").first().waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      expect.soft(found, text).toEqual([]);
      const overflows =
        "[...document.querySelectorAll('html, .scroller')].filter((e) => e.scrollWidth > e.clientWidth).length";
      expect.soft(await page.evaluate(overflows), text).toBe(0);
    };
    const stranger = await newPage(context);
    await stranger.goto(url);
    await expectSound(stranger, "Your key");

    const page = await signIn("Asha", "", "admin", context);
    const routes = {
      tickets: "Large refund",
      [`tickets/${text}`]: "The customer's message",
      [`tickets/${done}`]: "Edited and approved",
      "activity/a": "Ticket opened",
      overview: "Spend against budgets",
      admin: "Revoke",
      chat: "Here you are the customer",
      [`tickets/${call}`]: "The record",
    };
    for (const [route, text] of Object.entries(routes)) {
      await page.goto(`${url}/#/${route}`);
      await expectSound(page, text);
    }
    await button(page, "Edit").click();
    await page.getByLabel("amount").fill("x");
    await expectSound(page, "Enter a number");
    await page.getByRole("button", { name: /^Use (dark|light) colours/ }).click();
    expect(await page.locator("html").getAttribute("data-mantine-color-scheme")).not.toBe(colorScheme);
    await page.keyboard.press("?");
    await shows(page, "Use single-key shortcuts");
  },
  180_000,
);
