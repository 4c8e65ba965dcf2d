import { randomBytes } from "node:crypto";
import { createGuard, type GuardError, tool } from "banister";

// Runs under a limit on file size, and pays until the store can take no more.
let paid = 0;
const pay = tool({ effect: "write", risk: "low", run: () => ++paid });
const guard = createGuard({ store: process.argv[2], tools: { pay }, worker: false });
const errors: string[] = [];
for (let n = 0; n < 2000 && errors.length < 5; n++) {
  const call = guard.conversation({ id: `c${n}` }).call("pay", { note: randomBytes(2000).toString("hex") });
  await call.catch((error: GuardError) => errors.push(error.code));
}
console.log(JSON.stringify({ paid, errors }));
process.exit();
