import type { Command } from "commander";

// The examples are built after this package and against it, so this import is resolved only when it runs.
const BAKERY: string = "#bakery";

export function register(program: Command): void {
  program
    .command("demo")
    .description("take a guarded bakery bot through a few conversations; needs no key")
    .option("--chat", "type to the bot yourself")
    .option("--desk", "open the review desk, with a chat pane and a filled queue")
    .option("--port <port>", "for --desk; default: any free one", Number, 0)
    .option("--store <path>", "keep the tickets and the log", ":memory:")
    .action(async (flags: object) => (await import(BAKERY)).runDemo(flags));
}
