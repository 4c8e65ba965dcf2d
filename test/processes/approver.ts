import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createGuard, GuardError, tool } from "banister";

// Decides open tickets as fast as it can until it is killed, racing its twins. Files stand outside the database.
const { options, payments, acknowledged, budget } = JSON.parse(process.argv[2] as string);
const pay = tool({
  effect: "write",
  money: "amount",
  trusted: true,
  lock: ({ args }) => `${args.orderId}`,
  async run({ args }) {
    await sleep(2);
    appendFileSync(payments, `${JSON.stringify(args)}\n`);
  },
});
const guard = createGuard({ ...options, tools: { pay }, budgets: { day: { money: budget } }, onError: () => {} });
const reviewer = `process-${process.pid}`;

async function decide(id: string) {
  const approval = await guard.reviews.approve(id, { reviewer });
  const { status } = approval.status === "refused" ? await guard.reviews.reject(id, { reviewer }) : approval;
  const decided = status === "rejected" ? status : "approved";
  if (status !== "already-decided")
    appendFileSync(acknowledged, `${JSON.stringify({ id, reviewer, status: decided })}\n`);
}

// It ends itself, should the test that started it die first.
for (const deadline = Date.now() + 600_000; Date.now() < deadline; ) {
  try {
    const open = await guard.reviews.summaries({ kind: "call", limit: 24 });
    if (open.length === 0) await sleep(200);
    await Promise.all(open.filter(() => Math.random() < 0.3).map(({ id }) => decide(id)));
  } catch (error) {
    if (!(error instanceof GuardError && error.code === "STORE_UNAVAILABLE")) throw error;
    await sleep(100);
  }
}
