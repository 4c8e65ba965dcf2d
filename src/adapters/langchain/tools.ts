import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { Command, interrupt, isCommand, isGraphBubbleUp } from "@langchain/langgraph";
import { isRecord, type JsonObject } from "../../core/json.js";
import type { Problem } from "../../core/schema.js";
import type { Conversation } from "../../guard/conversation.js";
import { dataIn } from "../history-tools.js";
import { type AdapterOptions, assertConversation, callThroughGate, type FrameworkTool, problemsIn } from "../tools.js";
import { problemsByJsonSchema } from "../tools-arguments.js";
import { resultOf } from "./messages.js";

/** A conversation or, for an agent that serves many, the way from a run's config to its conversation. */
export type ChatSource = Conversation | ((config: RunnableConfig) => Conversation);

export interface LangChainOptions extends AdapterOptions {
  /** Pauses the graph at a held call, with `{ ticket, tool, reply }`. It needs a checkpointer. Default false. */
  interrupt?: boolean;
}

export type Code = StructuredToolInterface;

/** Runs the tool itself, or whatever the framework puts before it. */
type Invoke = (call: ToolCall, signal: AbortSignal) => Promise<unknown> | unknown;

export function chatFor(source: ChatSource, config: RunnableConfig): Conversation {
  const chat = typeof source === "function" ? source(config) : source;
  assertConversation("The LangChain adapter", chat);
  return chat;
}

/** Puts a call through the gate, and gives what the graph should get for it. */
export async function gatedResult(
  chat: Conversation,
  { id: callId = crypto.randomUUID(), name, args }: ToolCall,
  { code, invoke, signal }: { code: Code | undefined; invoke: Invoke; signal: AbortSignal | undefined },
  options: LangChainOptions,
): Promise<ToolMessage | Command> {
  let given: unknown;
  const tool = frameworkTool(code, callId, async (call, cancelled) => {
    given = await invoke(call, cancelled);
    return given;
  });
  // A resumed node starts again from its top. The same id then meets the store's word, so the value given is ignored.
  const outcome = await callThroughGate(chat, { callId, name, args, signal }, tool, options);
  while (options.interrupt && outcome.status === "held")
    interrupt({ ticket: outcome.ticket, tool: name, reply: outcome.reply });

  const own = messageIn(given, callId);
  const status = outcome.status === "done" ? "success" : "error";
  const message = new ToolMessage({
    content: outcome.content,
    tool_call_id: callId,
    name,
    status,
    artifact: own?.artifact,
  });
  if (!isCommand(given) || status === "error") return message;
  const { goto, graph } = given;
  const update = Object.fromEntries(updatesOf(given));
  const messages = [update.messages ?? []].flat().map((each) => (each === own ? message : each));
  return new Command({ goto, graph, update: { ...update, messages: own ? messages : [...messages, message] } });
}

export function frameworkTool(code: Code | undefined, id: string, invoke: Invoke): FrameworkTool {
  const run = async (args: JsonObject, signal: AbortSignal): Promise<unknown> => {
    try {
      const given = await invoke({ type: "tool_call", id, name: code?.name as string, args }, signal);
      const message = messageIn(given, id);
      const text = message ? resultOf(message) : "";
      if (message?.status === "error") throw new Error(text);
      return dataIn(text);
    } catch (error) {
      // The call is recorded as it starts, so it could never be started again on resuming.
      if (isGraphBubbleUp(error))
        throw new Error("A gated tool cannot pause the graph. Hold the call with a `review` rule.");
      throw error;
    }
  };
  return { problems: (args) => (code ? problemsOf(code, args) : []), run: code && run };
}

/** The tool's own run would report real values and an unchecked result to callbacks, traces and event streams. */
export function unobserved(code: Code, signal: AbortSignal): Code {
  const invoke = (call: ToolCall, config?: RunnableConfig): unknown =>
    code.invoke(call, { ...config, signal, callbacks: [] });
  return Object.create(code, { invoke: { value: invoke } });
}

function problemsOf({ schema }: Code, args: JsonObject): Problem[] | Promise<Problem[]> {
  if (!isInteropZodSchema(schema)) return problemsByJsonSchema(schema, args);
  return interopParseAsync(schema, structuredClone(args)).then(() => [], problemsIn);
}

function messageIn(given: unknown, id: string): ToolMessage | undefined {
  const messages = isCommand(given) ? [Object.fromEntries(updatesOf(given)).messages].flat() : [given];
  return messages.filter((each) => ToolMessage.isInstance(each)).find(({ tool_call_id }) => tool_call_id === id);
}

function updatesOf({ update }: Command): [string, unknown][] {
  return isRecord(update) ? Object.entries(update) : ((update ?? []) as [string, unknown][]);
}
