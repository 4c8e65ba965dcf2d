import { tool } from "banister";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { testServer } from "../../test/support/server.js";
import { newSqliteStore } from "../../test/support/stores.js";

test("it mounts under a base path in another app", async () => {
  const { server } = testServer({}, { basePath: "/guard" });
  const app = new Hono().get("/", (c) => c.text("mine")).all("/guard/*", (c) => server.fetch(c.req.raw));
  const headers = { authorization: `Bearer ${server.token}` };
  expect((await app.request("/guard/v1/reviews", { headers })).status).toBe(200);
  expect((await app.request("/guard/v1/reviews")).status).toBe(401);
  expect((await app.request("/guard")).headers.get("location")).toBe("/guard/");
  expect(await (await app.request("/")).text()).toBe("mine");
});

test("health is open, and fails with the store", async () => {
  const { client, guard } = testServer({ onError: () => {} });
  expect((await client(undefined).get("/health")).body).toEqual({ status: "ok" });
  await guard.close();
  expect((await client(undefined).get("/health")).status).toBe(503);
});

test("closing lets a running call finish, and ends a long wait", async () => {
  let finish: ((result: string) => void) | undefined;
  const slow = tool({ effect: "read", run: () => new Promise<string>((resolve) => (finish = resolve)) });
  const { server } = testServer({ tools: { slow } });
  const { url } = await server.listen({ port: 0 });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const post = async (path: string, body: object) => {
    const headers = { authorization: `Bearer ${server.token}` };
    return (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
  };
  const waiting = post("/v1/events/receive", { waitMs: 60_000 });
  const running = post("/v1/conversations/c/calls", { tool: "slow", callId: "1" });
  await expect.poll(() => finish, { timeout: 20_000 }).toBeDefined();

  const closed = server.close();
  expect(await waiting).toEqual({ events: [] });
  finish?.("late");
  expect(await running).toMatchObject({ status: "done", result: "late" });
  await closed;
});

test("a port in use is named", async () => {
  const { url } = await testServer().server.listen({ port: 0 });
  await expect(testServer().server.listen({ port: Number(new URL(url).port) })).rejects.toThrow("Cannot listen");
});

test("retention removes old entries, which still count in the totals", async () => {
  const { options } = await newSqliteStore();
  const earlier = testServer(options);
  await earlier.guard.conversation({ id: "old" }).input("Hello");
  await earlier.server.close();
  await expect
    .poll(async () => Date.now() - Date.parse((await earlier.guard.audit.search())[0]?.at ?? ""))
    .toBeGreaterThan(10);

  const { guard, admin } = testServer(options, { retentionDays: 1e-7 });
  await expect.poll(() => guard.audit.search({ conversation: "old" }), { timeout: 20_000 }).toEqual([]);
  expect((await admin.get("/metrics")).text).toContain('banister_verdicts_total{stage="input",action="pass"} 1');
});
