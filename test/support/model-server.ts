import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { ModelReply } from "../../src/core/model.js";
import { type ScriptedReply, toModelReply } from "../../src/providers/scripted.js";

export interface RecordedRequest {
  path: string;
  headers: IncomingHttpHeaders;
  /** The parsed JSON body. */
  body: ReturnType<typeof JSON.parse>;
}

/** A response sent as it stands, for failures and for other protocols. A string body is not encoded. */
export interface RawResponse {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export type ServerLine = ScriptedReply | RawResponse;
export type ServerScript =
  readonly ServerLine[] | ((request: RecordedRequest, turn: number) => ServerLine | Promise<ServerLine>);

export interface ModelServer {
  /** The root, as the Anthropic and Ollama clients take it. */
  url: string;
  /** With `/v1`, as the OpenAI client takes it. */
  openaiURL: string;
  requests: RecordedRequest[];
  close(): Promise<void>;
}

type ServerEvent = [name: string | undefined, data: unknown];

const PIECE = /.{1,4}/gsu;

/**
 * A script behind a loopback port. It answers in the format of the path that was asked: OpenAI Chat Completions or
 * Anthropic Messages (streamed in four-character pieces when asked), or Ollama's chat and generate.
 */
export async function startModelServer(script: ServerScript): Promise<ModelServer> {
  const requests: RecordedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const body = JSON.parse((await readText(incoming)) || "null");
      const request = { path: incoming.url?.split("?")[0] ?? "", headers: incoming.headers, body };
      const turn = requests.push(request) - 1;
      const line = typeof script === "function" ? await script(request, turn) : script[turn];
      if (line === undefined) throw new Error(`The script has no reply for request ${turn + 1}.`);
      if (typeof line === "object" && "status" in line) sendRaw(response, line);
      else sendReply(response, request, toModelReply(line));
    } catch (error) {
      // 400, so that no client retries a broken script.
      sendRaw(response, { status: 400, body: { error: { message: String(error) } } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    openaiURL: `${url}/v1`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function sendRaw(response: ServerResponse, { status, body = "", headers }: RawResponse): void {
  response.writeHead(status, { "content-type": "application/json", "retry-after-ms": "1", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function sendEvents(response: ServerResponse, events: ServerEvent[]): void {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const [name, data] of events) {
    response.write(
      `${name ? `event: ${name}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`,
    );
  }
  response.end();
}

function sendReply(response: ServerResponse, { path, body }: RecordedRequest, given: ModelReply): void {
  const reply = { ...given, usage: { inputTokens: 10, outputTokens: 5, ...given.usage } };
  if (path.endsWith("/chat/completions")) {
    if (body.stream) sendEvents(response, openaiEvents(reply, body.model, body.stream_options?.include_usage));
    else sendRaw(response, { status: 200, body: openaiCompletion(reply, body.model) });
  } else if (path.endsWith("/messages")) {
    if (body.stream) sendEvents(response, anthropicEvents(reply, body.model));
    else sendRaw(response, { status: 200, body: anthropicMessage(reply, body.model) });
  } else if (path === "/api/chat" || path === "/api/generate") {
    sendRaw(response, { status: 200, body: ollamaResponse(reply, body.model, path) });
  } else sendRaw(response, { status: 404, body: { error: { message: `Nothing is served at ${path}.` } } });
}

function argumentsText(args: unknown): string {
  return typeof args === "string" ? args : JSON.stringify(args);
}

function wireLogprobs({ logprobs }: ModelReply) {
  return logprobs?.map(({ token, logprob, alternatives }) => ({ token, logprob, top_logprobs: alternatives }));
}

function openaiCompletion(reply: ModelReply, model: string) {
  const { inputTokens = 0, outputTokens = 0 } = reply.usage;
  const calls = reply.toolCalls.map(({ id, name, args }) => ({
    id,
    type: "function",
    function: { name, arguments: argumentsText(args) },
  }));
  const message = {
    role: "assistant",
    content: calls.length > 0 ? reply.text || null : reply.text,
    refusal: null,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choice = {
    index: 0,
    message,
    logprobs: reply.logprobs ? { content: wireLogprobs(reply) } : null,
    finish_reason: reply.truncated ? "length" : calls.length > 0 ? "tool_calls" : "stop",
  };
  return {
    id: "chatcmpl-scripted",
    object: "chat.completion",
    created: 0,
    model,
    choices: [choice] as const,
    usage: { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens: inputTokens + outputTokens },
  };
}

function openaiEvents(reply: ModelReply, model: string, withUsage: boolean): ServerEvent[] {
  const { choices, usage, ...head } = openaiCompletion(reply, model);
  const chunk = (rest: object): ServerEvent => [undefined, { ...head, object: "chat.completion.chunk", ...rest }];
  const delta = (fields: object, finish_reason: string | null = null) =>
    chunk({ choices: [{ index: 0, delta: fields, finish_reason }] });
  return [
    delta({ role: "assistant", content: "" }),
    ...(reply.text.match(PIECE) ?? []).map((content) => delta({ content })),
    ...(choices[0].message.tool_calls ?? []).flatMap((call, index) => [
      delta({ tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] }),
      ...(call.function.arguments.match(PIECE) ?? []).map((piece) =>
        delta({ tool_calls: [{ index, function: { arguments: piece } }] }),
      ),
    ]),
    delta({}, choices[0].finish_reason),
    ...(withUsage ? [chunk({ choices: [], usage })] : []),
    [undefined, "[DONE]"],
  ];
}

function anthropicMessage(reply: ModelReply, model: string) {
  return {
    id: "msg_scripted",
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(reply.text ? [{ type: "text" as const, text: reply.text }] : []),
      ...reply.toolCalls.map(({ id, name, args }) => ({
        type: "tool_use" as const,
        id,
        name,
        input: JSON.parse(argumentsText(args)),
      })),
    ],
    stop_reason: reply.truncated ? "max_tokens" : reply.toolCalls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: reply.usage.inputTokens, output_tokens: reply.usage.outputTokens },
  };
}

function anthropicEvents(reply: ModelReply, model: string): ServerEvent[] {
  const { content, stop_reason, usage, ...head } = anthropicMessage(reply, model);
  const event = (type: string, rest: object = {}): ServerEvent => [type, { type, ...rest }];
  const blocks = content.flatMap((block, index) => {
    const deltas =
      block.type === "text"
        ? (block.text.match(PIECE) ?? []).map((text) => ({ type: "text_delta", text }))
        : (JSON.stringify(block.input).match(PIECE) ?? []).map((partial_json) => ({
            type: "input_json_delta",
            partial_json,
          }));
    const empty = block.type === "text" ? { ...block, text: "" } : { ...block, input: {} };
    return [
      event("content_block_start", { index, content_block: empty }),
      ...deltas.map((delta) => event("content_block_delta", { index, delta })),
      event("content_block_stop", { index }),
    ];
  });
  return [
    event("message_start", {
      message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } },
    }),
    ...blocks,
    event("message_delta", {
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    }),
    event("message_stop"),
  ];
}

function ollamaResponse(reply: ModelReply, model: string, path: string) {
  const calls = reply.toolCalls.map(({ id, name, args }) => ({
    id,
    function: { name, arguments: JSON.parse(argumentsText(args)) },
  }));
  const message = { role: "assistant", content: reply.text, tool_calls: calls.length > 0 ? calls : undefined };
  return {
    model,
    created_at: new Date(0).toISOString(),
    ...(path === "/api/chat" ? { message } : { response: reply.text }),
    logprobs: wireLogprobs(reply),
    done: true,
    done_reason: reply.truncated ? "length" : "stop",
    prompt_eval_count: reply.usage.inputTokens,
    eval_count: reply.usage.outputTokens,
  };
}
