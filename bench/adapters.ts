// The time that each framework adapter and the MCP proxy add, with a SQLite file as the store and the log on.
// Adapters are timed in CPU time, and the proxy, which spans three processes, by the clock.
// npm install --prefix bench/peers && npx tsx bench/adapters.ts [--data FOLDER] [--only NAME]
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createOpenAI } from "@ai-sdk/openai";
import { tool as langchainTool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import * as agents from "@openai/agents";
import * as ai from "ai";
import { type Conversation, createGuard, type Guard, pii } from "banister";
import { withGuard } from "banister/ai";
import { guardMiddleware } from "banister/langchain";
import { guardAgent } from "banister/openai-agents";
import { type AgentMiddleware, createAgent, piiMiddleware } from "langchain";
import { z } from "zod";
import { cpuMs, elapsedMs, takeTurns } from "./support/measure.js";
import { COMMON_FLAGS, importPeer, ROOT } from "./support/paths.js";
import { figure, printTable } from "./support/table.js";
import { prose, SIZES } from "./support/texts.js";

/** Works on one message whose tool gives `page`, and gives the reply. */
type Side = () => Promise<unknown>;

interface Framework {
  bare: Side;
  guarded(guard: Guard): Side;
  peer?: Side;
}

const { values } = parseArgs({ options: { data: COMMON_FLAGS.data, only: { type: "string", default: "" } } });
const texts = prose(values.data);
const folder = realpathSync(mkdtempSync(join(tmpdir(), "banister-bench-")));
const SYSTEM = "You are the assistant of a small shop.";
const QUESTION = "What does the page about deliveries say?";
const REPLY = "Orders leave our warehouse each morning. They arrive within three days.";
const CASES = [
  { size: "150 B", rounds: 90 },
  { size: "100 KB", rounds: 15 },
] as const;

let page = "";
const readPage = { name: "read_page", description: "Reads a page.", execute: async (): Promise<string> => page };
const schema = z.object({ name: z.string() });
const tools = { read_page: { args: schema, effect: "read" as const } };
const guards = [
  createGuard({ store: join(folder, "pii.db"), tools, input: [pii()], document: [pii()], output: [pii()] }),
  createGuard({ store: join(folder, "defaults.db"), tools }),
];
const chatOn = (guard: Guard): Conversation => guard.conversation({ id: crypto.randomUUID(), system: SYSTEM });

/** A model that takes no time: it asks for the page, and then replies. */
async function scripted(_url: unknown, init?: RequestInit): Promise<Response> {
  const hasRead = String(init?.body).includes('"role":"tool"');
  const call = { id: "call_1", type: "function", function: { name: "read_page", arguments: '{"name":"deliveries"}' } };
  const message = { role: "assistant", content: hasRead ? REPLY : null, tool_calls: hasRead ? undefined : [call] };
  const choices = [{ index: 0, message, finish_reason: hasRead ? "stop" : "tool_calls" }];
  const usage = { prompt_tokens: 60, completion_tokens: 20, total_tokens: 80 };
  return Response.json({
    id: crypto.randomUUID(),
    object: "chat.completion",
    created: 0,
    model: "scripted",
    choices,
    usage,
  });
}

function aiSdk(): Framework {
  const own = {
    model: createOpenAI({ apiKey: "none", fetch: scripted }).chat("scripted"),
    tools: { read_page: ai.tool({ ...readPage, inputSchema: schema }) },
  };
  const ask = async (settings: { model: ai.LanguageModel; tools: ai.ToolSet }): Promise<string> =>
    (await ai.generateText({ ...settings, system: SYSTEM, prompt: QUESTION, stopWhen: ai.stepCountIs(5) })).text;
  return { bare: () => ask(own), guarded: (guard) => () => ask(withGuard(chatOn(guard), own)) };
}

function langchain(): Framework {
  const model = new ChatOpenAI({ model: "scripted", apiKey: "none", configuration: { fetch: scripted } });
  const read = langchainTool(readPage.execute, { ...readPage, schema });
  const sideWith = (middleware: AgentMiddleware[], guard?: Guard): Side => {
    const agent = createAgent({ model, tools: [read], systemPrompt: SYSTEM, middleware });
    return async () => {
      const configurable = { chat: guard && chatOn(guard) };
      return (await agent.invoke({ messages: QUESTION }, { configurable })).messages.at(-1)?.text;
    };
  };
  const everywhere = { applyToInput: true, applyToOutput: true, applyToToolResults: true };
  return {
    bare: sideWith([]),
    guarded: (guard) => sideWith([guardMiddleware(({ configurable }) => configurable?.chat)], guard),
    peer: sideWith(["email", "credit_card", "ip"].map((kind) => piiMiddleware(kind, everywhere))),
  };
}

async function openaiAgents(): Promise<Framework> {
  agents.setTracingDisabled(true);
  const { default: OpenAI } = await import("openai");
  const model = new agents.OpenAIChatCompletionsModel(
    new OpenAI({ apiKey: "none", fetch: scripted }) as never,
    "scripted",
  );
  const settings = { name: "Shop", instructions: SYSTEM, model };
  const agent = new agents.Agent({ ...settings, tools: [agents.tool({ ...readPage, parameters: schema })] });
  const { containsPii } = await importPeer<{ containsPii(text: unknown): Promise<unknown> }>("contains-pii.js");
  const checked = async (text: unknown): Promise<agents.GuardrailFunctionOutput> => ({
    tripwireTriggered: false,
    outputInfo: await containsPii(text),
  });
  const peer = new agents.Agent({
    ...settings,
    tools: [agents.tool({ ...readPage, parameters: schema, execute: () => checked(page).then(() => page) })],
    inputGuardrails: [{ name: "pii", runInParallel: false, execute: ({ input }) => checked(input) }],
    outputGuardrails: [{ name: "pii", execute: ({ agentOutput }) => checked(agentOutput) }],
  });
  const ask = async (which: agents.Agent): Promise<unknown> => (await agents.run(which, QUESTION)).finalOutput;
  return {
    bare: () => ask(agent),
    guarded: (guard) => () => ask(guardAgent(chatOn(guard), agent)),
    peer: () => ask(peer),
  };
}

async function timeFramework(name: string, { bare, guarded, peer }: Framework): Promise<Record<string, string>[]> {
  const sides = [bare, ...guards.map(guarded), ...(peer ? [peer] : [])].map((side) => async (text: string) => {
    page = text;
    return cpuMs(async () => {
      const reply = await side();
      if (reply !== REPLY) throw new Error(`${name} replied: ${reply}`);
    });
  });
  return rowsOf(name, sides);
}

async function timeProxy(): Promise<Record<string, string>[]> {
  const server = [join(ROOT, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), folder];
  const policy = { tools: { read_text_file: { effect: "read" } }, budgets: { task: { toolCalls: 1e6, repeats: 1e6 } } };
  const proxies = [{ ...policy, document: ["pii"] }, policy].map((each, index) => {
    const file = join(folder, `policy-${index}.json`);
    writeFileSync(file, JSON.stringify({ ...each, store: `${file}.db` }));
    return [
      "--import",
      "tsx",
      join(ROOT, "src/cli/main.ts"),
      "mcp",
      "--policy",
      file,
      "--",
      process.execPath,
      ...server,
    ];
  });
  const clients: Client[] = [];
  for (const args of [server, ...proxies]) {
    const client = new Client({ name: "bench", version: "1" });
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: ROOT, stderr: "ignore" }));
    clients.push(client);
  }
  const path = join(folder, "page.txt");
  const sides = clients.map((client) => (text: string) => {
    writeFileSync(path, text);
    return elapsedMs(async () => {
      const { isError, content } = await client.callTool({ name: "read_text_file", arguments: { path } });
      if (isError) throw new Error(JSON.stringify(content));
    });
  });
  return rowsOf("MCP proxy", sides).finally(() => Promise.all(clients.map((client) => client.close())));
}

