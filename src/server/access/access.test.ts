import { createServer } from "banister/server";
import { Hono } from "hono";
import { describe, expect, test } from "vitest";
import { testServer } from "../../../test/support/server.js";
import { testGuard } from "../../../test/support/shop.js";
import type { ServerEnv } from "./roles.js";

describe("keys", () => {
  test("every documented route refuses no key, a wrong key, and each role that it does not list", async () => {
    const { client, keyFor } = testServer({}, { chat: { send: async () => ({ lines: [] }) } });
    const holders = {
      agent: await keyFor("agent"),
      reviewer: await keyFor("reviewer"),
      auditor: await keyFor("auditor"),
    };
    const forged = client(`${holders.agent.key?.slice(0, -48)}${"0".repeat(48)}`);
    const { paths } = (await client(undefined).get("/openapi.json")).body;
    expect(Object.keys(paths).length).toBeGreaterThan(20);
    for (const [pattern, operations] of Object.entries<Record<string, { description: string }>>(paths)) {
      for (const [method, { description }] of Object.entries(operations)) {
        const request = [method.toUpperCase(), pattern.replace(/\{\w+\}/g, "x")] as const;
        expect((await client(undefined).send(...request)).status, pattern).toBe(401);
        expect((await forged.send(...request)).status, pattern).toBe(401);
        for (const [role, holder] of Object.entries(holders))
          expect((await holder.send(...request)).status === 403, `${role} ${pattern}`).toBe(
            !description.includes(role),
          );
      }
    }
  });

  test("an agent's key cannot approve, read tickets, sign in or make keys; an auditor's cannot decide", async () => {
    const { keyFor, holdRefund, payments } = testServer();
    const ticket = await holdRefund();
    const [agent, auditor] = [await keyFor("agent"), await keyFor("auditor")];
    const answers = await Promise.all([
      agent.post(`/v1/reviews/${ticket}/approve`),
      agent.get(`/v1/reviews/${ticket}`),
      agent.post("/v1/session"),
      agent.post("/v1/keys", { name: "me", role: "admin" }),
      auditor.post(`/v1/reviews/${ticket}/approve`),
      auditor.post(`/v1/reviews/${ticket}/reveal`, { placeholders: ["[EMAIL_1]"] }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual(Array(6).fill(403));
    expect(payments).toEqual([]);
  });

  test("the recorded reviewer is the key's holder, and a request cannot name another", async () => {
    const { keyFor, holdRefund, guard, admin } = testServer();
    const [ticket, asha] = [await holdRefund(), await keyFor("reviewer", "Asha")];
    expect((await asha.post(`/v1/reviews/${ticket}/approve`, { reviewer: "Ben" })).status).toBe(400);
    await asha.post(`/v1/reviews/${ticket}/approve`);
    expect((await guard.reviews.get(ticket)).decision?.reviewer).toBe("Asha");
    expect((await admin.post("/v1/keys", { name: " Owner", role: "reviewer" })).status).toBe(400);
  });

  test.each(["authorization", "x-api-key", "x-banister-key"])("a door takes its key from %s", async (header) => {
    const door = new Hono<ServerEnv>().post("/v1/echo", (c) => c.json([c.get("identity").name, c.get("keyHeader")]));
    const { keyFor, client } = testServer({}, { doors: [door], basePath: "/guard" });
    const { key } = await keyFor("agent", "bot");
    const headers = { [header]: header === "authorization" ? `Bearer ${key}` : `${key}` };
    expect((await client(undefined).post("/v1/echo", {}, headers)).body).toEqual(["bot", header]);
    expect((await client(undefined).post("/v1/echo")).status).toBe(401);
    expect((await (await keyFor("reviewer")).post("/v1/echo")).status).toBe(403);
  });

  test("without a token, neither an empty key nor an owner's cookie gets in", async () => {
    const { client } = testServer({}, { token: false });
    expect((await client(undefined).get("/v1/reviews", { "x-api-key": "" })).status).toBe(401);
    const forged = { cookie: "banister=owner.x", "x-banister-proof": "" };
    expect((await client(undefined).get("/v1/reviews", forged)).status).toBe(401);
  });
});

describe("browsers", () => {
  test("a cookie does nothing without its proof, nor from another site, nor to renew itself", async () => {
    const { admin, client, holdRefund, payments } = testServer();
    const approve = `/v1/reviews/${await holdRefund()}/approve`;
    const { headers, body } = await admin.post("/v1/session");
    expect(headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Strict/);
    const cookie = { cookie: headers.get("set-cookie")?.split(";")[0] as string };
    const proof = { "x-banister-proof": body.proof };
    const browser = client(undefined);

    expect((await browser.post(approve, {}, cookie)).status).toBe(401);
    expect((await browser.post(approve, {}, proof)).status).toBe(401);
    for (const origin of ["https://other.example", "http://localhost:3000", "null"])
      expect((await browser.post(approve, {}, { ...cookie, ...proof, origin })).status).toBe(403);
    expect((await browser.post("/v1/session", {}, { ...cookie, ...proof })).status).toBe(403);
    expect(payments).toEqual([]);
    expect((await browser.post(approve, {}, { ...cookie, ...proof, origin: "http://localhost" })).status).toBe(200);
  });

  test.each([
    ["localhost:8484", 200],
    ["127.0.0.1:8484", 200],
    ["[::1]:8484", 200],
    ["Desk.Example.com", 200],
    ["proxy.example.com", 200],
    ["rebound.example", 403],
    ["localhost.rebound.example", 403],
    ["127.0.0.1.rebound.example", 403],
  ])("a request whose Host header is %s gets %i", async (host, status) => {
    const { admin } = testServer({}, { hosts: ["desk.example.com"], publicUrl: "https://proxy.example.com" });
    expect((await admin.get("/v1/reviews", { host })).status).toBe(status);
  });
});

describe("limits", () => {
  test("a body past the limit is refused, whether or not it states its length", async () => {
    const { admin } = testServer({}, { limits: { bodyBytes: 100 } });
    const body = JSON.stringify({ text: "a".repeat(100) });
    expect((await admin.post("/v1/check", body)).body.error.code).toBe("LIMIT_EXCEEDED");
    expect((await admin.post("/v1/check", body, { "content-length": String(body.length) })).status).toBe(413);
    expect((await admin.post("/v1/check", { text: "short" })).status).toBe(200);
  });

  test("each key has its own rate", async () => {
    const { admin, keyFor } = testServer({}, { limits: { requestsPerSecond: 0.01 } });
    expect((await admin.get("/v1/session")).status).toBe(200);
    const refused = await admin.get("/v1/session");
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);
    expect((await (await keyFor("reviewer")).get("/v1/session")).status).toBe(200);
  });
});

test.each([
  [{ token: "short" }, "at least 20"],
  [{ token: "" }, "at least 20"],
  [{ basePath: "guard" }, "plain path"],
  [{ hosts: ["*"] }, "not a host name"],
  [{ publicUrl: "desk.example.com" }, "http or https"],
  [{ retentionDays: 0 }, "above zero"],
  [{ limits: { rate: 1 } }, "no option `rate`"],
  [{ webhooks: [{ url: "http://127.0.0.1/", secret: "" }] }, "needs a secret"],
  [{ webhooks: [{ url: "file:///x", secret: "a".repeat(20) }] }, "URL is not valid"],
])("refuses the options %j", (options, problem) => {
  expect(() => createServer(testGuard(), options)).toThrow(problem);
});
