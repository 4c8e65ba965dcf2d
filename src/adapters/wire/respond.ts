import type { Json } from "../../core/json.js";
import { maskJson } from "../../core/masking.js";
import { Conversation } from "../../guard/conversation.js";
import { Maskers } from "../../guard/maskers.js";
import type { Settings } from "../../guard/options.js";
import { parseObject } from "../history-tools.js";
import { toWireError, type WireError } from "./errors.js";
import type { End, Part, ReplyEvent, Start, WireFormat, WireRequest } from "./format.js";
import { MASKED, UpstreamRefusal } from "./upstream.js";

/** A checked reply, and the upstream's headers that go with it. */
export interface Answer {
  events: AsyncIterable<ReplyEvent> | Iterable<ReplyEvent>;
  headers?: Record<string, string>;
}

/** Is given the parts of the first choice. */
export type Delivered = (parts: readonly Part[]) => Promise<void>;

interface Delivery {
  format: WireFormat;
  request: WireRequest;
  chat: Conversation;
  onDelivered: Delivered | undefined;
}

type Reporting = Pick<Settings, "screens" | "onError">;

interface Client {
  /** Aborted by `leave`. */
  signal: AbortSignal;
  leave(): void;
  /** Called once the reply is over, however it ended. */
  finish(): void;
}

export async function wholeResponse(delivery: Delivery, answer: Answer): Promise<Response> {
  const { format, request, onDelivered } = delivery;
  const edges = {} as { start: Start; end: End };
  const parts: Part[][] = [[]];
  for await (const event of answer.events) {
    if (event.type === "start") edges.start = event;
    else if (event.type === "end") edges.end = event;
    else if (event.type === "part") {
      const choice = parts[event.choice] ?? [];
      choice.push(event.part);
      parts[event.choice] = choice;
    }
  }
  const length = Math.max(parts.length, edges.end.finish.length);
  const choices = Array.from({ length }, (_, index) => parts[index] ?? []);
  await onDelivered?.(parts[0] ?? []);
  const body = JSON.stringify(format.writeReply({ ...edges, choices }, request));
  return new Response(body, { headers: { ...answer.headers, "content-type": "application/json" } });
}

export function streamResponse(delivery: Delivery, answer: Answer, client: Client): Response {
  const frames = framesOf(delivery, answer, client);
  const encoder = new TextEncoder();
  // Ends the turn, which a reader that has gone would never do.
  const abandon = (): Promise<unknown> => frames.return(undefined).catch(() => {});
  client.signal.addEventListener("abort", abandon);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await frames.next();
      if (client.signal.aborted) await abandon();
      if (done || client.signal.aborted) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
    cancel: client.leave,
  });
  const headers = { ...answer.headers, "content-type": "text/event-stream", "cache-control": "no-cache" };
  return new Response(body, { headers });
}

/** Any failure as the response that the format's clients expect. `onError` hears of those that are Banister's own. */
export function errorResponse(format: WireFormat, error: unknown, settings: Reporting): Response {
  if (error instanceof UpstreamRefusal) {
    const { status, body, headers } = error;
    const fields = parseObject(body);
    return new Response(fields ? JSON.stringify(masked(fields, settings)) : masked(body, settings), {
      status,
      headers,
    });
  }
  const failure = reported(error, settings);
  // Only a gateway error or an outage can pass. Retrying anything else could pay for the model again.
  const headers = { "x-should-retry": String(failure.status > 500) };
  return Response.json(format.writeError(failure), { status: failure.status, headers });
}

async function* framesOf(delivery: Delivery, answer: Answer, client: Client): AsyncGenerator<string> {
  const { format, request, chat, onDelivered } = delivery;
  const write = format.streamWriter(request);
  const { settings } = Conversation.internalsOf(chat).runtime;
  const parts: Part[] = [];
  let ended = false;
  try {
    for await (const event of answer.events) {
      if (event.type === "part" && event.choice === 0) parts.push(event.part);
      if (event.type === "end") {
        ended = true;
        await onDelivered?.(parts);
      }
      const text = write(event);
      if (text !== "") yield text;
    }
  } catch (error) {
    if (!client.signal.aborted) yield format.writeStreamError(reported(error, settings));
  } finally {
    client.finish();
    if (!ended) await onDelivered?.(parts).catch(settings.onError);
  }
}

function reported(error: unknown, settings: Reporting): WireError {
  const failure = toWireError(error);
  if (failure.code === "INTERNAL" || failure.code === "STORE_UNAVAILABLE") settings.onError(error);
  return failure.code === "MODEL_FAILED" ? { ...failure, message: masked(failure.message, settings) } : failure;
}

/** An upstream's error can quote what the model wrote. */
function masked<T extends Json>(value: T, { screens }: Reporting): T {
  const { masksAnything, findAnywhere } = new Maskers(screens);
  return masksAnything ? (maskJson(value, findAnywhere, (values) => values.map(() => MASKED)) as T) : value;
}