async function rowsOf(door: string, sides: ((text: string) => Promise<number>)[]): Promise<Record<string, string>[]> {
  const rows: Record<string, string>[] = [];
  for (const { size, rounds } of CASES) {
    const [bare = 0, masking, defaults, peer] = await takeTurns(
      rounds,
      () => texts(SIZES[size], 1)[0] as string,
      sides,
    );
    const added = (ms: number | undefined): string => (ms === undefined ? "" : `+${figure(ms - bare)}`);
    rows.push({
      Door: door,
      "Tool result": size,
      "Bare, ms": figure(bare),
      "Banister, `pii` only": added(masking),
      "Banister, defaults": added(defaults),
      "Peer, personal data only": added(peer),
    });
  }
  return rows;
}

const doors: Record<string, () => Promise<Record<string, string>[]>> = {
  ai: () => timeFramework("AI SDK", aiSdk()),
  langchain: () => timeFramework("LangChain", langchain()),
  agents: async () => timeFramework("OpenAI Agents", await openaiAgents()),
  mcp: timeProxy,
};
try {
  const rows: Record<string, string>[] = [];
  for (const [name, time] of Object.entries(doors)) if (name.includes(values.only)) rows.push(...(await time()));
  printTable(rows);
} finally {
  await Promise.all(guards.map((guard) => guard.close()));
  rmSync(folder, { recursive: true });
}
