// The npm stack as a command: a file of { id, text } rows in, one line for each out.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { screen } from "./stack.js";

for await (const line of createInterface(createReadStream(process.argv[2]))) {
  const row = JSON.parse(line);
  const [[{ passed }], text, abusive] = await screen(row.text);
  process.stdout.write(`${JSON.stringify({ id: row.id, action: passed && !abusive ? "pass" : "block", text })}\n`);
}
