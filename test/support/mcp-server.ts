import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { type CallToolResult, createMcpHandler, Server, type Tool } from "@modelcontextprotocol/server";

export interface ScriptedTool extends Omit<Tool, "name" | "inputSchema"> {
  inputSchema?: Tool["inputSchema"];
  answer(args: Record<string, unknown>): CallToolResult | Promise<CallToolResult>;
}

export function says(text: string): CallToolResult {
  return { content: [{ type: "text", text }] };
}

/** A Streamable HTTP server on a loopback port, made with the SDK. `tools` may be changed while it runs. */
export async function startMcpServer(tools: Record<string, ScriptedTool>, instructions?: string) {
  const calls: { name: string; args: unknown }[] = [];
  const authorizations = new Set<string | null>();
  const handler = createMcpHandler(() => {
    const capabilities = { tools: { listChanged: true }, resources: {}, prompts: {} };
    const server = new Server({ name: "scripted", version: "1" }, { capabilities, instructions });
    server.setRequestHandler("tools/list", () => ({
      tools: Object.entries(tools).map(([name, { answer: _, ...rest }]) => ({
        name,
        inputSchema: { type: "object" as const },
        ...rest,
      })),
    }));
    server.setRequestHandler("tools/call", ({ params: { name, arguments: args = {} } }) => {
      calls.push({ name, args });
      return (tools[name] as ScriptedTool).answer(args);
    });
    server.setRequestHandler("resources/read", ({ params: { uri } }) => ({ contents: [{ uri, text: "unchecked" }] }));
    server.setRequestHandler("prompts/get", () => ({ messages: [] }));
    return server;
  });
  const fetch = (request: Request) => {
    authorizations.add(request.headers.get("authorization"));
    return handler.fetch(request);
  };
  const http = serve({ fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  await once(http, "listening");
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    calls,
    authorizations,
    announceChange: () => handler.notify.toolsChanged(),
    close() {
      http.close();
      if ("closeAllConnections" in http) http.closeAllConnections();
    },
  };
}
