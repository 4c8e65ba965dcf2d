import { modelFromEnv, runAgent, scriptedModel, terminalApprover } from "banister";
import { Bookshop, bookshopGuard, SYSTEM_PROMPT } from "./guard.js";

// Run with: npx tsx examples/bookshop/main.ts ["your message"]
const message = process.argv[2] ?? "Is Emma in stock? Please email the answer to sam@example.com.";
const script = scriptedModel([
  { toolCalls: [{ name: "check_stock", args: { title: "Emma" } }] },
  { toolCalls: [{ name: "send_email", args: { to: "[EMAIL_1]", subject: "Emma", body: "We have 12 copies." } }] },
  "We have 12 copies of Emma.",
]);
const model = modelFromEnv() ?? script;
if (model === script) console.log("No BANISTER_MODEL is set, so a fixed script plays the model.\n");

const shop = new Bookshop();
const guard = bookshopGuard(shop);
const chat = guard.conversation({ id: "bookshop", user: "sam", system: SYSTEM_PROMPT });
const { reply } = await runAgent({ chat, model, message, retries: 1, approver: terminalApprover(guard) });
console.log(`\nAgent: ${JSON.stringify(reply)}\nEmails sent: ${shop.mail.length}`);
await guard.close();
