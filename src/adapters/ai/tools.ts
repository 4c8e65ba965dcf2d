import { asSchema, jsonSchema, type Tool } from "ai";
import { messageOf } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { Conversation } from "../../guard/conversation.js";
import { type AdapterOptions, callThroughGate, cannotGate, type FrameworkTool, problemsIn } from "../tools.js";
import { dataOf } from "./prompt.js";
import type { ToolOutput } from "./types.js";

export type ExecuteOptions = Parameters<NonNullable<Tool["execute"]>>[1];

/** The same tool for the model, but the SDK validates nothing, because it would see placeholders, and runs nothing. */
export function gatedTool(
  chat: Conversation,
  name: string,
  tool: Tool,
  options: AdapterOptions,
): Tool<unknown, string> {
  const gated = Conversation.internalsOf(chat).runtime.settings.tools.get(name);
  if (tool.type === "provider" || (!tool.execute && !gated?.definition.run)) throw cannotGate(name);
  const { toModelOutput: _, outputSchema: __, ...rest } = tool;
  const schema = asSchema(tool.inputSchema);
  return {
    ...rest,
    inputSchema: jsonSchema(() => schema.jsonSchema),
    // By this the model's side knows that the tool is the gated one. An MCP client's tools are dynamic.
    providerOptions: { ...tool.providerOptions, banister: { dynamic: tool.type === "dynamic" } },
    async execute(args: unknown, context: ExecuteOptions) {
      const call = { callId: context.toolCallId, name, args, signal: context.abortSignal };
      return (await callThroughGate(chat, call, frameworkTool(tool, context), options)).content;
    },
  } as Tool<unknown, string>;
}

export function frameworkTool(tool: Tool, context: ExecuteOptions): FrameworkTool {
  const parse = async (args: JsonObject): Promise<unknown> => {
    const parsed = (await asSchema(tool.inputSchema).validate?.(args)) ?? { success: true, value: args };
    if (parsed.success) return parsed.value;
    throw parsed.error;
  };
  const run = async (args: JsonObject, abortSignal: AbortSignal): Promise<unknown> => {
    const input = await parse(args);
    const output = await lastOf(await tool.execute?.(input, { ...context, abortSignal }));
    if (!tool.toModelOutput) return output;
    // The application may use this to keep part of the result from the model.
    const shown = (await tool.toModelOutput({ toolCallId: context.toolCallId, input, output })) as ToolOutput;
    if (shown.type.startsWith("error")) throw new Error(messageOf(dataOf(shown)));
    return dataOf(shown);
  };
  return { problems: (args) => parse(args).then(() => [], problemsIn), run: tool.execute && run };
}

/** A tool may stream previews of its result, which no check would have seen. */
async function lastOf(output: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (const each of output as AsyncIterable<unknown>) last = each;
  return last;
}
