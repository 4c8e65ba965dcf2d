import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { GuardError, messageOf } from "../core/errors.js";
import { printable } from "../core/printable.js";
import { type ServerFlags, serverFromFlags, withServerFlags } from "./mcp-flags.js";
import { print } from "./terminal.js";

export function register(program: Command): void {
  withServerFlags(program.command("init"))
    .description("write a starter policy, listing the tools of an MCP server if one is named")
    .option("--out <file>", "where to write it", "banister.yaml")
    .action(init);
}

async function init(command: string[], flags: ServerFlags & { out: string }): Promise<void> {
  const { out } = flags;
  const server = serverFromFlags(command, flags);
  const tools = server && (await (await import("../adapters/mcp/list-tools.js")).listServerTools(server));
  const { draftPolicy } = await import("../policy/draft.js");
  await writeNew(out, draftPolicy(tools));
  await print(printable(`Wrote ${out}. Edit its tools, then run \`banister lint ${out}\`.`));
}

async function writeNew(file: string, text: string): Promise<void> {
  try {
    await writeFile(file, text, { flag: "wx" });
  } catch (cause) {
    const exists = (cause as NodeJS.ErrnoException).code === "EEXIST";
    const problem = exists
      ? `${file} already exists, and was left as it is.`
      : `${file} cannot be written: ${messageOf(cause)}.`;
    throw new GuardError("INVALID_INPUT", { problem, nextStep: "Name another file with --out.", cause });
  }
}
