import { BOUNDARY_PROMPT } from "../../core/fence.js";
import type { JsonObject } from "../../core/json.js";
import { assertOneOf } from "../../core/options.js";
import type { Conversation } from "../../guard/conversation.js";
import { HandoverError } from "../../guard/handover-error.js";
import type { Turn } from "../../guard/turns.js";
import { type Reconciled, reconcile } from "../history.js";
import { parseObject } from "../history-tools.js";
import { CheckedReply, callReply, type ReplyContext, refusalReply } from "./checked-reply.js";
import { badRequest } from "./errors.js";
import type { End, ReplyEvent, WireFormat, WireRequest } from "./format.js";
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

export function readRequest(format: WireFormat, text: string, { allowMedia }: WireOptions): WireRequest {
  const request = format.readRequest(readJsonBody(text));
  if (!allowMedia && request.entries.some(({ kind }) => kind === "media")) {
    throw badRequest(
      "Banister cannot inspect images, files or sound.",
      "Send their text instead, or set `allowMedia` to pass them on unread as untrusted content.",
    );
  }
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
  given: Exchange,
  history: Reconciled,
  context: ReplyContext,
  upstream: AbortController,
): Promise<Answer> {
  if (history.refusal) return { events: await refusalReply(context, history.refusal) };
  context.signal.throwIfAborted();
  const approved = await releaseApproved(history.chat, history.approved, given.request.offered);
  if (approved) return { events: callReply(approved) };
  try {
    const { events, headers } = await askModel(given, history, upstream);
    return { events: new CheckedReply(context, events), headers };
  } catch (error) {
    if (!(error instanceof HandoverError)) throw error;
    return { events: await refusalReply(context, { action: "review", reply: error.reply, ticket: error.ticket }) };
  }
}

async function askModel(
  { format, request, send }: Exchange,
  history: Reconciled,
  upstream: AbortController,
): Promise<{ events: AsyncIterator<ReplyEvent> | Iterator<ReplyEvent>; headers: Record<string, string> }> {
  let headers = {};
  const callModel = async (turn: Turn): Promise<AsyncGenerator<ReplyEvent> | (End & { events: ReplyEvent[] })> => {
    turn.signal.addEventListener("abort", () => upstream.abort(turn.signal.reason));
    const body = JSON.stringify(request.write(instructionsOf(history, turn)));
    const reply = await askUpstream(send, body, upstream.signal);
    headers = relayedHeaders(reply);
    if (request.stream) return readEvents(format, reply);
    const events = format.readReply(await readBody(reply));
    // The turn reads its usage from this.
    return { ...(events.at(-1) as End), events };
  };
  // Its text and its calls are logged as they are checked.
  const reply = await history.chat.turn(callModel, { model: request.model, logged: () => undefined });
  return { events: "events" in reply ? reply.events.values() : reply[Symbol.asyncIterator](), headers };
}

export function instructionsOf({ changed, notices: missed }: Reconciled, turn: Turn): string {
  const notices = [...turn.notices, ...missed].map((notice) => `- ${notice}`);
  if (notices.length === 0) return changed ? BOUNDARY_PROMPT : "";
  return `${BOUNDARY_PROMPT}\n\nNotices from the safety layer around you:\n${notices.join("\n")}`;
}
