import { createParser } from "eventsource-parser";
import { GuardError } from "../../core/errors.js";
import { badReply } from "./errors.js";
import type { ReplyEvent, WireFormat } from "./format.js";

/** The upstream's answer, whichever HTTP client fetched it. */
export interface UpstreamReply {
  status: number;
  headers: Iterable<[string, unknown]>;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** Sends a body to the one upstream that was configured. It must follow no redirect. */
export type Send = (body: string, signal: AbortSignal) => Promise<UpstreamReply>;

/** Stands for a private value in an upstream's error. */
export const MASKED = "[masked]";

const LONGEST_REPLY_BYTES = 64 * 2 ** 20;

/** What clients act on or report. Cookies and the like stay behind. */
const RELAYED_HEADER = /^((x-)?request-id|retry-after(-ms)?|x-should-retry|(x|anthropic)-ratelimit-.*)$/;

/** The upstream said no. The client gets its status, its body and what it needs to retry. */
export class UpstreamRefusal extends Error {
  readonly status: number;
  readonly body: string;
  readonly headers: Record<string, string>;

  constructor(reply: UpstreamReply, body: string) {
    super(`The upstream answered ${reply.status}.`);
    this.status = reply.status;
    this.body = body;
    this.headers = { ...relayedHeaders(reply), "content-type": "application/json" };
  }
}

export function relayedHeaders({ headers }: UpstreamReply): Record<string, string> {
  const relayed: Record<string, string> = {};
  for (const [name, value] of headers) if (RELAYED_HEADER.test(name)) relayed[name] = String(value);
  return relayed;
}

/** Gives a successful reply, and throws for any other. */
export async function askUpstream(send: Send, body: string, signal: AbortSignal): Promise<UpstreamReply> {
  const reply = await send(body, signal).catch((error: unknown) => {
    throw signal.aborted ? signal.reason : badReply("The upstream could not be reached.", error);
  });
  if (reply.status >= 200 && reply.status < 300) return reply;
  const text = await readBody(reply);
  if (reply.status >= 400) throw new UpstreamRefusal(reply, text);
  throw badReply("The upstream answered with a redirect, which Banister never follows.");
}

export async function readBody(reply: UpstreamReply): Promise<string> {
  let text = "";
  for await (const piece of piecesOf(reply)) text += piece;
  return text;
}

/** A streamed reply's events. One that breaks off throws, so that half a reply is never taken for a whole one. */
export async function* readEvents(format: WireFormat, reply: UpstreamReply): AsyncGenerator<ReplyEvent> {
  const read = format.streamReader();
  let end: ReplyEvent | undefined;
  // Read to the last byte, or the connection could not be used again.
  for await (const data of dataOf(reply)) {
    for (const event of end ? [] : read(data)) {
      if (event.type === "end") end = event;
      else yield event;
    }
  }
  if (!end) throw badReply("The upstream's stream ended before its reply did.");
  yield end;
}

/** The data of each event, and then `null`. */
async function* dataOf(reply: UpstreamReply): AsyncGenerator<string | null> {
  const arrived: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
  for await (const piece of piecesOf(reply)) {
    parser.feed(piece);
    yield* arrived.splice(0);
  }
  // The official clients take a last event that lacks its blank line.
  parser.feed("\n\n");
  yield* [...arrived, null];
}

async function* piecesOf({ body }: UpstreamReply): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  let reading = true;
  try {
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > LONGEST_REPLY_BYTES) throw badReply("The upstream's reply is larger than 64 MiB.");
      reading = false;
      yield decoder.decode(chunk, { stream: true });
      reading = true;
    }
  } catch (error) {
    // Closing a body whose request was cancelled throws too.
    if (reading) throw error instanceof GuardError ? error : badReply("The upstream's reply broke off.", error);
  }
}
