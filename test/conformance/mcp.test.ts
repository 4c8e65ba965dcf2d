import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { type Proxy as McpProxy, startProxy } from "../../src/adapters/mcp/proxy.js";
import { says, startMcpServer } from "../support/mcp-server.js";
import type { Clients } from "../support/wire-clients.js";
import type { ClientTool, DoorSetting, Step } from "./door.js";
import { conformance } from "./suite.js";
import { asText, FORMATS, runLoop } from "./wire-door.js";

const running = new WeakMap<DoorSetting["model"], McpProxy>();

/** The application's tools on an MCP server, as a client of the proxy gets them. */
async function proxiedTools({ model, policy, tools }: DoorSetting): Promise<ClientTool[]> {
  const served = tools.map(({ name, description, parameters: inputSchema, execute }) => [
    name,
    { description, inputSchema, answer: async (args: never) => says(asText(await execute(args))) },
  ]);
  const server = await startMcpServer(Object.fromEntries(served));
  onTestFinished(() => server.close());
  // The proxy never hears the user name an order, so rules alone decide a refund.
  const issue_refund = { ...policy.tools?.issue_refund, risk: "low" as const };
  const [near, transport] = InMemoryTransport.createLinkedPair();
  await running.get(model)?.close();
  const proxy = await startProxy({
    server: { url: server.url },
    name: "shop",
    transport,
    policy: { ...policy, tools: { ...policy.tools, issue_refund } },
  });
  running.set(model, proxy);
  onTestFinished(() => proxy.close());
  const client = new Client({ name: "host", version: "1" });
  await client.connect(near);
  return (await client.listTools()).tools.map(({ name, description = "", inputSchema }) => ({
    name,
    description,
    parameters: inputSchema as ClientTool["parameters"],
    async execute(args) {
      const { content } = await client.callTool({ name, arguments: args });
      return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
    },
  }));
}

/** The proxy tells a model to make a held call again for its result, and this host does so with each message. */
function heldCall(history: Step[]): Step[] {
  const result = history.findLast((step) => step.role === "result");
  if (!result?.text.includes("make exactly the same call again")) return [];
  return history.filter((step) => step.role === "call" && step.id === result.id).slice(-1);
}

conformance({
  name: "the MCP proxy",
  toolsRunIn: "client",
  takesHistory: false,
  seesOnlyCalls: true,
  async open(setting) {
    const tools = await proxiedTools(setting);
    const clients = { openai: new OpenAI({ baseURL: setting.model.openaiURL, apiKey: "provider-key" }) } as Clients;
    return ({ system, history }) =>
      runLoop(tools, async (added) => {
        const again = added.length === 0 ? heldCall(history) : [];
        if (again.length > 0) return again;
        return FORMATS["Chat Completions"]({
          ...clients,
          system,
          history: [...history, ...added],
          tools,
          streamed: false,
        });
      });
  },
});
