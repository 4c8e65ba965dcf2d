#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { messageOf } from "../core/errors.js";
import { printable } from "../core/printable.js";
import { COMMANDS } from "./commands.js";
import { MISUSE } from "./terminal.js";

/** Time for whatever was still finishing, such as a trace exporter. */
const LINGER_MS = 2000;

const { version, description } = createRequire(import.meta.url)("../../package.json");
const program = new Command("banister")
  .description(description)
  .version(version)
  .exitOverride()
  .showHelpAfterError("(add --help for usage)");

// A reader such as `head` may close the pipe early, which is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? undefined : MISUSE));

try {
  // Only the command that was asked for is loaded; help needs them all.
  const asked = process.argv[2] ?? "";
  for (const name of COMMANDS.includes(asked) ? [asked] : COMMANDS) (await import(`./${name}.js`)).register(program);
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.stderr.write(`banister: ${printable(messageOf(error))}\n`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : MISUSE;
}

// A policy module may have left something open, such as a database pool.
process.stdout.write("", () => setTimeout(() => process.exit(), LINGER_MS).unref());
