import { type FunctionTool, type RunContext, type SerializedTool, type Tool, withCustomSpan } from "@openai/agents";
import { messageOf } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Conversation } from "../../guard/conversation.js";
import { dataIn } from "../history-tools.js";
import { type AdapterOptions, callThroughGate, cannotGate, type FrameworkTool } from "../tools.js";
import { problemsByJsonSchema } from "../tools-arguments.js";
import { isBlock, textOfBlocks } from "../tools-results.js";

type Details = Parameters<FunctionTool["invoke"]>[2];

/** A model is sent no more of a tool than its schema, so a gated tool is known by that. */
const gatedSchemas = new WeakSet<object>();

export function isGated(tool: SerializedTool): boolean {
  return tool.type === "function" && gatedSchemas.has(tool.parameters);
}

/** The same tool for the model, but the SDK validates nothing, because it would see placeholders, and runs nothing. */
export function gatedTool(chat: Conversation, tool: Tool, options: AdapterOptions): FunctionTool {
  if (tool.type !== "function") throw cannotGate(tool.name);
  const parameters = { ...tool.parameters };
  gatedSchemas.add(parameters);
  return {
    ...tool,
    parameters,
    outputSchema: undefined,
    async invoke(context, args, details) {
      const callId = details?.toolCall?.callId ?? crypto.randomUUID();
      const call = { callId, name: tool.name, args, signal: details?.signal };
      return (await callThroughGate(chat, call, frameworkTool(tool, context, details), options)).content;
    },
  };
}

export function frameworkTool(
  tool: Extract<Tool, { type: "function" }>,
  context: RunContext,
  details: Details,
): FrameworkTool {
  const run = (args: JsonObject, signal: AbortSignal): Promise<unknown> =>
    withCustomSpan(
      async (span) => {
        // The SDK turns what a tool throws into an ordinary result. Only the current span is told that it failed.
        let failed = false;
        span.setError = (): void => {
          failed = true;
        };
        const result = await tool.invoke(context, JSON.stringify(args), { ...details, signal });
        if (failed) throw new Error(messageOf(result));
        const blocks = [result].flat();
        if (blocks.some(isBlock)) return dataIn(textOfBlocks(blocks));
        return typeof result === "string" ? dataIn(result) : result;
      },
      { data: { name: "banister", data: {} } },
    );
  return { problems: (args) => problemsByJsonSchema(tool.parameters, args), run };
}
