import { type LanguageModelMiddleware, type Tool, type ToolSet, wrapLanguageModel } from "ai";
import { invalidOption } from "../core/errors.js";
import { assertKnownKeys } from "../core/options.js";
import type { Conversation } from "../guard/conversation.js";
import { readParams, withInstructions } from "./ai/prompt.js";
import { eventsOf, generatedOf, streamedEventsOf, streamPartsOf } from "./ai/reply.js";
import { type ExecuteOptions, frameworkTool, gatedTool } from "./ai/tools.js";
import type { Generated, Params } from "./ai/types.js";
import { type AdapterOptions, assertAdapterOptions, assertConversation } from "./tools.js";
import { guardedReply } from "./tools-turn.js";
import type { Reply } from "./wire/format.js";

export type { AdapterOptions };

/** The settings of `generateText`, `streamText` or an agent that Banister needs. */
export interface Settings<Tools extends ToolSet> {
  model: Parameters<typeof wrapLanguageModel>[0]["model"];
  tools?: Tools;
  /** Give the tools' context here (the first in version 6, the second in 7), so that approved calls get it too. */
  experimental_context?: unknown;
  toolsContext?: { [Name in keyof Tools]?: unknown };
}

export interface GuardedSettings<Tools extends ToolSet> {
  model: ReturnType<typeof wrapLanguageModel>;
  /** Each takes its arguments as the model wrote them, and gives checked text. */
  tools: { [Name in keyof Tools]: Tool<unknown, string> };
}

/**
 * Puts a model and its tools inside a conversation, for versions 6 and 7 of the AI SDK. Where Banister answers in the
 * model's place, the finish reason is `content-filter` and `providerMetadata.banister` has the action and any ticket.
 *
 * @example
 * const { text } = await generateText({ ...withGuard(chat, { model, tools }), messages, stopWhen: stepCountIs(20) });
 */
export function withGuard<Tools extends ToolSet = Record<never, never>>(
  chat: Conversation,
  settings: Settings<Tools>,
  options: AdapterOptions = {},
): GuardedSettings<Tools> {
  assertConversation("withGuard", chat);
  assertKnownKeys("`withGuard`", settings, ["model", "tools", "experimental_context", "toolsContext"]);
  assertAdapterOptions("withGuard", options);
  if (typeof settings.model !== "object")
    throw invalidOption("`withGuard` takes a model, not its name.", 'Write `gateway("openai/gpt-5-mini")`.');
  const tools = Object.entries(settings.tools ?? {}).map(([name, tool]) => [
    name,
    gatedTool(chat, name, tool as Tool, options),
  ]);
  const model = wrapLanguageModel({ model: settings.model, middleware: middlewareOf(chat, settings, options) });
  return { ...settings, model, tools: Object.fromEntries(tools) };
}

function middlewareOf(
  chat: Conversation,
  settings: Settings<ToolSet>,
  options: AdapterOptions,
): LanguageModelMiddleware {
  const { tools = {}, experimental_context, toolsContext } = settings;
  const replyTo = (given: Params, ask: (params: Params) => Promise<Reply>): Promise<Reply> => {
    let params = given;
    return guardedReply(
      chat,
      {
        model: settings.model.modelId,
        structured: given.responseFormat?.type === "json",
        signal: given.abortSignal,
        read(allows) {
          const copy = readParams(given, allows);
          params = copy.params;
          return copy.fields;
        },
        toolFor(name, toolCallId) {
          const context = { toolCallId, messages: [], experimental_context, context: toolsContext?.[name] };
          return Object.hasOwn(tools, name) ? frameworkTool(tools[name] as Tool, context as ExecuteOptions) : undefined;
        },
        ask: (instructions, abortSignal) => ask({ ...withInstructions(params, instructions), abortSignal }),
      },
      options,
    );
  };

  return {
    specificationVersion: "v3",
    async wrapGenerate({ model, params }) {
      let about: Pick<Generated, "warnings" | "request" | "response"> = { warnings: [] };
      const reply = await replyTo(params, async (checked) => {
        const generated = await model.doGenerate(checked);
        const { warnings, request, response } = generated;
        // The body is the unchecked reply.
        about = { warnings, request, response: { ...response, body: undefined } };
        return eventsOf(generated);
      });
      return { ...about, ...(await generatedOf(reply)) };
    },
    async wrapStream({ model, params }) {
      let about = {};
      const reply = await replyTo(params, async (checked) => {
        const { stream, ...rest } = await model.doStream(checked);
        about = rest;
        return streamedEventsOf(stream);
      });
      return { ...about, stream: ReadableStream.from(streamPartsOf(reply)) };
    },
  };
}
