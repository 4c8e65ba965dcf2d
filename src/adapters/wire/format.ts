import type { Json, JsonObject } from "../../core/json.js";
import type { Entry } from "../history-entries.js";
import type { WireError } from "./errors.js";

/** What the client asked for. */
export interface WireRequest {
  /** The body as the client sent it. It is only ever echoed to the client. */
  given: JsonObject;
  model: string;
  stream: boolean;
  /** The reply must be JSON, so Banister's own words go where a refusal goes. */
  structured: boolean;
  /** The tools that the client is ready to run. */
  offered: string[];
  /** The end user, if the body names one. */
  user: string | undefined;
  /** All that the model would read. */
  entries: Entry[];
  /** The body for the upstream, made from the entries as they now stand, with more system text. */
  write(instructions: string): JsonObject;
}

interface PartBase {
  /** What only the format needs, such as an item's id. It holds no text of the model's. */
  item?: JsonObject | undefined;
}

export interface TextPart extends PartBase {
  kind: "text" | "refusal";
  text: string;
  /** Its text came before it, as deltas. */
  streamed?: boolean | undefined;
  citations?: Json | undefined;
  /** They spell the text out, so they survive only if it does. */
  logprobs?: Json | undefined;
}

export interface ReasoningPart extends PartBase {
  kind: "reasoning";
  text: string;
  seal?: string | undefined;
}

export interface CallPart extends PartBase {
  kind: "call";
  id: string;
  name: string;
  args: Json;
}

export type Part = TextPart | ReasoningPart | CallPart;

export interface Start {
  type: "start";
  /** The reply's id, model and the like. */
  head: JsonObject;
}

export interface End {
  type: "end";
  /** Why each choice ended, in the format's own words. */
  finish: (string | null | undefined)[];
  model?: string | null | undefined;
  usage?: Json | undefined;
  /** More fields for the end of the reply. */
  tail?: JsonObject | undefined;
}

/** A reply in any format, streamed or not. Only the first choice has deltas. */
export type ReplyEvent =
  | Start
  | { type: "delta"; text: string; item?: JsonObject | undefined }
  | { type: "part"; choice: number; part: Part }
  | End;

/** A whole reply is a list. Either way it closes with an `end`. */
export type Reply = ReplyEvent[] | AsyncIterable<ReplyEvent>;

export interface WholeReply {
  start: Start;
  /** The parts of each choice. */
  choices: Part[][];
  end: End;
}

/** Reads the data of each event of one stream, and is then given `null` if the body closed before an `end`. */
export type StreamReader = (data: string | null) => ReplyEvent[];

/**
 * One API's translation to and from the terms above. Bodies are rebuilt in both directions, never patched, so a field
 * that a format does not know cannot carry text past the checks.
 */
export interface WireFormat {
  readRequest(body: JsonObject): WireRequest;
  readReply(body: unknown): ReplyEvent[];
  streamReader(): StreamReader;
  writeReply(reply: WholeReply, request: WireRequest): JsonObject;
  /** Makes a writer of server-sent events for one stream. */
  streamWriter(request: WireRequest): (event: ReplyEvent) => string;
  writeError(error: WireError): JsonObject;
  writeStreamError(error: WireError): string;
}

/** What the upstream left out or left null is made up when the reply is written. */
export function startEvent(fields: Record<string, Json | undefined>): Start {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return { type: "start", head: Object.fromEntries(given) as JsonObject };
}

export function partEvent(part: Part, choice = 0): ReplyEvent {
  return { type: "part", choice, part };
}

/** One server-sent event, named by its `type` if it has one. */
export function frame(data: Record<string, unknown>): string {
  return `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

/** An id or a name: too short and plain to hold a message. */
export const PLAIN_ID = /^[\w.:|/-]{1,200}$/;

/** Marks the ids that Banister makes up, which no upstream knows. */
export const OWN_ID_MARK = "banister";

export function ownId(prefix: string): string {
  return `${prefix}${OWN_ID_MARK}${crypto.randomUUID().replaceAll("-", "")}`;
}
