import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tool } from "banister";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { paymentsIn } from "./processes/bank.js";
import { ROOT, startScript } from "./support/cli.js";
import { postgresServer } from "./support/postgres.js";
import { tempFolder, testGuard } from "./support/shop.js";
import { postgresStores } from "./support/stores.js";

const TICKETS = 2000;
const AMOUNT = 10;
/** Enough for nine tickets in ten, so that the budget is raced for too. */
const BUDGET = TICKETS * AMOUNT * 0.9;

const server = postgresServer();

test("four racing processes, random kills and a database crash: nothing runs twice, nothing is lost", {
  timeout: 900_000,
}, async () => {
  const { options, query } = await postgresStores(server)();
  const guard = testGuard({ ...options, tools: { pay: tool({ money: "amount" }) }, worker: false });
  await pLimit(4).map(Array(TICKETS).keys(), (n) =>
    guard.conversation({ id: `c${n >> 1}` }).call("pay", { orderId: `A${n}`, amount: AMOUNT }),
  );

  const folder = tempFolder();
  const files = { payments: join(folder, "payments"), acknowledged: join(folder, "acknowledged") };
  const crashes: string[] = [];
  const start = () => {
    const child = startScript(`${ROOT}test/processes/approver.ts`, [
      JSON.stringify({ options, ...files, budget: BUDGET }),
    ]);
    child.stderr.on("data", (data) => crashes.push(String(data)));
    return child;
  };
  const approvers = [start(), start(), start(), start()];
  const kill = async (child = approvers[0]) => child.exitCode === null && child.kill("SIGKILL") && once(child, "close");
  onTestFinished(async () => void (await Promise.all(approvers.map(kill))));

  let kills = 0;
  let restarted = false;
  for (let open = TICKETS, last = TICKETS; open > 0 && crashes.length === 0; await sleep(100)) {
    open = Number(
      (await query("select count(*) as n from banister_tickets where kind = 'call' and status = 'open'"))[0]?.n,
    );
    if (last - open < 100) continue;
    last = open;
    const victim = Math.floor(Math.random() * approvers.length);
    await kill(approvers[victim]);
    approvers[victim] = start();
    kills++;
    if (!restarted && open < TICKETS / 2) {
      await server.crash();
      await server.start();
      restarted = true;
    }
  }
  await Promise.all(approvers.splice(0).map(kill));
  await guard.sweep();

  expect({ crashes, restarted, killedOften: kills >= 10 }).toEqual({ crashes: [], restarted: true, killedOften: true });
  const payments = paymentsIn(files.payments);
  expect(new Set(payments.map(({ orderId }) => orderId)).size).toBe(payments.length);
  expect(payments.length * AMOUNT).toBeLessThanOrEqual(BUDGET);

  const rows = await query("select id, kind, status, detail from banister_tickets");
  const tickets = new Map(
    rows.map(({ id, kind, status, detail }) => [id, { kind, status, ...JSON.parse(detail as string) }]),
  );
  for (const line of readFileSync(files.acknowledged, "utf8").trim().split("\n")) {
    const { id, reviewer, status } = JSON.parse(line);
    expect(tickets.get(id)).toMatchObject({ status, decision: { reviewer } });
  }
  // Every approval either paid or is in front of a person, and nothing else paid.
  const orders = (wanted: (ticket: { kind: string; status: string }) => boolean) =>
    new Set([...tickets.values()].filter(wanted).map(({ args }) => args.orderId));
  const approved = orders(({ kind, status }) => kind === "call" && status === "approved");
  const accountedFor = new Set([
    ...payments.map(({ orderId }) => orderId),
    ...orders(({ kind }) => kind === "unknown"),
  ]);
  expect(accountedFor).toEqual(approved);
  expect(approved.size * AMOUNT).toBe(BUDGET);
  expect(await guard.audit.verify()).toMatchObject({ ok: true });
});
