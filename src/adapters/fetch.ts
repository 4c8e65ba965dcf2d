import { invalidOption } from "../core/errors.js";
import { assertKnownKeys } from "../core/options.js";
import { Conversation } from "../guard/conversation.js";
import { chatCompletions } from "./wire/chat.js";
import { badRequest } from "./wire/errors.js";
import { assertWireOptions, exchange, readRequest, WIRE_OPTION_KEYS, type WireOptions } from "./wire/exchange.js";
import type { WireFormat } from "./wire/format.js";
import { messages } from "./wire/messages.js";
import { errorResponse } from "./wire/respond.js";
import { responses } from "./wire/responses.js";
import type { Send } from "./wire/upstream.js";

export interface GuardFetchOptions extends WireOptions {
  /** Reaches the provider. Default: the global `fetch`. */
  fetch?: typeof fetch;
}

const FORMATS: [ending: string, format: WireFormat][] = [
  ["/chat/completions", chatCompletions],
  ["/responses", responses],
  ["/messages", messages],
];

const MODEL_LIST = /\/models(\/[^/]+)?$/;

/**
 * A `fetch` for the official OpenAI and Anthropic clients that puts each request and reply through the conversation.
 * A refusal comes back as an ordinary reply and a failure as an error response; it rejects only when aborted.
 *
 * @example
 * const openai = new OpenAI({ fetch: guardFetch(guard.conversation({ id: "wa-881", user: "customer-17" })) });
 */
export function guardFetch(chat: Conversation, options: GuardFetchOptions = {}): typeof fetch {
  if (!(chat instanceof Conversation))
    throw invalidOption("`guardFetch` takes a conversation.", "Pass `guard.conversation({ id })`.");
  assertKnownKeys("`guardFetch`", options, [...WIRE_OPTION_KEYS, "fetch"]);
  assertWireOptions(options);
  const { fetch: onward = fetch } = options;
  const { settings } = Conversation.internalsOf(chat).runtime;

  return async (input, init) => {
    // A long history is not worth turning into bytes and back.
    const text = typeof init?.body === "string" ? init.body : undefined;
    const incoming = new Request(input, { ...init, signal: null, ...(text !== undefined && { body: null }) });
    // The caller's own signal: a Request's copy would stop following it once the Request is collected.
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const { url, method } = incoming;
    const path = new URL(url).pathname;
    if (method === "GET" && MODEL_LIST.test(path)) return onward(input, { ...init, redirect: "manual" });
    const format = method === "POST" ? FORMATS.find(([ending]) => path.endsWith(ending))?.[1] : undefined;
    const send: Send = async (body, cancelled) => {
      const headers = new Headers(incoming.headers);
      headers.delete("content-length");
      const reply = await onward(url, { ...init, method, headers, body, signal: cancelled, redirect: "manual" });
      return { status: reply.status, headers: reply.headers, body: reply.body ?? [] };
    };
    try {
      if (!format) {
        throw badRequest(
          `Banister cannot inspect ${method} ${path}.`,
          "It guards Chat Completions, Responses and Messages. Use a client without `guardFetch` for anything else.",
        );
      }
      const request = readRequest(format, text ?? (await incoming.text()), options);
      const response = await exchange({ format, request, chat, options, send, signal });
      // As with any fetch, reading an aborted stream throws.
      return request.stream
        ? new Response(response.body?.pipeThrough(new TransformStream(), { signal }), response)
        : response;
    } catch (error) {
      signal?.throwIfAborted();
      return errorResponse(format ?? messages, error, settings);
    }
  };
}
