import type { Command } from "commander";
import type { ServerTarget } from "../adapters/mcp/upstream.js";
import { invalidOption } from "../core/errors.js";

export interface ServerFlags {
  url?: string;
  header?: string[];
}

/** Adds the two ways of naming an MCP server. */
export function withServerFlags(command: Command): Command {
  return command
    .argument("[server...]", "after `--`: the command that starts an MCP server")
    .option("--url <url>", "a Streamable HTTP MCP server, in place of a command")
    .option(
      "--header <name=VARIABLE>",
      "send it this environment variable as a header; repeatable",
      (header, others: string[] = []) => [...others, header],
    );
}

export function serverFromFlags(command: string[], { url, header = [] }: ServerFlags): ServerTarget | undefined {
  if (url !== undefined && command.length > 0)
    throw invalidOption("Both a command and --url were given.", "Name one MCP server.");
  if (url !== undefined) return { url, headers: Object.fromEntries(header.map(readHeader)) };
  if (header.length > 0) throw invalidOption("--header needs --url.", "A command reads the environment itself.");
  return command.length > 0 ? command : undefined;
}

/** The value comes from the environment, because anyone on the machine can read a command line. */
function readHeader(flag: string): [string, string] {
  const [, name, variable] = /^([\w-]+)=(\w+)$/.exec(flag) ?? [];
  const value = variable && process.env[variable];
  if (name && value) return [name, value];
  throw invalidOption(
    name ? `The variable for the header ${name} is not set.` : "--header takes a header's name and a variable's name.",
    "Write `--header Authorization=MY_TOKEN`, with the header's whole value in MY_TOKEN.",
  );
}
