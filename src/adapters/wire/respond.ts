import { Conversation } from "../../guard/conversation.js";
import { toWireError, type WireError } from "./errors.js";
import type { End, Part, ReplyEvent, Start, WireFormat, WireRequest } from "./format.js";
import { UpstreamRefusal } from "./upstream.js";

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
    else if (event.type === "part") parts[event.choice] = [...(parts[event.choice] ?? []), event.part];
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
  client.signal.addEventListener("abort", () => frames.return(undefined).catch(() => {}));
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await frames.next();
      if (done || client.signal.aborted) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
    cancel: client.leave,
  });
  const headers = { ...answer.headers, "content-type": "text/event-stream", "cache-control": "no-cache" };
  return new Response(body, { headers });
}

/** Any failure as the response that the format's clients expect. `report` hears of those that are Banister's own. */
export function errorResponse(format: WireFormat, error: unknown, report: (error: unknown) => void): Response {
  if (error instanceof UpstreamRefusal) return error.response;
  const failure = reported(error, report);
  // Only a gateway error or an outage can pass. Retrying anything else could pay for the model again.
  const headers = { "x-should-retry": String(failure.status > 500) };
  return Response.json(format.writeError(failure), { status: failure.status, headers });
}

async function* framesOf(delivery: Delivery, answer: Answer, client: Client): AsyncGenerator<string> {
  const { format, request, chat, onDelivered } = delivery;
  const write = format.streamWriter(request);
  const { onError } = Conversation.internalsOf(chat).runtime.settings;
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
    if (!client.signal.aborted) yield format.writeStreamError(reported(error, onError));
  } finally {
    client.finish();
    if (!ended) await onDelivered?.(parts).catch(onError);
  }
}

function reported(error: unknown, report: (error: unknown) => void): WireError {
  const failure = toWireError(error);
  if (failure.code === "INTERNAL" || failure.code === "STORE_UNAVAILABLE") report(error);
  return failure;
}
