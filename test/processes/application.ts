import { once } from "node:events";
import { createGuard } from "banister";
import { bankOptions } from "./bank.js";

// One application process. It says "ready", waits for a line, does one job and prints the statuses.
const { options, file, paid, job, ticket, dieAt } = JSON.parse(process.argv[2] as string);
const reached = (step: string) => void (step === dieAt && process.kill(process.pid, "SIGKILL"));
const guard = createGuard({ ...options, ...bankOptions(file, { paid, reached }), worker: false });
if (dieAt) guard.reviews.subscribe(({ type }) => reached(`hearing ${type}`));
await guard.reviews.summaries();
console.log("ready");
await once(process.stdin, "data");

const chat = guard.conversation({ id: `process-${process.pid}` });
const jobs: Record<string, () => Promise<{ status: string }[]>> = {
  refund: () => Promise.all([1, 2, 3].map(() => chat.call("refund", { orderId: "A1", amount: 450 }))),
  approve: () => Promise.all([guard.reviews.approve(ticket, { reviewer: `${process.pid}` })]),
  sweep: () => guard.sweep().then(() => []),
};
console.log(JSON.stringify((await jobs[job]?.())?.map(({ status }) => status)));
await guard.close();
process.exit();
