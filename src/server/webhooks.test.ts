import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { testServer } from "../../test/support/server.js";
import { newSqliteStore } from "../../test/support/stores.js";

const secret = `whsec_${Buffer.from("a secret that only tests use").toString("base64")}`;

/** A loopback receiver that verifies each request with the Standard Webhooks library. */
async function receiver(statuses: number[] = []) {
  const received: { text: string; blocks: object[]; event: { id: string; type: string; url: string } }[] = [];
  const http = createServer(async (request, response) => {
    received.push(new Webhook(secret).verify(await text(request), request.headers as never) as never);
    response.writeHead(statuses.shift() ?? 200, { location: "/moved" }).end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close());
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/private-path`;
  return { received, webhooks: [{ url, secret }] };
}

test("new, overdue and settled tickets are posted, signed, without private values or Slack markup", async () => {
  const { received, webhooks } = await receiver();
  const { guard } = testServer({ reviewTimeoutMs: 1 }, { webhooks, publicUrl: "https://desk.example.com/guard" });
  await guard.sweep();
  const chat = guard.conversation({ id: "wa-5550101", user: "customer-5550101" });
  const { ticket } = await chat.escalate("<!channel> meera.k@example.com");
  await guard.reviews.ask(ticket, { reviewer: "Asha", message: "Hello?" });
  await expect.poll(() => guard.sweep().then(() => received.length)).toBe(2);
  await guard.reviews.reject(ticket, { reviewer: "<!here>" });
  await guard.sweep();

  expect(received.map(({ event }) => event.type)).toEqual(["opened", "overdue", "settled"]);
  expect(JSON.stringify(received)).not.toMatch(/meera|5550101/);
  expect(received[2]?.text).toBe(`${ticket} was rejected by &lt;!here&gt;: a handover`);
  expect(received[0]?.blocks).toMatchObject([
    { text: { type: "plain_text", text: expect.stringContaining("<!channel> [EMAIL_1]") } },
    { text: { type: "mrkdwn", text: `<https://desk.example.com/guard/#/tickets/${ticket}|Open the ticket>` } },
  ]);
});

test.each([500, 307])("an event answered with %i is sent again, by a later process", async (status) => {
  const { received, webhooks } = await receiver([status]);
  const [store, errors] = [await newSqliteStore(), [] as unknown[]];
  const first = testServer({ ...store.options, worker: false, onError: (error) => errors.push(error) }, { webhooks });
  await first.guard.sweep();
  await first.holdText("a");
  await first.guard.sweep();
  await first.server.close();
  await first.guard.close();
  expect(String(errors)).toContain(`answered ${status}`);
  expect(String(errors)).not.toContain("private-path");

  testServer(store.options, { webhooks });
  await expect.poll(() => received.length, { timeout: 20_000 }).toBe(2);
  expect(received[1]?.event.id).toBe(received[0]?.event.id);
});
