import type OpenAI from "openai";
import type { APIError } from "openai";
import type { ChatModel, ModelMessage, ModelReply, ModelRequest, ModelToolCall } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import {
  assertModelName,
  ENDPOINT_KEYS,
  type EndpointOptions,
  lazily,
  NO_KEY,
  requestModel,
  resolveEndpoint,
  statusOf,
} from "./endpoint.js";
import { readLogprobs } from "./logprobs.js";

export interface OpenAIModelOptions extends EndpointOptions {
  model: string;
}

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;

const OPENAI = { keyVariable: "OPENAI_API_KEY", origin: "https://api.openai.com" };

/** Settings that reasoning models refuse and that a request can do without. */
const DISPENSABLE = ["temperature", "logprobs", "max_tokens"] as const;
type Setting = (typeof DISPENSABLE)[number];

/** The official client, loaded on first use. */
export function openaiClient(owner: string, options: EndpointOptions): () => Promise<OpenAI> {
  const { apiKey, ...endpoint } = resolveEndpoint(owner, options, OPENAI);
  const ownServer = endpoint.baseURL !== undefined && new URL(endpoint.baseURL).origin !== OPENAI.origin;
  return lazily(async () => {
    const { default: Client } = await import("openai");
    return new Client({
      ...endpoint,
      apiKey: apiKey ?? NO_KEY,
      adminAPIKey: null,
      ...(ownServer && { organization: null, project: null }),
      ...(apiKey === undefined && { defaultHeaders: { Authorization: null } }),
    });
  });
}

/**
 * A model behind OpenAI's Chat Completions API or any server that speaks it, such as vLLM or llama.cpp. It serves
 * Ollama too, but `ollamaModel` is safer there: this API lets Ollama cut a long prompt without saying so.
 *
 * @example
 * openaiModel({ model: "qwen3", baseURL: "http://localhost:8000/v1" });
 */
export function openaiModel(options: OpenAIModelOptions): ChatModel {
  assertKnownKeys("`openaiModel`", options, ["model", ...ENDPOINT_KEYS]);
  const { model, baseURL } = options;
  assertModelName("`openaiModel`", model);
  const client = openaiClient(`\`${model}\``, options);
  // OpenAI has retired `max_tokens`, and most compatible servers know nothing else.
  const refused = new Set<Setting>(baseURL === undefined ? ["max_tokens"] : []);

  async function send(request: ModelRequest): Promise<OpenAI.ChatCompletion> {
    const body = toBody(model, request, refused);
    try {
      return await (await client()).chat.completions.create(body, { signal: request.signal });
    } catch (error) {
      const setting = refusedSetting(error);
      if (setting === undefined || body[setting] === undefined) throw error;
      refused.add(setting);
      return send(request);
    }
  }

  return {
    name: model,
    complete: (request) => requestModel(model, request.signal, async () => toReply(model, await send(request))),
  };
}

function refusedSetting(error: unknown): Setting | undefined {
  const status = statusOf(error);
  if (status !== 400 && status !== 403) return undefined;
  // Servers refuse token probabilities without naming a parameter, and OpenAI does so with a 403.
  const { param, message } = error as APIError;
  if (/logprobs/i.test(`${param} ${message}`)) return "logprobs";
  // A limit that is too high names the parameter too, and a server may ignore the other name.
  if (param === "max_tokens" && !/unsupported/i.test(message)) return undefined;
  return DISPENSABLE.find((setting) => setting === param);
}

function toBody(model: string, request: ModelRequest, refused: ReadonlySet<Setting>): Body {
  const { system, messages, tools, schema, maxTokens, temperature, stop, topLogprobs } = request;
  return {
    model,
    messages: [...(system ? [{ role: "system" as const, content: system }] : []), ...messages.map(toMessage)],
    [refused.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxTokens,
    ...(!refused.has("temperature") && { temperature }),
    stop,
    ...(tools?.length && { tools: tools.map((tool) => ({ type: "function" as const, function: tool })) }),
    ...(schema && { response_format: { type: "json_schema" as const, json_schema: { name: "reply", schema } } }),
    ...(topLogprobs !== undefined && !refused.has("logprobs") && { logprobs: true, top_logprobs: topLogprobs }),
  };
}

function toMessage(message: ModelMessage): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (!message.toolCalls?.length) return { role: "assistant", content: message.text };
  const calls = message.toolCalls.map(({ id, name, args }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args ?? {}) },
  }));
  return { role: "assistant", content: message.text || null, tool_calls: calls };
}

function toReply(model: string, completion: OpenAI.ChatCompletion): ModelReply {
  const choice = completion?.choices?.[0];
  if (!choice?.message) throw new Error("the response holds no message");
  const { content, refusal, tool_calls } = choice.message;
  const text = content ?? refusal ?? "";
  if (typeof text !== "string") throw new Error("the message's content is not text");
  return {
    text,
    toolCalls: (tool_calls ?? []).map(toToolCall),
    usage: { model, inputTokens: completion.usage?.prompt_tokens, outputTokens: completion.usage?.completion_tokens },
    ...(choice.finish_reason === "length" && { truncated: true }),
    ...readLogprobs(choice.logprobs?.content),
  };
}

function toToolCall(call: OpenAI.ChatCompletionMessageToolCall): ModelToolCall {
  return call.type === "custom"
    ? { id: call.id, name: call.custom.name, args: call.custom.input }
    : { id: call.id, name: call.function.name, args: call.function.arguments };
}
