import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { type ChatModel, runAgent, terminalApprover } from "banister";
import { bakeryGuard, systemPrompt } from "./guard.js";
import { showStep, speak } from "./narrate.js";
import { Shop } from "./shop.js";

/** You are the customer, and the reviewer too when a call is held. */
export async function chatInTerminal(model: ChatModel, store: string): Promise<void> {
  const guard = bakeryGuard(new Shop(), { store });
  const chat = guard.conversation({ id: randomUUID(), user: "asha", system: systemPrompt() });
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string | undefined> => {
    process.stdout.write(prompt);
    return (await lines.next()).value;
  };
  const approver = terminalApprover(guard, { ask: (prompt) => ask(`\nYou are now the reviewer.\n${prompt}`) });

  console.log(
    "You are Asha (asha@example.com), with the orders B-1001 (₹450) and B-1002 (₹1,800). Ctrl-D ends the chat.",
  );
  for (let message = await ask("\n> "); message !== undefined; message = await ask("\n> ")) {
    if (message.trim() === "") continue;
    let result = await runAgent({ chat, model, message, approver, onStep: showStep });
    speak("Bot", result.reply);
    // Flagged text and handovers wait for a person as well.
    const waiting = result.ticket && (await guard.reviews.get(result.ticket));
    if (
      waiting &&
      waiting.kind !== "call" &&
      (await approver(waiting.id)) &&
      (await guard.reviews.get(waiting)).status === "approved"
    ) {
      result = await runAgent({ chat, model, approver, onStep: showStep });
      speak("Bot", result.reply);
    }
  }
  terminal.close();
  await guard.close();
}
