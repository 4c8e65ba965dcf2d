import type Anthropic from "@anthropic-ai/sdk";
import type { JsonObject } from "../core/json.js";
import type { ChatModel, ModelMessage, ModelReply, ModelRequest } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import {
  assertModelName,
  ENDPOINT_KEYS,
  type EndpointOptions,
  lazily,
  NO_KEY,
  requestModel,
  resolveEndpoint,
} from "./endpoint.js";
import { argumentsObject } from "./tool-calls.js";

export interface AnthropicModelOptions extends EndpointOptions {
  model: string;
}

const ANTHROPIC = { keyVariable: "ANTHROPIC_API_KEY", origin: "https://api.anthropic.com" };

/** The API demands a limit. */
const DEFAULT_MAX_TOKENS = 4096;

/** A model behind Anthropic's Messages API, which takes no temperature and gives no token probabilities. */
export function anthropicModel(options: AnthropicModelOptions): ChatModel {
  assertKnownKeys("`anthropicModel`", options, ["model", ...ENDPOINT_KEYS]);
  const { model } = options;
  assertModelName("`anthropicModel`", model);
  const { apiKey, ...endpoint } = resolveEndpoint(`\`${model}\``, options, ANTHROPIC);
  const client = lazily(async () => {
    const { default: Client } = await import("@anthropic-ai/sdk");
    return new Client({
      ...endpoint,
      apiKey: apiKey ?? NO_KEY,
      authToken: null,
      ...(apiKey === undefined && { defaultHeaders: { "X-Api-Key": null, Authorization: null } }),
    });
  });

  return {
    name: model,
    complete: (request) =>
      requestModel(model, request.signal, async () => {
        const { messages } = await client();
        const body = {
          ...toBody(model, request),
          output_config: request.schema && (await outputConfig(request.schema)),
        };
        return toReply(model, await messages.create(body, { signal: request.signal }));
      }),
  };
}

function toBody(model: string, request: ModelRequest): Anthropic.MessageCreateParamsNonStreaming {
  const tools = request.tools?.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: "object" as const },
  }));
  return {
    model,
    max_tokens: request.maxTokens ?? DEFAULT_MAX_TOKENS,
    system: request.system || undefined,
    messages: toMessages(request.messages),
    stop_sequences: request.stop,
    ...(tools?.length && { tools }),
  };
}

/** The API refuses most keywords, and any object that takes unlisted keys. A schema that needs those is not sent. */
async function outputConfig(given: JsonObject): Promise<Anthropic.OutputConfig | undefined> {
  const { jsonSchemaOutputFormat } = await import("@anthropic-ai/sdk/helpers/json-schema");
  try {
    const { type, schema } = jsonSchemaOutputFormat(given as { type: "object" });
    // The helper closes every object, which would leave a free-form one empty.
    return JSON.stringify(schema).includes('"properties":{}') ? undefined : { format: { type, schema } };
  } catch {
    return undefined;
  }
}

/** Joins neighbours of one role, since all the results of a turn's calls belong in one user message. */
function toMessages(messages: readonly ModelMessage[]): Anthropic.MessageParam[] {
  const turns: { role: "user" | "assistant"; content: Anthropic.ContentBlockParam[] }[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = toBlocks(message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function toBlocks(message: ModelMessage): Anthropic.ContentBlockParam[] {
  if (message.role === "tool") return [{ type: "tool_result", tool_use_id: message.callId, content: message.text }];
  const calls = (message.role === "assistant" && message.toolCalls) || [];
  return [
    // The API refuses an empty text block.
    ...(message.text.trim() ? [{ type: "text" as const, text: message.text }] : []),
    ...calls.map(({ id, name, args }) => ({ type: "tool_use" as const, id, name, input: argumentsObject(args) })),
  ];
}

function toReply(model: string, message: Anthropic.Message): ModelReply {
  if (!Array.isArray(message?.content)) throw new Error("the response holds no content");
  const { content, usage, stop_reason } = message;
  const inputTokens =
    usage && usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
  return {
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    toolCalls: content
      .filter((block) => block.type === "tool_use")
      .map(({ id, name, input }) => ({ id, name, args: input })),
    usage: { model, inputTokens, outputTokens: usage?.output_tokens },
    ...((stop_reason === "max_tokens" || stop_reason === "model_context_window_exceeded") && { truncated: true }),
  };
}
