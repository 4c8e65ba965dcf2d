import {
  Agent,
  type AgentOutputType,
  getHandoff,
  getTransferMessage,
  type Model,
  type ModelProvider,
  type ModelRequest,
  RunContext,
  Runner,
  type StreamEvent,
  type Tool,
} from "@openai/agents";
import type { Conversation } from "../guard/conversation.js";
import { deliver, eventsOf, streamedEventsOf } from "./openai-agents/reply.js";
import { type Own, readRequest } from "./openai-agents/request.js";
import { frameworkTool, gatedTool, isGated } from "./openai-agents/tools.js";
import { type AdapterOptions, assertAdapterOptions, assertConversation, cannotGate } from "./tools.js";
import { guardedReply, type ModelCall } from "./tools-turn.js";
import type { Reply } from "./wire/format.js";

export interface GuardAgentOptions extends AdapterOptions {
  /** Finds a model that an agent gives by name. Default: the SDK's default provider. */
  modelProvider?: ModelProvider;
}

type AnyAgent = Agent<unknown, AgentOutputType>;

/** What an agent's latest turn had to work with. */
interface Surroundings {
  context: RunContext;
  /** Ungated, by name. */
  tools: Map<string, Tool>;
}

/** The agent that each copy was made from. A run's `lastAgent` is a copy, and may be given back for the next message. */
const originals = new WeakMap<AnyAgent, AnyAgent>();

/**
 * A copy of an agent that works inside a conversation, as do its tools, its MCP servers' tools and the agents that it
 * hands off to.
 *
 * @example
 * const { finalOutput } = await run(guardAgent(chat, agent), "Where is my order?");
 */
export function guardAgent<Context, Output extends AgentOutputType>(
  chat: Conversation,
  agent: Agent<Context, Output>,
  options: GuardAgentOptions = {},
): Agent<Context, Output> {
  assertConversation("guardAgent", chat);
  assertAdapterOptions("guardAgent", options, ["modelProvider"]);
  const copies = new Map<AnyAgent, AnyAgent>();
  const transfers = new Set<string>();
  const copyOf = (given: AnyAgent): AnyAgent => {
    const original = originals.get(given) ?? given;
    const known = copies.get(original);
    if (known) return known;
    transfers.add(getTransferMessage(original));
    const copy = guardOne(chat, original, { tools: original.tools, transfers }, options);
    originals.set(copy, original);
    // Agents may hand off to each other in a circle.
    copies.set(original, copy);
    copy.handoffs = original.handoffs.map((each) =>
      each instanceof Agent ? copyOf(each) : getHandoff(each).clone({ agent: copyOf(each.agent) }),
    );
    return copy;
  };
  return copyOf(agent as unknown as AnyAgent) as unknown as Agent<Context, Output>;
}

function guardOne(chat: Conversation, agent: AnyAgent, own: Own, options: GuardAgentOptions): AnyAgent {
  const gated = new WeakMap<Tool, Tool>();
  const gate = (tool: Tool): Tool =>
    gated.get(tool) ?? (gated.set(tool, gatedTool(chat, tool, options)).get(tool) as Tool);
  const now: Surroundings = { context: new RunContext(), tools: new Map(agent.tools.map((tool) => [tool.name, tool])) };
  const model = guardedModel(chat, agent, own, now, options);
  const copy = agent.clone({ model, tools: agent.tools.map(gate), mcpServers: [], handoffs: [] });
  copy.getAllTools = async (context, ...rest): Promise<Tool[]> => {
    const tools = await agent.getAllTools(context, ...rest);
    Object.assign(now, { context, tools: new Map(tools.map((tool) => [tool.name, tool])) });
    return tools.map(gate);
  };
  // A clone would lose the agent's listeners.
  return Object.assign(copy, { eventEmitter: Reflect.get(agent, "eventEmitter") });
}

function guardedModel(
  chat: Conversation,
  agent: AnyAgent,
  own: Own,
  now: Surroundings,
  options: GuardAgentOptions,
): Model {
  const { model } = agent;
  const name = typeof model === "string" ? model || undefined : undefined;
  const inner = async (): Promise<Model> =>
    typeof model === "string" ? (options.modelProvider ?? new Runner().config.modelProvider).getModel(name) : model;
  // The SDK picks default settings by a model's name, which it cannot see any more.
  const defaults = typeof model === "string" ? agent.modelSettings : {};

  const replyTo = (
    given: ModelRequest,
    ask: (model: Model, request: ModelRequest) => Promise<Reply>,
  ): Promise<Reply> => {
    const stray = given.tools.find((tool) => !isGated(tool));
    if (stray) throw cannotGate(stray.name);
    let copy: ReturnType<typeof readRequest>;
    const call: ModelCall = {
      model: name,
      structured: given.outputType !== "text",
      signal: given.signal,
      read(allows) {
        copy = readRequest({ ...given, modelSettings: { ...defaults, ...given.modelSettings } }, allows, own);
        return copy.fields;
      },
      toolFor(toolName, callId) {
        const tool = now.tools.get(toolName);
        const toolCall = { type: "function_call" as const, callId, name: toolName, arguments: "{}" };
        return tool?.type === "function" ? frameworkTool(tool, now.context, { toolCall }) : undefined;
      },
      isInternal: (toolName) => given.handoffs.some((handoff) => handoff.toolName === toolName),
      ask: async (instructions, signal) => ask(await inner(), { ...copy.write(instructions), signal }),
    };
    return guardedReply(chat, call, options);
  };

  return {
    async getResponse(request) {
      const delivery = deliver(
        await replyTo(request, async (model, checked) => eventsOf(await model.getResponse(checked))),
      );
      for (;;) {
        const { done, value } = await delivery.next();
        if (done) return value;
      }
    },
    async *getStreamedResponse(request) {
      const reply = await replyTo(request, async (model, checked) =>
        streamedEventsOf(model.getStreamedResponse(checked)),
      );
      yield { type: "response_started" };
      const { responseId: id = "", ...response } = yield* deliver(reply);
      yield { type: "response_done", response: { ...response, id } } as StreamEvent;
    },
    getRetryAdvice: async (failure) => (await inner()).getRetryAdvice?.(failure),
  };
}
