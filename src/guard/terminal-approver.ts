import { userInfo } from "node:os";
import { oneLine } from "../core/printable.js";
import { describeTicket } from "../review/describe.js";
import type { Guard } from "./guard.js";

export interface TerminalApproverOptions {
  /** Default: the name of the signed-in account. */
  reviewer?: string;
  /** Shows a prompt and gives the line typed, or undefined at the end of input. Default: standard input. */
  ask?(prompt: string): Promise<string | undefined>;
}

/**
 * Asks yes or no in the terminal, for `runAgent`'s `approver`. Any other answer, or none, leaves the ticket open.
 * It gives true if the ticket was decided.
 */
export function terminalApprover(
  guard: Guard,
  options: TerminalApproverOptions = {},
): (ticket: string) => Promise<boolean> {
  return async (id) => {
    const { reviewer = userInfo().username, ask = askOnStandardInput } = options;
    const ticket = await guard.reviews.get(id);
    // Nobody can judge a mail to [EMAIL_2].
    const values = Object.entries(await guard.reviews.reveal(id, { reviewer, secrets: false }));
    const key = values.map(([placeholder, value]) => `  ${placeholder} is ${oneLine(value, 300)}\n`).join("");
    let prompt = `${describeTicket(ticket)}\n\n${key}Approve? [yes/no] `;
    for (;;) {
      const answer = (await ask(prompt))?.trim().toLowerCase();
      if (answer === "n" || answer === "no") return Boolean(await guard.reviews.reject(id, { reviewer }));
      if (answer !== "y" && answer !== "yes") return false;
      const approval = await guard.reviews.approve(id, { reviewer });
      if (approval.status !== "refused") return approval.status !== "queued";
      prompt = `The gate refused it. ${oneLine(approval.reason, 500)}\nTry again? [yes, or no to reject] `;
    }
  };
}

async function askOnStandardInput(prompt: string): Promise<string | undefined> {
  if (process.stdin.readableEnded) return undefined;
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  process.stdout.write(prompt.slice(0, prompt.lastIndexOf("\n") + 1));
  lines.setPrompt(prompt.slice(prompt.lastIndexOf("\n") + 1));
  lines.prompt();
  for await (const line of lines) {
    lines.close();
    return line;
  }
  return undefined;
}
