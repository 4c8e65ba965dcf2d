import type { Tool } from "@modelcontextprotocol/client";
import { connectServer, currentTools, type ServerTarget } from "./upstream.js";

/** Asks an MCP server for its tools, and leaves. A string is its URL. Nothing in the answer has been checked. */
export async function listServerTools(commandOrUrl: ServerTarget | string): Promise<Tool[]> {
  const client = await connectServer(typeof commandOrUrl === "string" ? { url: commandOrUrl } : commandOrUrl);
  try {
    return await currentTools(client);
  } finally {
    await client.close();
  }
}
