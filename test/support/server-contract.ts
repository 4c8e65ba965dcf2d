import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { outsideTools, testServer } from "./server.js";
import type { NewStore } from "./stores.js";

const REFUND = { tool: "issue_refund", args: { orderId: "A1", amount: 200 }, callId: "call-1", user: "u1" };
const sum = (values: (number | undefined)[]) => values.reduce<number>((total, value) => total + (value ?? 0), 0);

/** What the server must do on every store. */
export function serverContract(newStore: NewStore): void {
  const start = async (options = {}) => {
    const store = await newStore();
    const another = () => testServer({ ...store.options, ...options });
    return { ...another(), another, query: store.query };
  };

  test("a key is stored hashed, cannot be promoted by editing its row, and is revoked in every process", async () => {
    const { keyFor, another, query, admin } = await start();
    const [asha, bot] = [await keyFor("reviewer", "Asha"), await keyFor("agent")];
    const elsewhere = another();
    expect(JSON.stringify(await query("select * from banister_keys"))).not.toContain(asha.key?.slice(-48));

    await query("update banister_keys set role = 'admin' where role = 'agent'");
    expect((await bot.get("/v1/reviews")).status).toBe(401);

    expect((await elsewhere.client(asha.key).get("/v1/reviews")).status).toBe(200);
    await admin.send("DELETE", "/v1/keys/Asha");
    expect((await asha.get("/v1/reviews")).status).toBe(401);
    await expect
      .poll(async () => (await elsewhere.client(asha.key).get("/v1/reviews")).status, { timeout: 5000 })
      .toBe(401);
    const { events } = (await admin.get("/v1/audit?type=admin")).body;
    expect(events.at(-1)).toMatchObject({ action: "key.revoked", data: { by: "owner", name: "Asha" } });
  });

  test("a sign-in works in any process, until it is ended or its key is revoked", async () => {
    const { keyFor, another, server } = await start();
    const asha = await keyFor("reviewer", "Asha");
    const browser = another().client(undefined);
    const signIn = async () => {
      const { headers, body } = await asha.post("/v1/session");
      return { cookie: headers.get("set-cookie")?.split(";")[0] as string, "x-banister-proof": body.proof };
    };
    const [first, second] = [await signIn(), await signIn()];
    expect((await browser.get("/v1/session", first)).body).toMatchObject({ name: "Asha", role: "reviewer" });
    await browser.send("DELETE", "/v1/session", undefined, first);
    expect((await browser.get("/v1/session", first)).status).toBe(401);
    expect((await browser.get("/v1/session", second)).status).toBe(200);
    await server.keys.revoke("Asha", { by: "test" });
    expect((await browser.get("/v1/session", second)).status).toBe(401);
  });

  test("the queue pages and filters", async () => {
    const { admin, holdRefund, holdText, server } = await start();
    const ids = [await holdRefund("a"), await holdText("b"), await holdText("c"), await holdRefund("d")];
    await admin.post(`/v1/reviews/${ids[3]}/reject`);
    await server.refresh();
    const page = async (query: string) => (await admin.get(`/v1/reviews?${query}`)).body;
    const idsOf = ({ tickets }: { tickets: { id: string }[] }) => tickets.map(({ id }) => id);

    const first = await page("limit=2");
    const second = await page(`limit=2&after=${first.next}`);
    expect([...idsOf(first), ...idsOf(second)].sort()).toEqual(ids.slice(0, 3).sort());
    expect(second.next).toBeUndefined();
    expect(first.waiting).toEqual({ total: 3, overdue: 0, unknown: 0 });
    expect(idsOf(await page("kind=call"))).toEqual([ids[0]]);
    expect(idsOf(await page("status=rejected&risk=medium"))).toEqual([ids[3]]);
    expect(idsOf(await page("status=all&conversation=b"))).toEqual([ids[1]]);
  });

  test("an outside caller waits for approval, claims the edited call once, and reports", async () => {
    const { keyFor, admin } = await start({ tools: outsideTools() });
    const agent = await keyFor("agent");
    const held = (await agent.post("/v1/conversations/c1/calls", REFUND)).body;
    expect(held.status).toBe("held");

    const waiting = agent.post("/v1/conversations/c1/calls", { ...REFUND, waitMs: 20_000 });
    await sleep(50);
    const args = { orderId: "A1", amount: 150 };
    expect((await admin.post(`/v1/reviews/${held.ticket}/approve`, { args })).body.status).toBe("queued");
    expect((await waiting).body).toMatchObject({ status: "claimed", callId: "call-1", args });

    const report = { user: "u1", result: { refunded: 150 } };
    expect((await agent.post("/v1/conversations/c1/calls/call-1/report", report)).body.status).toBe("done");
    expect((await agent.post("/v1/conversations/c1/calls", REFUND)).body).toMatchObject({ result: report.result });
  });

  test("of several workers, one claims an approved call", async () => {
    const { admin, another } = await start({ tools: outsideTools() });
    const { ticket } = (await admin.post("/v1/conversations/c1/calls", REFUND)).body;
    const workers = [admin, another().admin, another().admin];
    const claimAll = async () => {
      const answers = workers.map((worker) => worker.post("/v1/approved-calls/claim", { tools: ["issue_refund"] }));
      return (await Promise.all(answers)).flatMap(({ body }) => body.call ?? []);
    };
    expect(await claimAll()).toEqual([]);
    await admin.post(`/v1/reviews/${ticket}/approve`);
    expect(await claimAll()).toMatchObject([{ conversation: "c1", user: "u1", callId: "call-1", args: REFUND.args }]);
    expect(await claimAll()).toEqual([]);
  });

  test("an event goes to one receiver, and comes again unless it is acknowledged", async () => {
    const { admin, another, holdText, query } = await start();
    await admin.post(`/v1/reviews/${await holdText("c1")}/ask`, { message: "Did you mean that?" });
    const receive = async (client = admin) => (await client.post("/v1/events/receive")).body.events;
    const events = (await Promise.all([receive(), receive(another().admin)])).flat();
    expect(events).toMatchObject([{ type: "opened" }, { type: "asked", reply: "Did you mean that?" }]);

    await admin.post("/v1/events/acknowledge", { receipts: [events[0].receipt] });
    await query("update banister_outbox set due_at = 0");
    expect(await receive()).toMatchObject([{ id: events[1].id }]);
  });

  test("the overview counts each entry once, however many processes add them up", async () => {
    const budgets = { user: { money: 1000 }, day: { tokens: 5000 }, task: { turns: 1 } };
    const { admin, another, server, guard, holdRefund, holdText } = await start({ budgets });
    const servers = [server, another().server, another().server];
    const refreshAll = () => Promise.all(servers.map((each) => each.refresh()));
    await admin.post(`/v1/reviews/${await holdRefund("a")}/approve`);
    await admin.post(`/v1/reviews/${await holdText("b")}/approve`);
    await refreshAll();
    await admin.post(`/v1/reviews/${await holdText("c")}/approve`, { text: "You are frank" });
    await admin.post(`/v1/reviews/${await holdText("d")}/reject`);
    const turn = () => guard.conversation({ id: "e" }).turn(() => ({ usage: { inputTokens: 70, outputTokens: 30 } }));
    await turn();
    await expect(turn()).rejects.toThrow("limit");
    await refreshAll();

    for (const range of ["day", "week", "month"]) {
      const { series, checks, waits, budgets } = (await admin.get(`/v1/overview?range=${range}`)).body;
      const total = (group: string, name: string) => sum(series.map((point: never) => point[group][name]));
      expect([total("verdicts", "pass"), total("verdicts", "review"), total("spend", "tokens")]).toEqual([2, 3, 100]);
      expect(waits[0]).toEqual({ underSeconds: 60, count: 4 });
      expect(checks).toEqual([
        { name: "rudeness", approved: 1, edited: 1, rejected: 1 },
        { name: "rule", approved: 1, edited: 0, rejected: 0 },
      ]);
      expect(budgets).toEqual(
        expect.arrayContaining([
          { scope: "user", meter: "money", amount: 1000, used: 200, stops: 0 },
          { scope: "day", meter: "tokens", amount: 5000, used: 100, stops: 0 },
          { scope: "task", meter: "turns", amount: 1, stops: 1 },
        ]),
      );
    }
    const { text } = await admin.get("/metrics");
    expect(text).toContain('banister_verdicts_total{stage="input",action="review"} 3');
    expect(text).toContain("banister_tickets_waiting 1");
  });

  test("the totals go on after entries that they had not yet counted are pruned", async () => {
    const { admin, server, guard } = await start();
    await guard.conversation({ id: "a" }).input("Hello");
    await guard.audit.prune({ before: new Date(Date.now() + 1000) });
    await guard.conversation({ id: "a" }).output("Hello");
    await server.refresh();
    expect((await admin.get("/metrics")).text).toContain('banister_verdicts_total{stage="output",action="pass"} 1');
  });

  test("an admin erases a user, and the log still verifies", async () => {
    const { admin, holdRefund } = await start();
    const ticket = await holdRefund("a");
    await admin.post(`/v1/reviews/${ticket}/reject`);
    expect((await admin.post("/v1/audit/erase", { user: "user-a" })).body.conversations).toBe(1);
    expect((await admin.get(`/v1/reviews/${ticket}`)).status).toBe(404);
    expect((await admin.get("/v1/audit?user=user-a")).body.events).toEqual([]);
    expect((await admin.post("/v1/audit/verify")).body.ok).toBe(true);
  });
}
