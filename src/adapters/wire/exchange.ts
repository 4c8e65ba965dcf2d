import type { JsonObject } from "../../core/json.js";
import { assertOneOf } from "../../core/options.js";
import type { Conversation } from "../../guard/conversation.js";
import { type Reconciled, reconcile } from "../history.js";
import { assertReadable } from "../history-entries.js";
import { parseObject } from "../history-tools.js";
import { CheckedReply, callReply, type ReplyContext, refusalReply } from "./checked-reply.js";
import { badRequest } from "./errors.js";
import type { WireFormat, WireRequest } from "./format.js";
import { askInTurn } from "./model-turn.js";
import { type NameCall, releaseApproved } from "./release.js";
import { type Answer, type Delivered, streamResponse, wholeResponse } from "./respond.js";
import { askUpstream, readBody, readEvents, relayedHeaders, type Send } from "./upstream.js";

/** How a wire-format door treats requests. */
export interface WireOptions {
  /** The request's system message never holds retrieved text, so it may vouch for values. Default false. */
  trustSystem?: boolean;
  /** Lets images, files and sound through unread, as untrusted content. Default false: such a request is refused. */
  allowMedia?: boolean;
  /** Marks tool results as data for the model. Default true. */
  fence?: boolean;
}

export const WIRE_OPTION_KEYS = ["trustSystem", "allowMedia", "fence"] as const;

export function assertWireOptions(options: WireOptions): void {
  for (const key of WIRE_OPTION_KEYS) assertOneOf(`\`${key}\``, options[key], [true, false]);
}

/** One request on its way to the model and back. */
export interface Exchange {
  format: WireFormat;
  request: WireRequest;
  chat: Conversation;
  options: WireOptions;
  send: Send;
  /** Aborts when the client leaves. */
  signal: AbortSignal | undefined;
  nameCall?: NameCall | undefined;
  /** Hears what the client is given, before the client can act on it. */
  onDelivered?: Delivered | undefined;
}

export function readRequest(format: WireFormat, text: string, options: WireOptions): WireRequest {
  const request = format.readRequest(readJsonBody(text));
  assertReadable(request.entries, options);
  return request;
}

export function readJsonBody(text: string): JsonObject {
  const body = parseObject(text);
  if (body) return body;
  throw badRequest("The request's body is not a JSON object.", "Send it as JSON.");
}

/** Puts a request through the whole engine. It throws if the request fails before its reply has begun. */
export async function exchange(given: Exchange): Promise<Response> {
  const { format, request, options, signal, nameCall = (id) => id } = given;
  signal?.throwIfAborted();
  const history = await reconcile(given.chat, request.entries, { ...options, signal });
  const leaving = new AbortController();
  const upstream = new AbortController();
  const stop = (): void => upstream.abort();
  const leave = (): void => {
    leaving.abort(signal?.reason);
    stop();
  };
  if (signal?.aborted) leave();
  else signal?.addEventListener("abort", leave, { once: true });
  const finish = (): void => signal?.removeEventListener("abort", leave);

  const context = { chat: history.chat, structured: request.structured, nameCall, signal: leaving.signal, stop };
  const delivery = { format, request, chat: history.chat, onDelivered: given.onDelivered };
  try {
    const answer = await answerOf(given, history, context, upstream);
    if (request.stream) return streamResponse(delivery, answer, { signal: leaving.signal, leave, finish });
    return await wholeResponse(delivery, answer).finally(finish);
  } catch (error) {
    finish();
    stop();
    throw error;
  }
}

async function answerOf(
  { format, request, send }: Exchange,
  history: Reconciled,
  context: ReplyContext,
  upstream: AbortController,
): Promise<Answer> {
  if (history.refusal) return { events: await refusalReply(context, history.refusal) };
  context.signal.throwIfAborted();
  const approved = await releaseApproved(history.chat, history.approved, request.offered);
  if (approved) return { events: callReply(approved) };
  let headers = {};
  const answer = await askInTurn(history, request.model, upstream, async (instructions) => {
    const reply = await askUpstream(send, JSON.stringify(request.write(instructions)), upstream.signal);
    headers = relayedHeaders(reply);
    return request.stream ? readEvents(format, reply) : format.readReply(await readBody(reply));
  });
  if (!("events" in answer)) return { events: await refusalReply(context, answer) };
  return { events: new CheckedReply(context, answer.events), headers };
}
