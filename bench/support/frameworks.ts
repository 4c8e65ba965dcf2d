// One small agent in each framework: bare, behind Banister, and behind the framework's own check for personal data.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createOpenAI } from "@ai-sdk/openai";
import type { BaseMessageLike } from "@langchain/core/messages";
import { tool as langchainTool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import * as agents from "@openai/agents";
import * as ai from "ai";
import type { Conversation, Guard } from "banister";
import { type AgentMiddleware, createAgent, piiMiddleware } from "langchain";
import OpenAI from "openai";
import { z } from "zod";
import { importPeer } from "./paths.js";

/** One conversation, which keeps its own history: takes a message, and gives the reply. */
export type Client = (message: string) => Promise<unknown>;

/** Each side starts a conversation. */
interface Framework {
  name: string;
  bare(): Client;
  guarded(): Client;
  peer?(): Client;
}

export const REPLY = "Orders leave our warehouse each morning. They arrive within three days.";
const SYSTEM = "You are the assistant of a small shop.";

/** What the tool gives. */
export const scene = { page: "" };
const schema = z.object({ name: z.string() });
const readPage = { name: "read_page", description: "Reads a page.", execute: async (): Promise<string> => scene.page };
export const TOOLS = { read_page: { args: schema, effect: "read" as const } };

export async function frameworks(dist: string, guard: Guard): Promise<Framework[]> {
  const adapter = <T>(name: string): Promise<T> => import(pathToFileURL(join(dist, `adapters/${name}.js`)).href);
  const chat = (): Conversation => guard.conversation({ id: crypto.randomUUID(), system: SYSTEM });
  return [
    aiSdk(await adapter("ai"), chat),
    langchain(await adapter("langchain"), chat),
    await openaiAgents(await adapter("openai-agents"), chat),
    openaiClient(await adapter("fetch"), chat),
  ];
}

/** A model that takes no time: it asks for the page, and then replies. */
async function scripted(_url: unknown, init?: RequestInit): Promise<Response> {
  const body = String(init?.body);
  const hasRead = body.lastIndexOf('"role":"tool"') > body.lastIndexOf('"role":"user"');
  const id = crypto.randomUUID();
  const call = { id, type: "function", function: { name: "read_page", arguments: '{"name":"deliveries"}' } };
  const message = { role: "assistant", content: hasRead ? REPLY : null, tool_calls: hasRead ? undefined : [call] };
  const choices = [{ index: 0, message, finish_reason: hasRead ? "stop" : "tool_calls" }];
  const usage = { prompt_tokens: 60, completion_tokens: 20, total_tokens: 80 };
  return Response.json({ id, object: "chat.completion", created: 0, model: "scripted", choices, usage });
}

function aiSdk({ withGuard }: typeof import("banister/ai"), chat: () => Conversation): Framework {
  const own = {
    model: createOpenAI({ apiKey: "none", fetch: scripted }).chat("scripted"),
    tools: { read_page: ai.tool({ ...readPage, inputSchema: schema }) },
  };
  const clientOf = (settings: { model: ai.LanguageModel; tools: ai.ToolSet }): Client => {
    const messages: ai.ModelMessage[] = [];
    return async (content) => {
      messages.push({ role: "user", content });
      const result = await ai.generateText({ ...settings, system: SYSTEM, messages, stopWhen: ai.stepCountIs(5) });
      messages.push(...result.response.messages);
      return result.text;
    };
  };
  return { name: "AI SDK", bare: () => clientOf(own), guarded: () => clientOf(withGuard(chat(), own)) };
}

function langchain({ guardMiddleware }: typeof import("banister/langchain"), chat: () => Conversation): Framework {
  const model = new ChatOpenAI({ model: "scripted", apiKey: "none", configuration: { fetch: scripted } });
  const read = langchainTool(readPage.execute, { ...readPage, schema });
  const sideWith = (middleware: AgentMiddleware[], start?: () => Conversation): (() => Client) => {
    const agent = createAgent({ model, tools: [read], systemPrompt: SYSTEM, middleware });
    return () => {
      const configurable = { chat: start?.() };
      let earlier: BaseMessageLike[] = [];
      return async (content) => {
        const { messages } = await agent.invoke({ messages: [...earlier, ["user", content]] }, { configurable });
        earlier = messages;
        return messages.at(-1)?.text;
      };
    };
  };
  const everywhere = { applyToInput: true, applyToOutput: true, applyToToolResults: true };
  return {
    name: "LangChain",
    bare: sideWith([]),
    guarded: sideWith([guardMiddleware(({ configurable }) => configurable?.chat)], chat),
    peer: sideWith(["email", "credit_card", "ip"].map((kind) => piiMiddleware(kind, everywhere))),
  };
}

async function openaiAgents(
  { guardAgent }: typeof import("banister/openai-agents"),
  chat: () => Conversation,
): Promise<Framework> {
  agents.setTracingDisabled(true);
  const client = new OpenAI({ apiKey: "none", fetch: scripted });
  const model = new agents.OpenAIChatCompletionsModel(client as never, "scripted");
  const settings = { name: "Shop", instructions: SYSTEM, model };
  const agent = new agents.Agent({ ...settings, tools: [agents.tool({ ...readPage, parameters: schema })] });
  const { containsPii } = await importPeer<{ containsPii(text: unknown): Promise<unknown> }>("contains-pii.js");
  const checked = async (text: unknown): Promise<agents.GuardrailFunctionOutput> => ({
    tripwireTriggered: false,
    outputInfo: await containsPii(text),
  });
  const latest = (input: unknown): unknown => (input as { content: string }[]).at(-1)?.content;
  const peer = new agents.Agent({
    ...settings,
    tools: [
      agents.tool({ ...readPage, parameters: schema, execute: () => checked(scene.page).then(readPage.execute) }),
    ],
    inputGuardrails: [{ name: "pii", runInParallel: false, execute: ({ input }) => checked(latest(input)) }],
    outputGuardrails: [{ name: "pii", execute: ({ agentOutput }) => checked(agentOutput) }],
  });
  const clientOf = (which: agents.Agent): Client => {
    let earlier: agents.AgentInputItem[] = [];
    return async (content) => {
      const { history, finalOutput } = await agents.run(which, [...earlier, { role: "user", content }]);
      earlier = history;
      return finalOutput;
    };
  };
  return {
    name: "OpenAI Agents",
    bare: () => clientOf(agent),
    guarded: () => clientOf(guardAgent(chat(), agent)),
    peer: () => clientOf(peer),
  };
}

function openaiClient({ guardFetch }: typeof import("banister/fetch"), chat: () => Conversation): Framework {
  const { name, description, execute } = readPage;
  const tools = [{ type: "function" as const, function: { name, description, parameters: z.toJSONSchema(schema) } }];
  const clientOf = (onward: typeof fetch): Client => {
    const { completions } = new OpenAI({ apiKey: "none", fetch: onward }).chat;
    const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "system", content: SYSTEM }];
    return async (content) => {
      messages.push({ role: "user", content });
      for (;;) {
        const { choices } = await completions.create({ model: "scripted", messages, tools });
        const { message } = choices[0] as OpenAI.ChatCompletion.Choice;
        const [call] = message.tool_calls ?? [];
        messages.push(message);
        if (!call) return message.content;
        messages.push({ role: "tool", tool_call_id: call.id, content: await execute() });
      }
    };
  };
  return {
    name: "guardFetch",
    bare: () => clientOf(scripted),
    guarded: () => clientOf(guardFetch(chat(), { fetch: scripted })),
  };
}
