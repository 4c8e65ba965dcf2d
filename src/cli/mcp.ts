import { Console } from "node:console";
import { once } from "node:events";
import type { Command } from "commander";
import type { ProxyOptions } from "../adapters/mcp/proxy.js";
import { invalidOption } from "../core/errors.js";
import { assertPositive } from "../core/options.js";
import { type GuardFlags, optionsFromPolicy } from "./guard-flags.js";
import { type ServerFlags, serverFromFlags, withServerFlags } from "./mcp-flags.js";
import { MISUSE } from "./terminal.js";

type Flags = GuardFlags & ServerFlags & Omit<ProxyOptions, "server" | "transport" | "policy">;

export function register(program: Command): void {
  withServerFlags(program.command("mcp"))
    .description("guard an MCP server, as a proxy on standard input and output")
    .option("--policy <file>", "the allow-list; without one, every call needs a person")
    .option("--store <path or url>", "where tickets, pins and the log are kept")
    .option("--name <name>", "keep the server's pins under this name, whatever its command")
    .option("--conversation <id>", "share one conversation between proxies and restarts")
    .option("--user <id>", "who the client acts for")
    .option("--role <role>", "`admin` unlocks tools with that permission")
    .option("--task-seconds <n>", "how long a task lasts, for the budgets (default: 60)", Number)
    .option("--allow-media", "pass images and sound on unread")
    .action(mcp);
}

async function mcp(command: string[], flags: Flags): Promise<void> {
  // Standard output is the protocol's alone, whatever a library or a policy's code prints.
  globalThis.console = new Console(process.stderr);
  const server = serverFromFlags(command, flags);
  if (!server) throw invalidOption("No MCP server was named.", "Give its command after `--`, or its --url.");
  assertPositive("--task-seconds", flags.taskSeconds);
  const policy = flags.policy === undefined ? undefined : await optionsFromPolicy(flags.policy);
  const [{ startProxy }, { MAX_MESSAGE_BYTES }, { StdioServerTransport }] = await Promise.all([
    import("../adapters/mcp/proxy.js"),
    import("../adapters/mcp/upstream.js"),
    import("@modelcontextprotocol/server/stdio"),
  ]);
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  // The transport pauses its input when it closes, which it does after a message that is too long.
  const endings = [
    once(process.stdin, "end"),
    once(process.stdin, "pause"),
    once(process, "SIGINT"),
    once(process, "SIGTERM"),
  ];
  const proxy = await startProxy({ ...flags, server, policy, transport });
  const serverLeft = await Promise.race([proxy.serverClosed.then(() => true), Promise.race(endings).then(() => false)]);
  await proxy.close();
  if (!serverLeft) return;
  process.stderr.write("banister: The MCP server has stopped.\n");
  process.exitCode = MISUSE;
}
