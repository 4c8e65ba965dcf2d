import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { ToolCall } from "@langchain/core/messages";
import { ensureConfig, type Runnable } from "@langchain/core/runnables";
import { DynamicStructuredTool, isStructuredTool, type StructuredToolInterface } from "@langchain/core/tools";
import type { AgentMiddleware } from "langchain";
import { isRecord } from "../core/json.js";
import { assertOneOf } from "../core/options.js";
import { GuardedModel } from "./langchain/model.js";
import {
  type ChatSource,
  type Code,
  chatFor,
  gatedResult,
  type LangChainOptions,
  unobserved,
} from "./langchain/tools.js";
import { assertAdapterOptions, assertConversation, cannotGate } from "./tools.js";

export type { ChatSource, LangChainOptions };

/**
 * Middleware that puts an agent's model calls and tool calls inside a conversation. List it last, so that it sees what
 * the others change. Where Banister answers in the model's place, `response_metadata.banister` says why.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [guardMiddleware(chat)] });
 */
export function guardMiddleware(source: ChatSource, options: LangChainOptions = {}): AgentMiddleware {
  assertSetUp("guardMiddleware", source, options);
  return {
    name: "Banister",
    wrapModelCall(request, handler) {
      // Any other tool that is bound is the agent's own, for a structured response.
      const codeOf = (tool: unknown): Code | undefined =>
        request.tools.some((own) => own === tool) ? asCode(tool) : undefined;
      return handler({ ...request, model: new GuardedModel(request.model as Runnable, { source, options, codeOf }) });
    },
    wrapToolCall(request, handler) {
      const { toolCall, tool, runtime } = request;
      const code = tool && asCode(tool);
      const invoke = (call: ToolCall, signal: AbortSignal): unknown =>
        handler({ ...request, toolCall: call, tool: unobserved(code as Code, signal) });
      return gatedResult(chatFor(source, ensureConfig()), toolCall, { code, invoke, signal: runtime.signal }, options);
    },
  };
}

/**
 * For a graph of your own: gives the model with its tools bound, and the tools for a `ToolNode`.
 *
 * @example
 * const guarded = withGuard(chat, { model, tools });
 * graph.addNode("tools", new ToolNode(guarded.tools));
 */
export function withGuard(
  source: ChatSource,
  { model, tools = [] }: { model: BaseChatModel; tools?: readonly StructuredToolInterface[] },
  options: LangChainOptions = {},
): { model: BaseChatModel; tools: DynamicStructuredTool[] } {
  assertSetUp("withGuard", source, options);
  const gated = new Map<unknown, Code>(tools.map((tool) => [gatedTool(source, asCode(tool), options), tool]));
  const codeOf = (tool: unknown): Code | undefined => {
    if (!gated.has(tool)) throw cannotGate(nameOf(tool));
    return gated.get(tool);
  };
  const offered = [...gated.keys()] as DynamicStructuredTool[];
  return { model: new GuardedModel(model, { source, options, codeOf }, offered), tools: offered };
}

function gatedTool(source: ChatSource, code: Code, options: LangChainOptions): DynamicStructuredTool {
  const { name, description, returnDirect } = code;
  return new DynamicStructuredTool({
    name,
    description,
    returnDirect,
    // The tool's own schema would see placeholders here.
    schema: { type: "object" },
    func(args, _run, given) {
      const config = ensureConfig(given);
      const { toolCall } = given as { toolCall?: ToolCall };
      const invoke = (call: ToolCall, signal: AbortSignal): unknown => unobserved(code, signal).invoke(call, config);
      const call = { id: toolCall?.id, name, args: args as ToolCall["args"] };
      return gatedResult(chatFor(source, config), call, { code, invoke, signal: config.signal }, options);
    },
  });
}

function assertSetUp(owner: string, source: ChatSource, options: LangChainOptions): void {
  if (typeof source !== "function") assertConversation(owner, source);
  assertAdapterOptions(owner, options, ["interrupt"]);
  assertOneOf("`interrupt`", options.interrupt, [true, false]);
}

function asCode(tool: unknown): Code {
  if (isStructuredTool(tool as Code)) return tool as Code;
  throw cannotGate(nameOf(tool));
}

function nameOf(tool: unknown): string {
  return String(isRecord(tool) ? (tool.name ?? tool.type) : tool);
}
