import { createRequire } from "node:module";
import { Client, StreamableHTTPClientTransport, type Tool, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { GuardError, invalidOption, messageOf } from "../../core/errors.js";

/** An MCP server: a command with its arguments, or a Streamable HTTP endpoint. */
export type ServerTarget = readonly string[] | { url: string; headers?: Record<string, string> | undefined };

export const IDENTITY: { name: string; version: string } = {
  name: "banister",
  version: createRequire(import.meta.url)("../../../package.json").version,
};

/** Above the longest document that the default checks take, even when it comes twice and escaped. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Connects as a client that offers nothing: the server cannot ask for a model's reply, a form or a folder list. */
export async function connectServer(target: ServerTarget, onToolsChanged?: () => void): Promise<Client> {
  const transport = transportTo(target);
  const client = new Client(IDENTITY, {
    // Asking a command for its revision would start it twice.
    versionNegotiation: { mode: "url" in target ? "auto" : "legacy" },
    listChanged: onToolsChanged && { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } },
  });
  try {
    await client.connect(transport);
    return client;
  } catch (cause) {
    await transport.close();
    throw new GuardError("INVALID_INPUT", {
      problem: `The MCP server ${labelOf(target)} did not answer: ${reasonsOf(cause)}.`,
      nextStep: "url" in target ? "Check the address and its headers." : "Check that the command works on its own.",
      cause,
    });
  }
}

/** Every page of the list, as the server gives it now. */
export async function currentTools(client: Client): Promise<Tool[]> {
  return (await client.listTools(undefined, { cacheMode: "refresh" })).tools;
}

/** A name without the arguments, path or query, any of which may hold a secret. */
export function labelOf(target: ServerTarget): string {
  return "url" in target ? new URL(target.url).host : (target[0] as string);
}

/** `fetch` says only that it failed, and keeps the reason in its cause. */
function reasonsOf(error: unknown): string {
  return error instanceof Error && error.cause ? `${error.message}: ${reasonsOf(error.cause)}` : messageOf(error);
}

function transportTo(target: ServerTarget): Transport {
  if ("url" in target) {
    if (!URL.canParse(target.url) || !/^https?:$/.test(new URL(target.url).protocol))
      throw invalidOption("The MCP server's address is not an http or https URL.", "Write it in full.");
    return new StreamableHTTPClientTransport(new URL(target.url), {
      requestInit: { headers: target.headers },
    });
  }
  const [command, ...args] = target;
  if (!command) throw invalidOption("No MCP server was named.", "Give its command after `--`, or its address.");
  // The server needs its own settings. With Banister's key it could read the masked values and forge the log.
  const env = Object.entries(process.env).filter(([name]) => !/^BANISTER_/i.test(name)) as [string, string][];
  return new StdioClientTransport({ command, args, env: Object.fromEntries(env), maxBufferSize: MAX_MESSAGE_BYTES });
}
