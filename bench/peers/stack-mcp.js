// The npm stack in a plain MCP proxy: it relays lines, and screens the text of each result. It has no gate or log.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { screen } from "./stack.js";

const [command, ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
process.stdin.pipe(server.stdin);

for await (const line of createInterface(server.stdout)) {
  const message = JSON.parse(line);
  const [block] = message.result?.content ?? [];
  if (block) {
    // Its verdicts are not acted on, so that it always has the whole text to send.
    [, block.text] = await screen(block.text);
    message.result.structuredContent = { content: block.text };
  }
  process.stdout.write(`${JSON.stringify(message)}\n`);
}
