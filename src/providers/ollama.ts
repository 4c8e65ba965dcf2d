import type { ChatResponse, GenerateResponse, Message, Ollama, Tool, ToolCall } from "ollama";
import type { ChatModel, ModelReply, ModelRequest } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import {
  assertModelName,
  ENDPOINT_KEYS,
  type EndpointOptions,
  requestModel,
  resolveEndpoint,
  statusOf,
} from "./endpoint.js";
import { readLogprobs } from "./logprobs.js";
import { argumentsObject, newCallId } from "./tool-calls.js";

export interface OllamaModelOptions extends EndpointOptions {
  model: string;
}

type Settings = Omit<ModelRequest, "system" | "messages" | "tools">;

export interface OllamaModel extends ChatModel {
  /** Continues `prompt` as it stands, without the model's template. */
  completeRaw(prompt: string, settings: Settings): Promise<ModelReply>;
}

const LOCAL_URL = "http://127.0.0.1:11434";
const OLLAMA_CLOUD = { keyVariable: "OLLAMA_API_KEY", origin: "https://ollama.com" };

/** A model on Ollama's own API, told to refuse a prompt that is too long: by default it would drop the start. */
export function ollamaModel(options: OllamaModelOptions): OllamaModel {
  assertKnownKeys("`ollamaModel`", options, ["model", ...ENDPOINT_KEYS]);
  const { model, baseURL = LOCAL_URL } = options;
  assertModelName("`ollamaModel`", model);
  const { apiKey, maxRetries, timeout } = resolveEndpoint(`\`${model}\``, { ...options, baseURL }, OLLAMA_CLOUD);
  const config = {
    host: baseURL.replace(/(\/v1)?\/?$/, ""),
    headers: apiKey ? { Authorization: `Bearer ${apiKey}` } : undefined,
  };

  function send(
    { signal }: Settings,
    call: (client: Ollama) => Promise<ChatResponse | GenerateResponse>,
  ): Promise<ModelReply> {
    return requestModel(model, signal, async () => {
      const [{ Ollama: Client }, { default: retry }] = await Promise.all([import("ollama"), import("p-retry")]);
      const client = new Client({ ...config, fetch: cancellableFetch(signal, timeout) });
      const patience = { retries: maxRetries, minTimeout: 250, randomize: true, signal };
      return toReply(
        model,
        await retry(() => call(client), { ...patience, shouldRetry: ({ error }) => mayPass(error) }),
      );
    });
  }

  return {
    name: model,
    complete(request) {
      const tools = request.tools?.map((tool) => ({ type: "function", function: tool }) as Tool);
      return send(request, (client) =>
        client.chat({ ...toBody(model, request), messages: toMessages(request), tools }),
      );
    },
    completeRaw: (prompt, settings) =>
      send(settings, (client) => client.generate({ ...toBody(model, settings), prompt, raw: true })),
  };
}

/** The client takes no signal, and prints to standard output when an error is not JSON, as from a proxy. */
function cancellableFetch(signal: AbortSignal | undefined, timeoutMs: number): typeof fetch {
  return async (url, init) => {
    const signals = [AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])];
    const response = await fetch(url, { ...init, signal: AbortSignal.any(signals) });
    if (response.ok) return response;
    throw Object.assign(new Error((await response.text()) || response.statusText), { status: response.status });
  };
}

function mayPass(error: Error): boolean {
  const status = statusOf(error);
  return status === undefined || status === 408 || status === 429 || status >= 500;
}

interface Body {
  model: string;
  stream: false;
  truncate: false;
  shift: false;
  format: object | undefined;
  logprobs: boolean;
  top_logprobs: number | undefined;
  options: { num_predict: number | undefined; temperature: number | undefined; stop: string[] | undefined };
}

function toBody(model: string, { schema, topLogprobs, maxTokens, temperature, stop }: Settings): Body {
  return {
    model,
    stream: false,
    truncate: false,
    shift: false,
    format: schema,
    logprobs: topLogprobs !== undefined,
    top_logprobs: topLogprobs,
    options: { num_predict: maxTokens, temperature, stop },
  };
}

function toMessages({ system, messages }: ModelRequest): Message[] {
  const toolNames = new Map<string, string>();
  const turns = messages.map((message): Message => {
    const turn = { role: message.role, content: message.text };
    if (message.role === "tool") return { ...turn, tool_name: toolNames.get(message.callId) };
    if (message.role === "user" || !message.toolCalls?.length) return turn;
    for (const { id, name } of message.toolCalls) toolNames.set(id, name);
    const calls = message.toolCalls.map(({ name, args }) => ({ function: { name, arguments: argumentsObject(args) } }));
    return { ...turn, tool_calls: calls };
  });
  return system ? [{ role: "system", content: system }, ...turns] : turns;
}

function toReply(model: string, response: ChatResponse | GenerateResponse): ModelReply {
  const { message, response: continuation } = response as Partial<ChatResponse & GenerateResponse>;
  const text = message?.content ?? continuation;
  if (typeof text !== "string") throw new Error("the response holds no message");
  const calls: (ToolCall & { id?: string })[] = message?.tool_calls ?? [];
  return {
    text,
    toolCalls: calls.map(({ id, function: call }) => ({
      id: id ?? newCallId(),
      name: call.name,
      args: call.arguments,
    })),
    usage: { model, inputTokens: response.prompt_eval_count, outputTokens: response.eval_count },
    ...(response.done_reason === "length" && { truncated: true }),
    ...readLogprobs(response.logprobs),
  };
}
